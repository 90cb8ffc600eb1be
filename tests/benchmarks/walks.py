"""The walks against plain C++, and the motility profile against trackpy."""

import importlib.util
import tracemalloc

import numpy as np
from support.shared import ABSENT, SHARED, yardstick
from support.walks import EXAMPLES, PUBLISHED_CRW, tracks_from

import motilefit as mf

from .timing import seconds

TRACKS = mf.InverseHeteroCRW().simulate(PUBLISHED_CRW, seed=1, progress=False)


def candidate_milliseconds(walk, *, workers=1, count=100, spread=False):
    """Ten movies, the 27 µm filter, the profile and three KS distances."""
    problem = mf.pareto.CalibrationProblem(walk, TRACKS, min_displacement=27, seed=1, workers=workers)
    generator = np.random.default_rng(1)
    candidates = np.array([EXAMPLES[type(walk)][name] for name in walk.parameters]) + 1e-6 * generator.random(
        (count, 1)
    )
    if spread:
        candidates = generator.uniform(problem.xl, problem.xu, candidates.shape)
    return seconds(lambda: problem.evaluate(candidates)) / count * 1000


def against_cpp():
    one, two = (candidate_milliseconds(mf.InverseHeteroCRW(), workers=n, count=200) for n in (1, 2))
    if SHARED.exists():
        plain = min(yardstick("walk.cpp", 50, 1) for _ in range(3))
        print(f"walk.cpp: {plain:.2f} ms a candidate, which is {plain / one:.1f} times ours")
    else:
        print(f"Skipped the comparison with C++: it {ABSENT}.")
    print(f"InverseHeteroCRW: {one:.2f} ms; two workers {one / two:.2f} times one")
    print(f"LevyWalk: {candidate_milliseconds(mf.LevyWalk()) / one:.1f} CRW candidates")
    levy, crw = (candidate_milliseconds(walk(), spread=True) for walk in (mf.LevyWalk, mf.InverseHeteroCRW))
    print(f"Over the whole of the bounds: CRW {crw:.2f} ms, Lévy {levy:.2f} ms ({levy / crw:.1f} times)")
    for walk in (mf.InverseHeteroCRW, mf.LevyWalk):
        usual = candidate_milliseconds(walk(), count=30)
        for volume in ((412 * 10**0.5, 412 * 10**0.5, 100), tuple(np.array([412, 412, 100]) * 10 ** (1 / 3))):
            large = candidate_milliseconds(walk(volume=volume, cells=1000), count=6)
            print(f"{walk.__name__}, 10 times the cells in {np.round(volume)} µm: {large / usual:.1f} times the cost")


def against_trackpy():
    if not importlib.util.find_spec("trackpy"):
        return print("Skipped the comparison with trackpy, which is not installed.")
    import trackpy

    for count, length in ((10_000, 100), (1000, 1000), (100, 10_000)):
        tracks = tracks_from(*np.random.default_rng(1).normal(size=(count, length, 3)).cumsum(axis=1))
        table = tracks.to_trackpy()

        def ours(tracks=tracks):
            profile = mf.motility_profile(mf.Tracks(tracks.movies, tracks.names))
            return profile.speed, profile.turn_speed, profile.meandering, profile.msd

        mine = seconds(ours)
        theirs = seconds(lambda t=table, n=length: trackpy.emsd(t, 1, 1, n // 4, pos_columns=list("xyz")), 1)
        tracemalloc.start()
        ours()
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(
            f"{count} tracks of {length}: {mine:.3f} s and {peak:.0f} MB, against {theirs:.2f} s ({mine / theirs:.3f})"
        )


if __name__ == "__main__":
    against_cpp()
    against_trackpy()
