"""A formula for each assessor's liking."""
