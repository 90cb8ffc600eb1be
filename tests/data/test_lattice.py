import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from motilefit.data.lattice import Lattice


@given(st.integers(2, 9), st.integers(2, 9), st.floats(0.05, 1), st.floats(0.01, 1), st.integers(0, 2**32))
def test_snapping_loses_no_cell_in_any_order(rows, columns, fill, huddle, seed):
    generator, lattice = np.random.default_rng(seed), Lattice(rows, columns, 10.3 * columns, 9.8 * rows)
    count = max(1, int(fill * lattice.sites))
    x, y = generator.random((2, count)) * huddle * np.array([[lattice.width], [lattice.height]])
    sites, order = lattice.snap(x, y), generator.permutation(count)
    assert len(np.unique(sites, axis=0)) == count
    assert ((sites >= 0) & (sites < (rows, columns))).all()
    assert set(map(tuple, lattice.site_of(x, y))) <= set(map(tuple, sites))
    np.testing.assert_array_equal(lattice.snap(x[order], y[order]), sites[order])
    np.testing.assert_array_equal(Lattice(columns, rows, lattice.height, lattice.width).snap(y, x), sites[:, ::-1])


def test_the_less_central_cell_goes_to_the_nearest_free_site():
    sites = Lattice(5, 5, 50, 50).snap(np.array([29.0, 25.0]), np.array([26.0, 25.0]))
    assert sites.tolist() == [[2, 3], [2, 2]]
