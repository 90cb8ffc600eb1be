"""Can a classifier, which shares no statistic with the fit, tell the found model's tracks from real ones?"""

import runpy

import numpy as np
import pandas as pd
from support.real_tracks import SIX, real_tracks
from support.shared import SHARED

import motilefit as mf

from .verdict import needs_reference_data, within

DRAWS = 3


def found_walks():
    """The score is 0.5 if it cannot, and 1 if it always can."""
    needs_reference_data()
    tell_apart, scores = runpy.run_path(str(SHARED / "yardsticks/tell_apart.py"))["tell_apart"], []
    for name in SIX:
        tracks = real_tracks(name)
        found = mf.find_model(tracks, cell_diameter=0, seed=1, progress=False)
        draws = {parameter: found.posterior.posterior[parameter].values.ravel() for parameter in found.model.parameters}
        rows = pd.DataFrame(draws).sample(DRAWS, random_state=1).to_dict("records")
        made = [found.model.simulate(row, seed=seed, progress=False).to_dataframe() for seed, row in enumerate(rows)]
        scores.append(tell_apart(tracks.to_dataframe(), made))
        within(f"{name}, as {found.model.model_name()}", scores[-1], high=0.75)
    within("the mean of the six", np.mean(scores), high=0.65)


PARTS = (found_walks,)
