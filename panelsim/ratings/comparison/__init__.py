"""The statistics behind `compare`: adjusted means, their errors, and tests among them."""
