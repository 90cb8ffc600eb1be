"""Which experiment to run."""
