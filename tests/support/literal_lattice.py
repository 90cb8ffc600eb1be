"""The exclusion process and its statistics, written as they are defined, with no thought for speed."""

import itertools
import random

import numpy as np
from scipy import ndimage


def simulate(shape, start, p_move, p_divide, steps, seed, *, newborns_wait=True):
    """The cells' sites after each step. Cells keep their places in the list, so any of them is a track."""
    chance, cells, history = random.Random(seed), list(start), [list(start)]
    for _ in range(steps):
        count = len(cells)
        for _ in range(count):
            cell, fate = chance.randrange(count if newborns_wait else len(cells)), chance.random()
            down, across = chance.choice([(0, 1), (0, -1), (1, 0), (-1, 0)])
            target = (cells[cell][0] + down, cells[cell][1] + across)
            if target in cells or not (0 <= target[0] < shape[0] and 0 <= target[1] < shape[1]):
                continue
            if fate < p_move:
                cells[cell] = target
            elif fate < p_move + p_divide:
                cells.append(target)
        history.append(list(cells))
    return history


def simulate_with_chances(shape, start, chances, steps, seed, *, picks_a_cell=1):
    """As `simulate`, where `chances(step, site, target, neighbours)` are those of moving, dividing and dying.

    A dead cell's site is None.
    """
    chance, cells, history = random.Random(seed), list(start), [list(start)]
    ways = [(0, 1), (0, -1), (1, 0), (-1, 0)]
    for step in range(steps):
        living = [cell for cell, site in enumerate(cells) if site is not None]
        for _ in range(len(living) * picks_a_cell):
            cell, fate = chance.choice(living), chance.random() * picks_a_cell
            if cells[cell] is None:
                continue
            beside = [(cells[cell][0] + down, cells[cell][1] + across) for down, across in ways]
            target = chance.choice(beside)
            move, divide, die = chances(step, cells[cell], target, sum(site in cells for site in beside))
            free = target not in cells and 0 <= target[0] < shape[0] and 0 <= target[1] < shape[1]
            if fate < die:
                cells[cell] = None
            elif free and fate < die + move:
                cells[cell] = target
            elif free and fate < die + move + divide:
                cells.append(target)
        history.append(list(cells))
    return history


def _pairs(sites, distance, lags):
    found = [distance(a, b) for a, b in itertools.combinations(sites, 2)]
    return np.array([found.count(lag) for lag in lags])


def _manhattan(a, b):
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def image_statistics(shape, first, sites):
    (rows, columns), n = shape, len(sites)
    grid = np.zeros(shape)
    grid[tuple(np.transpose(sites))] = 1
    density = n * (n - 1) / (grid.size * (grid.size - 1))
    pairs = _pairs(sites, _manhattan, range(1, rows + 1))
    row_pairs = _pairs(sites, lambda a, b: abs(a[0] - b[0]), range(rows))
    depth = np.array([min(_manhattan(site, origin) for origin in first) for site in sites])

    def waves(cells):
        return np.array([np.cos(np.pi * k * (np.array(cells) + 0.5) / shape).mean(axis=0) for k in range(1, 9)])

    values = {
        "cell_count": n,
        "gyration": np.linalg.eigvalsh(np.cov(np.transpose(sites), bias=True))[0],
        "pair_counts": pairs,
        "pair_correlation": pairs / (density * _pairs(list(np.ndindex(shape)), _manhattan, range(1, rows + 1))),
        "row_pair_counts": row_pairs,
        "row_pair_correlation": row_pairs[1:] / (density * columns**2 * (rows - np.arange(1, rows))),
        "invasion_depth": [depth.mean(), np.sqrt((depth**2).mean())],
        "profile_decay": (waves(first) * (waves(first) - waves(sites))).sum(axis=1),
    }
    for touching, structure in ((4, None), (8, np.ones((3, 3)))):
        values[f"largest_cluster_{touching}"] = np.bincount(ndimage.label(grid, structure)[0].ravel())[1:].max()
    for k in (2, 4, 8):
        bins = [grid[r : r + k, c : c + k] for r in range(0, rows, k) for c in range(0, columns, k)]
        values[f"binning_variance_{k}"] = sum((b.sum() - n * b.size / grid.size) ** 2 for b in bins)
    return values
