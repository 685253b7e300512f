"""Simulated assessors and the sessions that they sit through."""
