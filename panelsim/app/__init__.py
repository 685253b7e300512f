"""panelsim in a browser: a page on this machine that runs the same commands as the command line."""
