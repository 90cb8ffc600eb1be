"""What the steps of a movie show at a glance: their speeds, the drift that they share, and jumps."""
