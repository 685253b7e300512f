"""The next wave of a study, from the ratings so far."""
