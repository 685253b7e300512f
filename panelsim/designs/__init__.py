"""Who tastes what, and in which order."""
