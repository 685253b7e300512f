"""Speed beside other programs, on the same job in the same run."""
