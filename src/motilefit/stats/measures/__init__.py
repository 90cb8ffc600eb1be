"""The measures of tracks that need no simulation: the motility profile, its intervals and its tests."""
