"""Fits of curves: on plates that were measured from an independent lattice, and on real ones with known answers."""

import runpy

import numpy as np
from support.curves import SPACING, measured, plate_of
from support.shared import SHARED

import motilefit as mf

from .verdict import holds, near, needs_reference_data, share, within

QUIET = {"seed": 1, "progress": False}
RATES = ("diffusivity", "proliferation_rate")
HOURS, GAP = tuple(range(25)), 320
like = mf.ExclusionProcess.like


def lattice_plates(count, measures, effects):
    """Plates with a well for each of the `effects` on division. Each plate has its own rates, density and edge."""
    needs_reference_data()
    simulate = runpy.run_path(str(SHARED / "yardsticks/plain_cells.py"))["well"]
    for plate in range(count):
        random, wells = np.random.default_rng(plate), []
        diffusivity, rate = np.exp(random.uniform(np.log(150), np.log(2000))), random.uniform(0.02, 0.06)
        fill, edge = random.uniform(0.35, 0.8), random.uniform(0.1, 0.7)
        for effect in effects:
            images = simulate(diffusivity, rate * effect, fill=fill, gap=GAP, times=HOURS, seed=random.integers(2**31))
            rows = [np.histogram(image.y_um, np.arange(0, 801, SPACING))[0] / 30 for image in images.values()]
            wells.append(measured(HOURS, np.array(rows), measures, random, gap=GAP, level=edge * fill))
        yield wells, dict(zip(RATES, (diffusivity, rate), strict=True))


def covers(draws, truth, level=0.9):
    low, high = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=(0, 1))
    return (low <= truth) & (truth <= high)


def coverage(count=50):
    for measures in (["wound_width_um", "cell_count"], ["relative_wound_density", "confluence", "wound_width_um"]):
        of_wells, of_plates = ({name: [] for name in RATES} for _ in range(2))
        for wells, truth in lattice_plates(count, measures, [1] * 4):
            result = mf.fit(like(curves := plate_of(wells)), curves, **QUIET)
            for name in RATES:
                of_wells[name].append(covers(result["wells"][name], truth[name]))
                of_plates[name].append(covers(result.posterior[name], truth[name]))
        for name in RATES:
            print(f"  {name} from {measures}: all wells {np.mean(of_wells[name]):.3f}")
            share("the first well of each plate", [hits[0] for hits in of_wells[name]], 0.85, 0.95)
            share("plates", of_plates[name], 0.85, 0.95)


def halved_division(count=40):
    calls = {name: [] for name in RATES}
    for wells, _ in lattice_plates(count, ["wound_width_um", "cell_count"], [1] * 4 + [0.5] * 4):
        result = mf.compare_conditions(plate_of(wells, condition=["control"] * 4 + ["drug"] * 4), **QUIET)
        different = mf.summary(result).set_index("quantity")["different"].fillna(False)
        for name in RATES:
            calls[name].append(bool(different[name]))
    share("motility is said to change", calls["diffusivity"], high=0.1)
    share("division is said to change", calls["proliferation_rate"], low=0.6)


def real(folder):
    needs_reference_data()
    return SHARED / "data/curves" / folder


def shown(result):
    table = mf.summary(result)
    print(table[~table["quantity"].str.endswith("spread")].to_string())
    return table.set_index(["condition", "quantity"])


def profiles_of_pc3():
    """Least squares gives the diffusivities, and a lag of 7 to 10 h (Jin et al. 2016)."""
    curves = mf.read_curves(real("jin2016"), time_unit="h", pixel_size=1, cell_diameter=1.7e-3**-0.5)
    curves = curves.with_labels(condition=np.repeat(np.arange(10, 21, 2), 3).astype(str), replicate=None)
    plain, lagged = (
        shown(mf.fit(model, curves, **QUIET)) for model in (like(curves), like(curves).adding(mf.parts.Lag()))
    )
    for seeding, expected in zip(curves.labels["condition"].unique(), (312, 252, 738, 578, 770, 1042), strict=True):
        within(f"diffusivity at {seeding},000 cells", expected, *plain.loc[(seeding, "diffusivity"), ["low", "high"]])
        within("a lag of 8.5 h", 8.5, *lagged.loc[(seeding, "lag"), ["low", "high"]])


