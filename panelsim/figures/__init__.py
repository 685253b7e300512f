"""Tables in, plots out."""
