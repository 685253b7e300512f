"""What every result offers: an answer, a page and a folder of tables."""
