"""Posteriors as ArviZ objects; saving and loading."""
