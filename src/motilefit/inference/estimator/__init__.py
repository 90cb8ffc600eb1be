"""From simulations and data to draws of the parameters."""
