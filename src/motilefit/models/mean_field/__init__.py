"""The lattice model in its mean-field limit, as wound curves, confluence, counts and profiles show it."""
