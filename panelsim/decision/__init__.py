"""One analysis of a real study, from its ratings to a decision."""
