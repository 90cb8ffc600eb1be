"""Find the cells' positions in a table, and put them in order and to scale."""
