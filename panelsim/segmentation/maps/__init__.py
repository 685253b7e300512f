"""The internal and external preference maps."""
