"""Time and memory of the readers. Run from tests/: python -m benchmarks.readers [csv] [imaris] [xml] [growth]"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from .timing import in_fresh_python, peak_megabytes

READ = "from motilefit.io.track_reader import read_tracks as read"
PANDAS = "from pandas import read_csv as read"


def walks(rows, length=100):
    rng = np.random.default_rng(1)
    position = rng.uniform(0, 500, (rows // length, 1, 3)) + rng.normal(0, 2, (rows // length, length, 3)).cumsum(1)
    track, frame = np.divmod(np.arange(rows), length)
    axes = dict(zip(("x_um", "y_um", "z_um"), position.reshape(-1, 3).round(3).T, strict=True))
    return pd.DataFrame({"track": track, "t_s": 24 * frame} | axes)


def seconds(setup, call):
    """Of the first call in a fresh process, without the imports."""
    timed = f"{setup}\nimport time\nbegan = time.perf_counter()\n{call}\nprint(time.perf_counter() - began)"
    return float(in_fresh_python(timed))


def against_pandas(title, path, ours="", theirs=""):
    """The best of three runs each, taken in turn so that both meet the same load on the machine."""
    jobs = [(READ, f"read({str(path)!r}, {ours})"), (PANDAS, f"read({str(path)!r}, {theirs})")]
    time, base_time = np.min([[seconds(*job) for job in jobs] for _ in range(3)], axis=0)
    memory, base_memory = (peak_megabytes("\n".join(job)) for job in jobs)
    print(
        f"{title}, {path.stat().st_size / 1e6:.0f} MB: {time:.2f} s and {memory:.0f} MB; pandas {base_time:.2f} s and "
        f"{base_memory:.0f} MB; {time / base_time:.2f} and {memory / base_memory:.2f} times",
        flush=True,
    )


def csv(folder):
    table, path = walks(5_000_000), folder / "tracks.csv"
    table.to_csv(path, index=False)
    against_pandas("5 million rows, by track", path)
    table.sample(frac=1, random_state=1).to_csv(path, index=False)
    against_pandas("5 million rows, shuffled", path)


def imaris(folder):
    table, path = walks(5_000_000).sort_values("t_s", kind="stable"), folder / "Position.csv"
    columns = {f"Position {axis.upper()}": table[f"{axis}_um"] for axis in "xyz"} | {"Unit": "um", "Category": "Spot"}
    columns |= {"Time": table["t_s"] // 24 + 1, "TrackID": table["track"] + 10**9, "ID": np.arange(len(table))}
    path.write_text(" \nPosition\n ==================== \n")
    pd.DataFrame(columns).to_csv(path, index=False, mode="a")
    against_pandas("5 million rows from Imaris, by time", path, "frame_interval='24 s'", "skiprows=3")


def xml(folder):
    """With only the attributes that are read, which is the most spots, and so memory, that 200 MB can hold."""
    table, path = walks(1_200_000), folder / "model.xml"
    with path.open("w") as file:
        file.write('<TrackMate><Model spatialunits="um" timeunits="sec"><AllSpots>\n')
        file.writelines(
            f'<Spot ID="{n}" FRAME="{t // 24}" POSITION_T="{t}" POSITION_X="{x}" POSITION_Y="{y}" POSITION_Z="{z}"/>\n'
            for n, _, t, x, y, z in table.itertuples()
        )
        file.write("</AllSpots><AllTracks>\n")
        for track, spots in table.groupby("track").groups.items():
            edges = "".join(f'<Edge SPOT_SOURCE_ID="{n}" SPOT_TARGET_ID="{n + 1}"/>\n' for n in spots[:-1])
            file.write(f'<Track TRACK_ID="{track}">\n{edges}</Track>\n')
        file.write("</AllTracks></Model></TrackMate>\n")
    call = f"read({str(path)!r})"
    time, memory = seconds(READ, call), peak_megabytes(f"{READ}\n{call}")
    print(f"TrackMate XML, {path.stat().st_size / 1e6:.0f} MB, {len(table):,} spots: {time:.1f} s and {memory:.0f} MB")


def growth(folder):
    for rows in (50_000, 500_000):
        walks(rows).to_csv(folder / "tracks.csv", index=False)
        against_pandas(f"{rows:,} rows, by track", folder / "tracks.csv")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (csv, imaris, xml, growth)}
    with tempfile.TemporaryDirectory() as name:
        for part in sys.argv[1:] or parts:
            parts[part](Path(name))
