"""The `panelsim` program, which registers each package's command."""