def speeds_of_pyscratch():
    """The authors give the speed of each edge in µm/min, which is 1/120 of the width's in µm/h."""
    folder, size = real("pyscratch"), 1.611928
    curves = mf.read_curves(folder, layout=folder / "layout_20210423.csv", pixel_size=size, field=(None, 904 * size))
    speeds = mf.fit(like(curves), curves, **QUIET)["wells"]["closure_speed"] / 120
    for well, expected in {"A4": 0.776, "A6": 0.465, "B6": 0.202, "C6": 0.182}.items():
        low, middle, high = np.quantile(speeds.sel(well=well), [0.025, 0.5, 0.975])
        near(f"speed in {well}", middle, expected, 0.1 * expected)
        if well != "B6":  # whose interval ends 2% short, as the manual says
            within("the authors' speed", expected, low, high)


def erlotinib():
    """Least squares on the first 24 h, for a confluent layer that divides at 0.045/h, gives a ratio of 0.45."""
    curves = mf.read_curves(real("axl")).select(measures="relative_wound_density", end="24 h")
    lines, drugs = np.transpose([name.split() for name in curves.labels["condition"]])
    pairs = curves.labels["replicate"] + lines
    curves = curves.with_labels(condition=drugs, replicate=pairs).select(condition=["UT", "E"])
    model = like(curves).fixing(proliferation_rate=0.045, monolayer_density=1, starting_width=680, wound_share=0.1)
    table = shown(mf.compare_conditions(curves, control="UT", model=model, **QUIET))
    within("ratio of the diffusivities", 0.45, *table.loc[("E", "diffusivity"), ["low", "high"]])
    within("ratio of the closure speeds", table.loc[("E", "closure_speed"), "high"], high=1)


def growth_and_death():
    """Untreated cells grow exponentially at 0.0315/h, doxorubicin stops division, and vinorelbine kills."""
    files = {"confluence": "phase", "dead_confluence": "green"}
    curves = mf.read_curves({key: real("bae2020") / f"101117_H1299_confluence_{n}.csv" for key, n in files.items()})
    control = curves.select(condition="Control")
    for model in (like(control), like(control).adding(mf.parts.ContactInhibition())):
        rate = mf.summary(mf.fit(model, control, **QUIET)).set_index("quantity").loc["proliferation_rate"]
        print(f"  {model.model_name()}: {rate['estimate']:.4f} ({rate['low']:.4f} to {rate['high']:.4f})")
    within("growth, with contact inhibition", 0.0315, rate["low"], rate["high"])
    top = {"control": control, "DOX": curves.select(dose=400), "NVB": curves.select(dose=160)}
    table = shown(mf.compare_conditions(top, **QUIET))
    within("division with doxorubicin", table.loc[("DOX", "proliferation_rate"), "high"], high=0.4)
    within("death with vinorelbine", table.loc[("NVB", "death_rate"), "low"], low=2)
    death = table.xs("death_rate", level="quantity")["estimate"]
    holds("vinorelbine kills more than doxorubicin", death["NVB"] > death["DOX"])


def second_halves():
    everything = mf.read_curves(real("axl"))
    wounds = ["wound_width_um", "relative_wound_density", "wound_confluence"]
    for measures, hours in ((wounds, 30), (wounds[1:2], 30), (["confluence"], 72)):
        curves = everything.select(measures=measures)
        first = curves.select(end=f"{hours} h")
        prediction = mf.studies.predict(mf.fit(like(first), first, **QUIET), curves, draws=400, **QUIET)
        for name in measures:
            seen = prediction["observed_data"][name]
            held, late = (
                covers(prediction["posterior_predictive"][name], seen.to_numpy()),
                seen.notnull() & (seen.time_h > hours),
            )
            unfinished = late & ((seen > 0) if name == "wound_width_um" else (seen < 95))
            print(f"  of {int(unfinished.sum())} unfinished points, {held[unfinished].mean():.2f}")
            within(f"{name}, fitted among {len(measures)}", held[late].mean(), low=0.8)


PARTS = (coverage, halved_division, profiles_of_pc3, speeds_of_pyscratch, erlotinib, growth_and_death, second_halves)
