"""Whole questions, answered with the plug-ins."""
