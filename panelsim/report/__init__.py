"""The HTML page that explains a result."""
