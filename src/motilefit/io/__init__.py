"""Readers of the files that trackers and spreadsheets write."""
