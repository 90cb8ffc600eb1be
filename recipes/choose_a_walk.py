"""Which walk made these tracks, and with what parameters?

    python recipes/choose_a_walk.py spots.csv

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
parser.add_argument("--draws", type=int, default=5000, help="simulations of each walk")
parser.add_argument("--output", type=Path, default=Path("choose_a_walk_results"), help="folder for the results")
options = parser.parse_args()

truth = None
if options.files:
    tracks = mf.read_tracks(options.files, frame_interval=options.frame_interval, pixel_size=options.pixel_size)
else:
    truth = {"speed_mean": 7, "speed_sd": 3, "turn_mean": 170, "turn_sd": 50, "beta": 0.7}
    print(f"No files were given, so one movie is simulated from InverseHomoCRW, with {truth}.")
    tracks = mf.InverseHomoCRW(replicates=1).simulate(truth, seed=1)
print(tracks)
options.output.mkdir(parents=True, exist_ok=True)

kinds = (mf.Brownian, mf.LevyWalk, mf.HomoCRW, mf.InverseHomoCRW, mf.HeteroCRW, mf.InverseHeteroCRW)
walks = [kind.like(tracks, cell_diameter=options.cell_diameter) for kind in kinds]
choice = mf.choose_model(walks, tracks, draws=options.draws, seed=1)
best = choice.probabilities.index[0]
posterior = choice.tables[best].posterior(tracks)  # from the same simulations; mf.fit is sharper and slower
table = mf.summary(posterior)
if truth:
    table.insert(1, "truth", table["quantity"].map(truth))
print(choice, f"The parameters of {best}:", table.to_string(index=False, float_format="{:.3g}".format), sep="\n\n")

mf.save(choice, options.output / "choice.nc")
mf.save(posterior, options.output / "posterior.nc")
mf.plots.model_choice(choice).savefig(options.output / "choice.png")
mf.plots.predictions(posterior).savefig(options.output / "statistics.png")
print(f"\nThe results and figures are in {options.output}.")
