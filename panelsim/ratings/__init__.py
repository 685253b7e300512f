"""The ratings table with its scale, and the models of it that analyses share."""
