"""Whole models of wells as a user would write them, which share no code with ours."""

import numpy as np

import motilefit as mf


@mf.statistic(units="µm")
def advance(well):
    return well.final.y.mean() - well.initial.y.mean()


class Drifting(mf.Model):
    """Cells divide and drift along y, in either direction. It can simulate only the wells that it was given."""

    bounds = {"growth": (0, 0.1), "drift": (-5, 5)}
    units = {"growth": "1/h", "drift": "µm/h"}
    statistics = ("cell_count", advance)

    def __init__(self, observed, scatter=10):
        self.observed, self.scatter = observed, scatter

    def simulate(self, parameters, *, seed=None):
        random = np.random.default_rng(seed)
        wells = tuple(self._well(well, random, **parameters) for well in self.observed.wells)
        return mf.Assay(wells, self.observed.lattice, self.observed.names)

    def _well(self, well, random, growth, drift):
        images, lattice = [well.initial], self.observed.lattice
        for image in well.snapshots[1:]:
            last, hours = images[-1], image.time - images[-1].time
            cells = np.repeat(np.arange(len(last.x)), random.geometric(np.exp(-growth * hours), len(last.x)))
            x, y = random.normal([last.x[cells], last.y[cells] + drift * hours], self.scatter)
            # Cells that land on one site are seen as one.
            sites = np.unique(np.clip(x // lattice.spacing, 0, lattice.columns - 1) + 1j * (y // lattice.spacing))
            sites = (sites[(sites.imag >= 0) & (sites.imag < lattice.rows)] + 0.5 + 0.5j) * lattice.spacing
            images.append(image._replace(x=sites.real.copy(), y=sites.imag.copy()))
        return well._replace(snapshots=tuple(images), final=images[-1])


class MirroredDrifting(Drifting):
    @classmethod
    def like(cls, observed):
        return cls(observed)
