"""The model of taste that segmentation and the choice of a line share: a mixture behind the ballot."""
