"""Statistics of tracks that see direction and each axis, and are smooth in the parameters of a walk."""
