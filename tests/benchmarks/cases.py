"""The calls that are timed, as code.

A name that is not defined here is an attribute of `Inputs`, or another case's result.
"""

import contextlib
import io
import runpy
import sys
import tempfile
from pathlib import Path

from support.own_parts import Lag  # noqa: F401  (the cases name it)

import motilefit as mf

TRUTH = {"p_move": 0.25, "p_divide": 0.0025}
QUIET = {"seed": 1, "progress": False}
FEW = {"draws": 2000, **QUIET}
FIELD = {"field": (600, 450), "cell_diameter": 18.75}
TWO = ["cell_count", "displacement"]


def front_position(replicate):
    return replicate.final.y.max()


def drawn(figure):
    figure.savefig(io.BytesIO())


def run_pyabc(particles, database="sqlite://"):
    import pyabc

    model, sampler = mf.ExclusionProcess(), mf.abc.BatchSampler(**QUIET)
    adapter = mf.abc.Model(model, TWO, progress=False)
    abc = pyabc.ABCSMC(adapter, model.prior, mf.abc.MADDistance(), population_size=particles, sampler=sampler)
    abc.new(database, adapter.summarise(model.simulate(TRUTH, **QUIET)))
    abc.run(max_nr_populations=6)


def history(database):
    import pyabc

    return pyabc.History(database)


def run_pymoo(walk, tracks):
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.optimize import minimize

    problem = mf.pareto.CalibrationProblem(walk, tracks, validation=0.3, **QUIET)
    algorithm = NSGA2(40, crossover=mf.pareto.BlendCrossover(), mutation=mf.pareto.GaussianMutation())
    scores = minimize(problem, algorithm, mf.pareto.OverfittingStop(5), seed=1).F
    return mf.pareto.Lambda()(scores), mf.pareto.LowestLambda()(scores), mf.pareto.lambda_values(scores)


def every_measure(profile):
    by_step = profile.speed, profile.turns, profile.turn_speed, profile.wrong_links
    by_lag = profile.msd, profile.msd_band(), profile.autocorrelation, profile.direction_autocorrelation
    by_track = profile.by_track, profile.meandering, profile.msd_slope
    return by_step, by_lag, by_track, profile.correlations, profile.direction_tests


def every_table(comparison):
    tests = comparison.score_tests, comparison.objective_tests
    return comparison.ranking, comparison.non_dominated, comparison.noise, tests, repr(comparison)


def relabelled(data):
    return data.with_labels(half=[number % 2 for number in range(len(data.labels))]).split("half")


def recipe(name, *arguments):
    sys.argv = [name, *map(str, arguments)]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        runpy.run_path(str(Path(__file__).parents[2] / "recipes" / f"{name}.py"), run_name="__main__")


def well_options(wells, *flags):
    options = ["--field", 600, 450, "--cell-diameter", 18.75, "--times", *wells[0]]
    return options + [word for flag in flags for well in wells for word in (flag, *well.values())]


def _plots(**arguments):
    return {f"`plots.{name}`": f"drawn(mf.plots.{name}({given}))" for name, given in arguments.items()}


