"""The `panel` engine: terms evolved once for everyone, and coefficients that borrow from the panel."""
