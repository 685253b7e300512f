"""A design file, as a list of servings."""
