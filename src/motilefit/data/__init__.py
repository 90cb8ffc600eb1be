"""Assays, tracks and their readers."""
