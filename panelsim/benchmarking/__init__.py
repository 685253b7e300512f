"""The 36 cases of Noel et al., section 4: one assessor, a known map, and any engine."""
