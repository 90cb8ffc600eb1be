"""The types that hold assays and tracks, real or simulated."""
