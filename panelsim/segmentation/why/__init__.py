"""Which sensory attributes of the products go with liking."""
