"""The truth beside what the analyses found: `run`, ceilings and the table of measures."""
