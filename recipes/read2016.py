"""The whole analysis of Read, Bailey, Timmis & Chtanova (2016), on the tracks given.

    python recipes/read2016.py Position.csv --frame-interval "24 s"

With no files given, it uses tracks that it simulates from the paper's fit to T cells.
"""

import argparse
from pathlib import Path

import motilefit as mf

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("files", nargs="*", help="a tracker's exports, one for each movie")
parser.add_argument("--frame-interval", help='such as "24 s", if the files count frames')
parser.add_argument("--pixel-size", type=float, help="in µm, if the files state no unit; 1 if they are in µm")
parser.add_argument("--min-displacement", type=float, default=27, help="in µm")
parser.add_argument("--quick", action="store_true", help="a rough first look, in place of the paper's budget")
parser.add_argument("--output", type=Path, default=Path("read2016_results"), help="folder for the results")
options = parser.parse_args()

if options.files:
    tracks = mf.read_tracks(options.files, frame_interval=options.frame_interval, pixel_size=options.pixel_size)
else:
    walk = mf.InverseHeteroCRW(replicates=2)
    truth = dict(zip(walk.parameters, (2.35, 4.45, 1.2, 3.1, 149, 51.6, 88.8, 0, 0.6), strict=True))
    print(f"No files were given, so two movies are simulated from the paper's InverseHeteroCRW fit, {truth}.")
    tracks = walk.simulate(truth, seed=1)
options.output.mkdir(parents=True, exist_ok=True)

profile = mf.motility_profile(tracks, min_displacement=options.min_displacement)
motile = tracks.filter(min_displacement=options.min_displacement)
variation = mf.heterogeneity(motile, fits=1 if options.quick else 5, seed=1)
print(profile, profile.correlations.round(2).to_string(), variation, sep="\n\n")
mf.plots.heterogeneity(variation).savefig(options.output / "figure_1.png")
mf.plots.motility(profile).savefig(options.output / "figure_2.png")

kinds = (mf.Brownian, mf.LevyWalk, mf.HomoCRW, mf.InverseHomoCRW, mf.HeteroCRW, mf.InverseHeteroCRW)
walks = {kind.__name__: kind.like(tracks, top_speed=25) for kind in kinds}
settings = {"min_displacement": options.min_displacement, "seed": 1}
settings |= {"runs": 1, "generations": 6, "replicates": 1} if options.quick else {}
comparison = mf.compare_fronts([mf.calibrate(walk, tracks, **settings) for walk in walks.values()])
print(f"\n{comparison}", comparison.score_tests.to_string(), comparison.objective_tests.to_string(), sep="\n\n")
mf.plots.best_scores(comparison).savefig(options.output / "figure_3.png")
mf.plots.objectives(comparison).savefig(options.output / "figures_4_and_5.png")
for name, front in comparison.fronts.items():
    mf.save(front, options.output / f"{name}.nc")
    mf.plots.best_solution(front, walks[name], tracks).savefig(options.output / f"{name}.png")

variant = mf.calibrate(walks["InverseHeteroCRW"], tracks, objectives=["speed", "turn_speed", "msd_slope"], **settings)
print(f"\nWith the MSD slope in place of meandering:\n{variant}\n\nThe results are in {options.output}.")
