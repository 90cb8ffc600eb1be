"""Cells on a lattice, in wells."""
