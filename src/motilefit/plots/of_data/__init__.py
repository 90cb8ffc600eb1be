"""Figures of wells, curves and tracks."""
