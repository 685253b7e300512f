"""The searches that level a design's counts."""
