"""Open a file of any kind as a table, whatever its columns mean."""
