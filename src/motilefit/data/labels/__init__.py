"""The labels of wells and movies: their condition, replicate and dose, and whatever else a layout says."""
