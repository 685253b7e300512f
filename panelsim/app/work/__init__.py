"""What worker processes do for the page. Libraries load inside the functions, so the server stays light."""
