"""Write a small file of each kind into a folder named after the format. Files that are there are left alone.

Run it from the tests folder, as `python -m stored.write`, after adding a kind or raising the format version.
"""

from pathlib import Path

from support import jobs
from support.toy_parts import Line

import motilefit as mf
from motilefit.results.posterior import to_tree
from motilefit.running.storage import FORMAT_VERSION


def results():
    quiet = {"seed": 1, "progress": False}
    table = mf.reference_table(jobs.lattice(), jobs.STATISTICS, draws=200, **quiet)
    posterior = table.posterior(jobs.assay())
    found = mf.find_model(Line().simulate({"level": 1, "slope": 1}, seed=1), base=Line(), **quiet)
    front = jobs.run(jobs.calibrate)
    return {
        "reference_table": table,
        "posterior": posterior,
        "estimate": jobs.run(jobs.data_cloning),
        "comparison": to_tree(jobs.run(jobs.compare_conditions)).isel(draw=slice(20)),  # to keep it small
        "front": front,
        "front_comparison": mf.compare_fronts({"one": front, "other": front}),
        "motility_profile": mf.motility_profile(jobs.tracks()),
        "check": mf.checks.goodness_of_fit(posterior),
        "model_choice": jobs.run(jobs.choose_model),
        "design_ranking": jobs.run(jobs.compare_designs),
        "design_front": jobs.run(jobs.optimise_design),
        "information_gain": mf.information_gain(posterior),
        "prediction": mf.studies.predict(posterior, jobs.assay(), draws=20, **quiet),
        "forecast": mf.studies.forecast(posterior, jobs.assay(), draws=20, **quiet),
        "rehearsal": mf.checks.rehearse(table, trials=20, progress=False),
        "found_model": found.to_tree().isel(draw=slice(20), missing_dims="ignore"),
        "heterogeneity": mf.heterogeneity(jobs.tracks(), simulations=39, fits=1, datasets=2, **quiet),
    }


if __name__ == "__main__":
    folder = Path(__file__).with_name(f"format_{FORMAT_VERSION}")
    if not (folder / "progress").exists():
        mf.reference_table(jobs.lattice(), "cell_count", draws=20, seed=7, checkpoint=folder / "progress")
        (folder / "progress" / ".lock").unlink()
    for kind, result in results().items():
        if not (folder / f"{kind}.nc").exists():
            mf.save(result, folder / f"{kind}.nc")
