"""`compare`: which products are liked more, and how sure that is."""
