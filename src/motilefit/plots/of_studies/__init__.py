"""Figures that compare conditions, models or designs."""
