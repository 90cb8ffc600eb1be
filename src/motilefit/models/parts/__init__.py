"""Parts, and how the simulators call them. `motilefit.parts` gathers the public names."""
