"""Running studies many times and scoring them against the truth."""
