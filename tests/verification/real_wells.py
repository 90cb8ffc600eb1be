"""Default fits of real wells, and the paper's Table 2."""

import json
import time

import arviz as az
import numpy as np
from support.shared import PC3_WELLS, parker_model, parker_observed, pc3, wm983c

import motilefit as mf

from .verdict import holds, near, needs_reference_data, share, within

RATES = ["diffusivity", "proliferation_rate"]
#: For the parts that fit many times.
QUICK = {"prior": {"diffusivity": (0, 800)}, "chains": 1, "particles": 1000, "seed": 1, "progress": False}


def fitted(label, observed):
    needs_reference_data()
    began = time.perf_counter()
    result = mf.fit(mf.ExclusionProcess.like(data := observed()), data, seed=1, progress=False)
    print(f"  {label}: {time.perf_counter() - began:.0f} s", *json.loads(result.attrs["cautions"]), sep="\n    ")
    print(mf.summary(result, level=0.9).to_string())
    within(f"{label}: R-hat", float(az.rhat(result)[RATES].to_dataarray().max()), high=1.05)
    return result


def assert_agree(what, first, second):
    """Half of an SD is about four Monte Carlo errors of the difference, for a well's 400 effective draws."""
    near(what, float(np.median(first)), float(np.median(second)), float(np.std(second)) / 2)


def six_wells():
    plate, swapped = fitted("PC-3", pc3), fitted("PC-3 with x and y swapped", lambda: pc3(swapped=True))
    for name in RATES:
        assert_agree(f"{name} with x and y swapped", swapped.posterior[name], plate.posterior[name])
    for well in PC3_WELLS:
        alone = fitted(well, lambda well=well: pc3([well]))
        for name in RATES:
            assert_agree(f"{name} of {well} in the plate", plate["wells"][name].sel(well=well), alone.posterior[name])


def quick_rates(observed, **options):
    table = mf.summary(mf.fit(mf.ExclusionProcess.like(observed), observed, **QUICK, **options))
    return table.set_index("quantity").loc[RATES, ["estimate", "low", "high"]]


def assert_inside(what, rates, others):
    for name in RATES:
        within(f"{name} {what}", rates.loc[name, "estimate"], *others.loc[name, ["low", "high"]])


def other_choices():
    """Neither the cell diameter nor any one statistic decides the answer."""
    needs_reference_data()
    usual, names = quick_rates(observed := pc3()), mf.ExclusionProcess.like(pc3()).statistics
    for diameter in (18, 30):
        other = quick_rates(pc3(cell_diameter=diameter))
        assert_inside(f"at {diameter} µm, in the interval at 24", other, usual)
        assert_inside(f"at 24 µm, in the interval at {diameter}", usual, other)
    for name in names:
        assert_inside(f"without {name}", quick_rates(observed, statistics=[n for n in names if n != name]), usual)


def sixth_well():
    """Each well in turn is predicted from the other five. Its own values are not independent, so the check is loose."""
    needs_reference_data()

    def profile(well):
        return np.concatenate([np.histogram(image.y, 10, (0, 1900))[0] for image in well.snapshots[1:]])

    hits = {"cell_count": [], "profile": []}
    for well in PC3_WELLS:
        five = pc3([other for other in PC3_WELLS if other != well])
        posterior = mf.fit(mf.ExclusionProcess.like(five), five, **QUICK)
        result = mf.studies.predict(posterior, pc3([well]), statistics=["cell_count", profile], progress=False)
        for name, own in hits.items():
            low, high = result["posterior_predictive"][name].quantile([0.025, 0.975], ("chain", "draw"))
            seen = result["observed_data"][name]
            own.extend(((low <= seen) & (seen <= high)).values.ravel())
    for name, own in hits.items():
        share(f"95% intervals that hold the {name}", own, low=0.95)


def found_model():
    needs_reference_data()
    began = time.process_time()
    print(found := mf.find_model(pc3(), seed=1, progress=False))
    within("seconds of processor time", time.process_time() - began, high=360)
    within("test of fit", float(found.posterior["goodness_of_fit"]["p_value"].min()), low=0.01)


def melanoma():
    medians = []
    for tracks in (False, True):
        result = fitted(f"WM983C, tracks={tracks}", lambda tracks=tracks: wm983c(tracks=tracks))
        near("proliferation rate", float(result.posterior["proliferation_rate"].median()), 1 / 35, 0.2 / 35)
        within("test of fit", float(result["goodness_of_fit"]["p_value"].min()), low=0.05)
        medians.append(float(result.posterior["diffusivity"].median()))
    observed = wm983c(tracks=True)
    alone = mf.fit(mf.ExclusionProcess.like(observed), observed, statistics=["cell_count", "track_spreading"], **QUICK)
    low, middle, high = np.quantile(alone.posterior["diffusivity"], [0.05, 0.5, 0.95])
    holds(
        f"the tracks' {middle:.0f} ({low:.0f} to {high:.0f}) holds the other estimates",
        low < min(medians) < max(medians) < high,
    )


def table_2():
    """The paper used one table, so its ends are matched to within three SDs of those of ten."""
    needs_reference_data()
    published = {
        ("displacement", "p_move"): (0.231, 0.300),
        ("pair_counts", "p_move"): (0.174, 0.310),
        ("pair_counts", "p_divide"): (0.00215, 0.00270),
        ("cell_count", "p_divide"): (0.00220, 0.00282),
    }
    paper, observed = {"learn": False, "adjustment": "plain", "accept": 0.01, "chains": 1}, parker_observed()
    tables = [mf.reference_table(parker_model(), list(observed), seed=seed, progress=False) for seed in range(10)]
    for (statistic, parameter), interval in published.items():
        results = [table.posterior(observed, [statistic], **paper) for table in tables]
        ends = np.array([np.quantile(result.posterior[parameter], [0.05, 0.95]) for result in results])
        for side, ours, theirs in zip(("low", "high"), ends.T, interval, strict=True):
            near(f"{side} end for {parameter} from {statistic}", ours.mean(), theirs, 3 * ours.std(ddof=1))


PARTS = (six_wells, other_choices, sixth_well, found_model, melanoma, table_2)
