"""What labs measure without finding cells: wounds, confluence, counts and profiles over time."""
