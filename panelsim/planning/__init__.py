"""`plan`: candidate studies, each simulated and analysed many times."""
