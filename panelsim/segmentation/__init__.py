"""Finding groups of assessors with different tastes."""
