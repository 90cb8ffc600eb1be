"""Labels from the columns of a table, and from layouts."""
