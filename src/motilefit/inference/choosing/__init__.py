"""The choice between models: their simulations, their probabilities and their misfits."""
