"""The ratings table, its layouts and product comparison."""
