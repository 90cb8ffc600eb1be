"""Make a large reference table on a Dask cluster, and keep its progress on disk.

It starts a cluster on this computer, and fits an assay that it simulates. Stop it at any time and run it again: it
goes on from where it was. Run it with a larger --draws, and it simulates only the new ones. For SLURM, replace
`LocalCluster` as docs/results.md shows.
"""

import argparse

from dask.distributed import Client, LocalCluster

import motilefit as mf


@mf.statistic(units="µm")
def front_position(replicate):
    return replicate.final.y.max()


# Each worker of a local cluster imports this file, and must not start a cluster of its own.
if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=50_000)
    draws = parser.parse_args().draws

    model, truth = mf.ExclusionProcess(), {"p_move": 0.25, "p_divide": 0.0025}
    print(f"This assay is simulated, with {truth}.")
    observed = model.simulate(truth, seed=1)

    statistics = [mf.stats.cell_count, mf.stats.displacement, front_position]
    private = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **private) as cluster, Client(cluster) as client:
        table = mf.reference_table(model, statistics, draws=draws, seed=2, workers=client, checkpoint="cluster_results")

    mf.save(table, "cluster_results/table.nc")
    intervals = table.posterior(observed).posterior.quantile([0.5, 0.05, 0.95])
    for name, value in truth.items():
        print(
            "{}: {:.3g} (90% interval {:.3g} to {:.3g}); the truth is {}".format(name, *intervals[name].values, value)
        )
