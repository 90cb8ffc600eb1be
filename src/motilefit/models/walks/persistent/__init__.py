"""The persistent random walk, in continuous time."""
