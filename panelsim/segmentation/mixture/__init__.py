"""Gaussian mixtures for tables with gaps: the method of Browne et al."""
