"""Whether cells differ from each other."""
