"""Scripts that reproduce the papers, check accuracy and measure speed."""
