"""Ratings, recipes and profiles from files as people save them."""
