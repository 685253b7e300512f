"""Sensory maps: how liking depends on a recipe."""
