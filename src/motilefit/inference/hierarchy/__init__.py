"""From the fits of single replicates to the population that they came from."""
