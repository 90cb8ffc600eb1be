"""Many simulations at one point, and how far apart two sets of them lie."""

import numpy as np


def run(model, values, count, seed=1):
    """`values` is a dict, or a row in the order of the model's parameters."""
    row = [values[name] for name in model.parameters] if isinstance(values, dict) else values
    return model.simulate_batch(np.tile(row, (count, 1)), np.random.default_rng(seed).bit_generator.random_raw(count))


def largest_gap(ours, theirs):
    """The largest difference between the means of two samples' columns, in standard errors."""
    error = np.sqrt(np.nanvar(ours, axis=0) / len(ours) + np.nanvar(theirs, axis=0) / len(theirs))
    return (abs(np.nanmean(ours, axis=0) - np.nanmean(theirs, axis=0)) / np.maximum(error, 1e-9)).max()


def errors_from(values, expected):
    """How many standard errors the mean of `values` lies from `expected`."""
    return abs(np.mean(values) - expected) / (np.std(values) / np.sqrt(np.size(values)))


def summaries(batch, statistics):
    return np.column_stack([entry.evaluate(batch).reshape(len(batch), -1) for entry in statistics])
