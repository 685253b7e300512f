"""The validated, frozen description of a study."""
