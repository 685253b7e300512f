"""`calibrate`: a scenario whose simulated people rate as those of a real study did."""
