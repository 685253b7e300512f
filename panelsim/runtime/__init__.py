"""Errors, limits, progress, compiling and the parallel runner."""
