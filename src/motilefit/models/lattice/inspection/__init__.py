"""What `like` reads from real wells before any fit."""