#: Each heading says what grows, and its smaller size.
CASES = {
    "Files of curves: 96 wells and 25 times": {
        "`read_curves`, a long table": "mf.read_curves(long_curve_file)",
        "`read_curves`, an Incucyte export and its layout": (
            "full_plate = mf.read_curves(plate_files[0], layout=plate_files[1])"
        ),
        "`Curves.faults`, `without_faults`": "[full_plate.faults, full_plate.without_faults()]",
        "`Curves.select`, `with_labels`, `split`": "relabelled(full_plate.select(end='20 h'))",
        "`Curves.to_dataframe`, and printing": "[full_plate.to_dataframe(), full_plate.measures, repr(full_plate)]",
        "`ExclusionProcess.like`": "mf.ExclusionProcess.like(full_plate)",
    },
    "Masks of a megapixel: 10": {"`read_curves`": "mf.read_curves(wound_masks, frame_interval='1 h', pixel_size=1)"},
    "Curves of 25 times: 6 wells in 2 conditions": {
        "`fit`": "fitted_plate = mf.fit(mf.ExclusionProcess.like(plate), plate, **QUIET)",
        "`find_model`": "mf.find_model(plate, **QUIET)",
        "`compare_conditions`": "mf.compare_conditions(plate, **QUIET)",
        "`summary`, `methods`": "[mf.summary(fitted_plate), mf.methods(fitted_plate)]",
        "`studies.predict`": "mf.studies.predict(fitted_plate, plate, draws=200, **QUIET)",
        "`studies.forecast`": "mf.studies.forecast(fitted_plate, plate, draws=50, **QUIET)",
        **_plots(plate="plate", curves="fitted_plate, plate, progress=False"),
        "`wound_curves.py`": "recipe('wound_curves', few_well_files[0], '--layout', few_well_files[1])",
    },
    "Wells: 2 of the paper's": {
        "`read_assay`": "mf.read_assay(well_files, **FIELD).batch",
        "`Assay.with_labels`, `split`, `to_dataframe`": "[relabelled(assay), assay.to_dataframe(), repr(assay)]",
        "`ExclusionProcess.like`": "mirror = mf.ExclusionProcess.like(assay)",
        "`ExclusionProcess.for_data`": "mirror.for_data(assay)",
        "`ExclusionProcess.simulate`": "lattice.simulate(TRUTH, **QUIET)",
        "`reference_table`": "mf.reference_table(lattice, **FEW)",
        "`reference_table`, a plain Python `statistic`": (
            "mf.reference_table(lattice, mf.statistic(front_position), **FEW)"
        ),
        "`reference_table`, very low motility": "mf.reference_table(lattice, prior={'p_move': (0, 0.002)}, **FEW)",
        "`reference_table`, `adding` death": "mf.reference_table(lattice.adding(mf.parts.Death()), **FEW)",
        "`reference_table`, `adding` a user's lag": "mf.reference_table(lattice.adding(Lag()), TWO, **FEW)",
        "`reference_table`, `fixing` division": "mf.reference_table(lattice.fixing(proliferation_rate=0), **FEW)",
        "`fit`": "fitted = mf.fit(mirror, assay, **QUIET)",
        "`find_model`": "mf.find_model(assay, **QUIET)",
        "`data_cloning`": "mf.data_cloning(mirror, assay, **QUIET)",
        "`compare_conditions`": "mf.compare_conditions({'a': assay, 'b': assay}, **QUIET)",
        "`compare_designs`": "mf.compare_designs({'scratch': lattice}, data_sets=3, largest_set=2, **FEW)",
        "`studies.predict`": "prediction = mf.studies.predict(fitted, assay, **QUIET)",
        "`studies.forecast`": "mf.studies.forecast(fitted, assay, draws=50, **QUIET)",
        **_plots(wells="assay", profiles="fitted, mirror, assay", well_estimates="fitted", replicates="prediction"),
    },
    "Area of a well: 24 × 32 sites": {
        "`fit`": "mf.fit(mf.ExclusionProcess.like(wide), wide, **QUIET)",
        "`reference_table`": "mf.reference_table(mf.ExclusionProcess(**field, cells=n // 4), **FEW)",
        "`studies.DesignProblem.score`": (
            "mf.studies.DesignProblem(TRUTH, cost=mf.studies.LabCost(), microscope=field, seed=1)"
            ".score([mf.studies.AssayDesign(cells=n + more) for more in range(10)])"
        ),
        "`studies.optimise_design`": (
            "mf.studies.optimise_design(TRUTH, microscope=field, population=10, generations=2, **QUIET)"
        ),
    },
    "Draws: 20": {
        "`reference_table`, 300 × 300 sites": (
            "mf.reference_table(mf.ExclusionProcess(rows=300, columns=300, seeded_rows=150, cells=20_000,"
            " replicates=1), draws=n // 5, **QUIET)"
        ),
        "`reference_table`, 91% full": (
            "mf.reference_table(mf.ExclusionProcess(seeded_rows=24, cells=700), draws=n // 5, **QUIET)"
        ),
    },
    "Draws of a table: 20,000": {
        "`save`": "mf.save(table, 'table.nc')",
        "`load`": "mf.load(table_file)",
        "`ReferenceTable.posterior`": "table.posterior(scratch)",
        "`ReferenceTable.parameters`, `summaries`": "[table.parameters, table.summaries]",
        "`checks.rehearse`": "mf.checks.rehearse(table, trials=50, progress=False)",
        "`checks.tolerance`": "sensitivity = mf.checks.tolerance(table, scratch)",
        "`checks.goodness_of_fit`": "mf.checks.goodness_of_fit(posterior)",
        "`summary`": "mf.summary(posterior)",
        "`methods`": "mf.methods(posterior)",
        "`information_gain`": "mf.information_gain(posterior)",
        **_plots(joint="posterior", predictions="posterior", goodness_of_fit="posterior", tolerance="sensitivity"),
    },
    "Trials: 300": {
        **{f"`checks.{name}`": f"mf.checks.{name}(trials)" for name in ("ranks", "coverage", "recovery")},
        **_plots(ranks="trials", coverage="trials", recovery="trials"),
    },
    "Particles: 500": {
        "pyabc's `ABCSMC` with our parts": "run_pyabc(5 * n)",
        "`abc.adjust`": "mf.abc.adjust(history(run_file), {'p_move': (0, 0.99), 'p_divide': (0, 0.01)})",
        "`abc.posterior`": "mf.abc.posterior(history(run_file), mf.abc.Model(mf.ExclusionProcess(), TWO), **QUIET)",
    },
    "Iterations of data cloning: 400": {
        "`studies.summary_table`": "mf.studies.summary_table(cloned)",
        "`studies.cloning_stage`": "mf.studies.cloning_stage(cloned, 'clones_4')",
        **_plots(cloning="cloned"),
    },
    "Designs: 5": _plots(gains="ranking", best_sets="ranking", design_front="design_front"),
    "Movies: 20, with 100,000 points": {
        "`read_tracks`": "mf.read_tracks(movie_file)",
        "`Tracks.filter`, `select`, `remove_drift`": (
            "movies.filter(min_displacement=27).select(start='1 min').remove_drift()"
        ),
        "`Tracks.with_labels`, `split`": "relabelled(movies)",
        "`Tracks.to_csv`": "movies.to_csv('tracks.csv')",
        "`Tracks.to_dataframe`": "movies.to_dataframe()",
        "`motility_profile`, every measure": "every_measure(mf.motility_profile(movies))",
        "`summary` of a profile": "mf.summary(mf.motility_profile(movies, direction=(1, 0)))",
        "A profile's `by_movie`": "mf.motility_profile(movies).by_movie",
        "A profile's `approach`": "mf.motility_profile(movies, towards=(0, 0)).approach()",
        "Printing tracks": "[repr(movies), movies.dimensions]",
        "`Walk.like`": "mf.HomoCRW.like(movies)",
        "`PersistentWalk.like`": "mf.PersistentWalk.like(movies)",
        **_plots(quality="movies", motility="movies", msd="movies", rose="movies"),
        **_plots(approach="mf.motility_profile(movies, towards=(0, 0))"),
    },
    "Movies in four doses: 16": {
        "`compare_conditions`": "dose_effects = mf.compare_conditions(dosed_movies, **QUIET)",
        "`summary`, `methods`": "[mf.summary(dose_effects), mf.methods(dose_effects)]",
        "`studies.dose_response`": "mf.studies.dose_response(dose_effects)",
        "`studies.replicates_needed`": "mf.studies.replicates_needed(dose_effects, ratio=0.8)",
        "`studies.design_movies`": "mf.studies.design_movies(dosed_movies)",
        **_plots(conditions="dose_effects", effects="dose_effects", doses="dose_effects"),
    },
    "Cells in one movie: 20": {
        "`Walk.simulate`, all six": "[w.simulate({k: v[1] / 2 for k, v in w.bounds.items()}, seed=1) for w in walks]",
        "`Walk.like`": "walk = mf.HomoCRW.like(tracks)",
        "`reference_table`": "mf.reference_table(walk, **FEW)",
        "`reference_table`, `adding` jitter": "mf.reference_table(walk.adding(mf.parts.Jitter()), **FEW)",
        "`fit`, with 10,000 simulations": "mf.fit(walk, tracks, max_simulations=10_000, **QUIET)",
        "`calibrate`": "mf.calibrate(walk, tracks, runs=1, generations=10, **QUIET)",
        "pymoo's `NSGA2` with our parts": "run_pymoo(walk, tracks)",
        "`compare_fronts`": "comparison = mf.compare_fronts(fronts)",
        "The tables of a `FrontComparison`": "every_table(comparison)",
        "`Front.best`, `to_inference_data`": "[(front.best, front.to_inference_data()) for front in fronts]",
        "`choose_model`, six walks": "choice = mf.choose_model(walks, tracks, **FEW)",
        "`ModelChoice.for_data`": "repr(choice.for_data(tracks))",
        "`find_model`": "found = mf.find_model(tracks, **QUIET)",
        "`FoundModel.misfit`, `simulate`, and printing": "[found.misfit, found.simulate(seed=1), repr(found)]",
        "`heterogeneity`": "variation = mf.heterogeneity(tracks, **QUIET)",
        "The tables of a `Heterogeneity`": "[variation.p_value, variation.tests, variation.distributions]",
        **_plots(paths="tracks", best_scores="comparison", objectives="comparison", fronts="comparison"),
        **_plots(best_solution="fronts[2], walk, tracks", model_choice="choice", heterogeneity="variation"),
        **_plots(parts="found"),
    },
    "Cells that cover 30% of a 2D field: 312": {
        "20 simulations of `HomoCRW`": "mf.reference_table(mf.HomoCRW.like(crowd), draws=20, **QUIET)",
        "20 of `LevyWalk`": "mf.reference_table(mf.LevyWalk.like(crowd), draws=20, **QUIET)",
    },
    "Frames: 2,000": {
        "`Tracks.to_trackpy`, `to_napari`": "[long_tracks.to_trackpy(), long_tracks.to_napari()]",
        "`motility_profile`, every measure": "every_measure(mf.motility_profile(long_tracks))",
        "`summary` of a profile": "mf.summary(mf.motility_profile(long_tracks))",
        "200 simulations of `HomoCRW`": "mf.reference_table(mf.HomoCRW.like(long_tracks), draws=200, **QUIET)",
        "`heterogeneity`": "mf.heterogeneity(long_tracks, **QUIET)",
    },
    "Recipes, on files of 2 wells or 20 cells": {
        "`scratch_assay.py`": "recipe('scratch_assay', *well_options(well_files, '--well'))",
        "`compare_conditions.py`": "recipe('compare_conditions', *well_options(well_files, '--control', '--treated'))",
        "`motility_models.py`": "recipe('motility_models', track_file)",
        "`choose_a_walk.py`": "recipe('choose_a_walk', track_file, '--draws', 1000)",
        "`describe_tracks.py`": "recipe('describe_tracks', track_file)",
        "`read2016.py --quick`": "recipe('read2016', track_file, '--quick')",
    },
    "Recipes that take no files": {
        "`on_a_cluster.py`, 2,000 draws": "recipe('on_a_cluster', '--draws', 20 * n)",
        "`design_an_assay.py --quick`": "recipe('design_an_assay', '--quick')",
        "`parker2018.py --quick`": "recipe('parker2018', '--quick')",
        **{
            f"`{name}.py`": f"recipe('{name}')"
            for name in (
                *("check_a_fit", "custom_statistic", "custom_walk", "data_cloning"),
                *("with_pyabc", "with_pymoo"),
            )
        },
    },
}
