"""Random walks in an imaged volume."""
