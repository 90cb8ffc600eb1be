"""A user's model that takes parts of its own kind: a noisy curve, to which each part adds a term."""

import numpy as np

import motilefit as mf

X, NOISE = np.linspace(0, 1, 24), 0.05


class Wave:
    bounds = {"amplitude": (0.0, 1.0)}

    def term(self, amplitude):
        return amplitude * np.sin(12 * X)


class Bump:
    bounds = {"height": (0.0, 1.0), "width": (0.05, 0.2)}

    def term(self, height, width):
        return height * np.exp(-(((X - 0.6) / width) ** 2))


class Kink:
    bounds = {"bend": (-2.0, 2.0)}

    def term(self, bend):
        return bend * np.maximum(X - 0.3, 0)


class Idle:
    bounds = {"unused": (0.0, 1.0)}

    def term(self, unused):
        return 0 * X


class _Values(mf.stats.Statistic):
    name = "values"

    def evaluate(self, batch):
        return np.reshape(list(batch.replicates()), (-1, len(X)))


class _Batch:
    def __init__(self, rows):
        self.rows = rows

    def replicates(self):
        return self.rows


class Line(mf.Model):
    statistics = (_Values(),)

    def __init__(self, parts=()):
        self.parts = parts
        self.bounds = {"level": (0.0, 4.0), "slope": (-2.0, 2.0)}
        for part in parts:
            self.bounds |= part.bounds

    def adding(self, *parts):
        return Line((*self.parts, *parts))

    def parts_to_try(self, data):
        return [Wave(), Bump(), Kink(), Idle()]

    def simulate(self, parameters, *, seed=None):
        return self.simulate_batch(np.array([[parameters[name] for name in self.parameters]]), [seed]).rows[0]

    def simulate_batch(self, theta, seeds):
        values = dict(zip(self.parameters, theta.T[..., None], strict=True))
        terms = [part.term(*(values[name] for name in part.bounds)) for part in self.parts]
        noise = [np.random.default_rng(seed).normal(0, NOISE, len(X)) for seed in seeds]
        return _Batch(values["level"] + values["slope"] * X + sum(terms) + noise)
