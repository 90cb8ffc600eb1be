"""Readings from tables of any shape."""
