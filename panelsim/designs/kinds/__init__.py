"""The kinds of design. `table.py` lists them."""
