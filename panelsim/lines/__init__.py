"""`launch`: the line of products that pleases most, when each person takes the one that they like best."""
