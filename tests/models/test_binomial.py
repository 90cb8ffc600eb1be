import numba
import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st

from motilefit.models.lattice.binomial import binomial, empty_tables, fill_tables


@numba.njit
def draw(tables, trials, count):
    state, result = np.uint64(1), np.empty(count, np.int64)
    for index in range(count):
        state, result[index] = binomial(tables, trials, state)
    return result


@pytest.mark.parametrize("chance", [0, 1e-3, 0.25, 0.5, 0.99, 1])
@pytest.mark.parametrize("trials", [0, 1, 15, 16, 127, 128, 1001])
def test_draws_follow_scipy(trials, chance):
    tables, count = empty_tables(), 200_000
    fill_tables(tables, float(chance))
    found = np.bincount(draw(tables, trials, count), minlength=trials + 1).cumsum() / count
    # The Dvoretzky-Kiefer-Wolfowitz bound, at a chance of 1 in 100,000.
    assert abs(found - scipy.stats.binom.cdf(range(trials + 1), trials, chance)).max() < 2.5 / np.sqrt(count)


@given(st.floats(0, 1, allow_subnormal=False).map(lambda chance: round(chance, 12)))
def test_each_alias_table_holds_the_binomial_probabilities(chance):
    fill_tables(tables := empty_tables(), chance)
    for row, trials in zip(tables.reshape(-1, 129), [*range(16), *range(0, 129, 16)], strict=True):
        kept, aliases = (row[: trials + 1] >> 8) / 2**56, (row[: trials + 1] & 255).astype(int)
        found = (kept + np.bincount(aliases, 1 - kept, trials + 1)) / (trials + 1)
        assert found == pytest.approx(scipy.stats.binom.pmf(range(trials + 1), trials, chance), abs=1e-12)
