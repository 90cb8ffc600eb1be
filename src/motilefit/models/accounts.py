"""How a methods paragraph introduces each built-in model and part. `motilefit.references` lists the papers."""

_CORRELATED = "correlated random walk"
_DIFFERING = "in which each cell has its own distributions of speeds and turns"

MODELS = {
    "ExclusionProcess": (
        "an exclusion process, in which cells move and divide on a square lattice with at most one cell on a site "
        "(Parker et al. 2018)"
    ),
    "MeanFieldProcess": (
        "the mean-field limit of an exclusion process (Parker et al. 2018), in which the cell density follows a "
        "reaction-diffusion equation"
    ),
    "PersistentWalk": "a persistent random walk with an Ornstein-Uhlenbeck velocity (Uhlenbeck & Ornstein 1930)",
    "Brownian": "a Brownian walk (Read et al. 2016)",
    "LevyWalk": "a Lévy walk (Read et al. 2016)",
    "HomoCRW": f"a {_CORRELATED} of identical cells (Read et al. 2016)",
    "HeteroCRW": f"a {_CORRELATED} {_DIFFERING} (Read et al. 2016)",
    "InverseHomoCRW": f"a {_CORRELATED} of identical cells that turn less when they are fast (Read et al. 2016)",
    "InverseHeteroCRW": f"a {_CORRELATED} {_DIFFERING}, and turns less when it is fast (Read et al. 2016)",
}
#: Parts whose names do not speak for themselves.
PARTS = {
    "Lag": "a lag before cells move or divide",
    "Death": "cell death at a constant rate",
    "Pushing": "motility that rises with crowding",
    "Adhesion": "adhesion between neighbouring cells",
    "ContactInhibition": "an adjustable contact inhibition of division",
    "Activity": "speeds that vary in time",
    "ActiveDrift": "a drift that follows each cell's own activity",
    "Alignment": "faster motion along one line",
    "Bias": "a directional bias",
    "SteadySpeed": "a pull towards a steady speed",
    "StillMarks": "marks that stay in place until a cell has left them",
    "Wobble": "a wobble of each cell's centre",
    "WrongLinks": "wrong links made by the tracker",
}
