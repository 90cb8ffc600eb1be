"""Calibrate six random walks on cell tracks, and rank them by their Pareto fronts.

    python recipes/motility_models.py Position.csv --frame-interval "24 s" --paper

With no files given, it uses tracks that it simulates.
"""

import argparse
from pathlib import Path

import motilefit as mf

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("files", nargs="*", help="a tracker's exports, one for each movie")
parser.add_argument("--frame-interval", help='such as "24 s", if the files count frames')
parser.add_argument("--pixel-size", type=float, help="in µm, if the files state no unit; 1 if they are in µm")
parser.add_argument("--cell-diameter", type=float, default=7, help="in µm")
parser.add_argument("--min-displacement", type=float, default=0, help="in µm; Read et al. used 27")
parser.add_argument("--paper", action="store_true", help="three runs of 40 generations, not one quick run")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--output", type=Path, default=Path("motility_models_results"), help="folder for the results")
options = parser.parse_args()

if options.files:
    try:
        tracks = mf.read_tracks(options.files, frame_interval=options.frame_interval, pixel_size=options.pixel_size)
    except (OSError, ValueError) as error:
        parser.exit(1, f"{error}\n")
else:
    truth = dict(zip(mf.HeteroCRW().parameters, (6, 4, 1, 0.5, 40, 70, 15, 5), strict=True))
    print(f"No files were given, so three movies of cells that differ are simulated from HeteroCRW, with {truth}.")
    tracks = mf.HeteroCRW(replicates=3).simulate(truth, seed=options.seed)
print(tracks, mf.motility_profile(tracks, min_displacement=options.min_displacement), sep="\n")
options.output.mkdir(parents=True, exist_ok=True)

kinds = (mf.Brownian, mf.LevyWalk, mf.HomoCRW, mf.InverseHomoCRW, mf.HeteroCRW, mf.InverseHeteroCRW)
walks = {kind.__name__: kind.like(tracks, cell_diameter=options.cell_diameter) for kind in kinds}
budget = {} if options.paper else {"runs": 1, "generations": 20, "replicates": 1}
fronts = {}
for name, walk in walks.items():
    fronts[name] = mf.calibrate(walk, tracks, min_displacement=options.min_displacement, seed=options.seed, **budget)
    mf.save(fronts[name], options.output / f"{name}.nc")

comparison = mf.compare_fronts(fronts)
best = comparison.ranking.index[0]
print(comparison, fronts[best], sep="\n\n")
mf.plots.best_scores(comparison).savefig(options.output / "lambda.png")
mf.plots.objectives(comparison).savefig(options.output / "objectives.png")
mf.plots.fronts(comparison).savefig(options.output / "fronts.png")
mf.plots.best_solution(fronts[best], walks[best], tracks).savefig(options.output / "best_solution.png")
print(f"\nThe fronts and figures are in {options.output}.")
