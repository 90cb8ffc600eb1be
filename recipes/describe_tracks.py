"""From a tracker's export to a model of the cells, the table to report and the figures.

    python recipes/describe_tracks.py spots.csv

With no files given, it uses tracks that it simulates.
"""

import argparse
from pathlib import Path

import pandas as pd

import motilefit as mf

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("files", nargs="*", help="a tracker's exports, one for each movie")
parser.add_argument("--frame-interval", help='such as "24 s", if the files count frames')
parser.add_argument("--pixel-size", type=float, help="in µm, if the files state no unit; 1 if they are in µm")
parser.add_argument("--cell-diameter", type=float, default=0, help="in µm; with 0, cells pass through each other")
parser.add_argument("--output", type=Path, default=Path("describe_tracks_results"), help="folder for the results")
options = parser.parse_args()

truth = None
if options.files:
    try:
        tracks = mf.read_tracks(options.files, frame_interval=options.frame_interval, pixel_size=options.pixel_size)
    except (OSError, ValueError) as error:
        parser.exit(1, f"{error}\n")
else:
    truth = {"motility_coefficient": 20, "persistence_time": 2, "jitter": 0.5, "drift_x": 2, "drift_y": 0}
    print(f"No files were given, so one movie of cells that drift is simulated, with {truth}.")
    walk = mf.PersistentWalk(volume=(1000, 1000), cells=50, duration="15 min", replicates=1)
    tracks = walk.adding(mf.parts.Jitter(), mf.parts.Bias()).simulate(truth, seed=1)
print(tracks)
options.output.mkdir(parents=True, exist_ok=True)

found = mf.find_model(tracks, cell_diameter=options.cell_diameter, seed=1)
fitted, measured = mf.summary(found.posterior), mf.summary(mf.motility_profile(tracks))
if truth:
    for estimates in (fitted, measured):
        estimates.insert(1, "truth", estimates["quantity"].map(truth))
print(found, "Measured without a model:", sep="\n\n")
print(measured.to_string(index=False, float_format="{:.3g}".format, na_rep=""))

mf.save(found, options.output / "model.nc")
table = pd.concat([fitted.assign(source="model"), measured.assign(source="measured")])
table.to_csv(options.output / "table.csv", index=False)
simulated = found.simulate(seed=2)
mf.plots.parts(found).savefig(options.output / "parts.png")
mf.plots.paths(tracks).savefig(options.output / "tracks.png")
mf.plots.paths(simulated).savefig(options.output / "simulated_tracks.png")
mf.plots.motility({"data": tracks, "model": simulated}).savefig(options.output / "data_and_model.png")
print(f"\nThe model, the table and the figures are in {options.output}.")
