"""The wide layouts: assessors down and products across, or the other way about."""
