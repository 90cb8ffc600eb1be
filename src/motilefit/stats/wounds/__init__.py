"""Statistics of wounds of any shape, which are blind to a stage that slips between images."""
