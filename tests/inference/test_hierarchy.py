import numpy as np
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st

from motilefit.inference.hierarchy.estimates import Estimates, pool
from motilefit.inference.hierarchy.evidence import likelihoods, under_prior
from motilefit.inference.hierarchy.grouping import Grouping
from motilefit.inference.hierarchy.interface import Population
from motilefit.inference.hierarchy.normal import NormalHierarchy, new_replicates, scales_of
from motilefit.inference.hierarchy.random_effects import draw_means
from motilefit.inference.prior import read_prior

LEVELS = [0.05, 0.25, 0.5, 0.75, 0.95]
SHARES = (np.arange(400) + 0.5) / 400


def hierarchy(prior, scale="log"):
    return NormalHierarchy(read_prior({"rate": prior}, ["rate"], {}), [scale])


def population(wells, prior, random, scale="log", count=2000, replicates=None):
    found = hierarchy(prior, scale).population(list(wells[..., None]), count, random, replicates)
    return (values[:, 0] for values in found)


def under_a_range(centres, error):
    """Draws from wells with log-normal likelihoods, under a uniform prior."""
    return np.exp(np.asarray(centres)[:, None] + error**2 + error * scipy.stats.norm.ppf(SHARES))


def cut_at_zero(peaks, error):
    """Draws from wells with normal likelihoods, under a uniform prior from 0."""
    peaks = np.asarray(peaks)[:, None]
    return scipy.stats.truncnorm.ppf(SHARES, -peaks / error, np.inf, peaks, error)


@pytest.mark.parametrize(("replicates", "units"), [(3, 1), (5, 1), (4, 3)])
@pytest.mark.parametrize("paired", [False, True])
def test_a_balanced_design_with_small_errors_gives_students_interval(replicates, units, paired):
    random = np.random.default_rng(1)
    condition, replicate, _ = np.indices((2, replicates, units))
    values = random.normal(0, 1, (2, replicates, 1)) + random.normal(0, 0.01, condition.shape)
    values += paired * random.normal(0, 2, (replicates, 1))
    grouping = Grouping.of(condition.ravel(), (replicate + (not paired) * replicates * condition).ravel())
    means = draw_means(values.ravel(), np.full(values.size, 0.01), grouping, 1000, 20_000, random)

    test = (scipy.stats.ttest_rel if paired else scipy.stats.ttest_ind)(*values.mean(axis=2)[::-1])
    exact = scipy.stats.t(test.df, difference := np.diff(values.mean(axis=(1, 2))), difference / test.statistic)
    found = exact.cdf(np.quantile(np.diff(means.matched), LEVELS))
    np.testing.assert_allclose(found, LEVELS, atol=0.016)  # four Monte Carlo errors are 0.014


def test_a_partly_paired_design_with_many_replicates_gives_generalised_least_squares():
    random, count = np.random.default_rng(1), 60
    condition, replicate = np.repeat([0, 1], count), np.r_[np.arange(count), np.arange(count) + count // 2]
    errors = random.uniform(0.05, 0.2, 2 * count)
    covariance = 0.3**2 * (replicate[:, None] == replicate) + np.diag(0.2**2 + errors**2)
    values, design = random.multivariate_normal(condition, covariance), np.column_stack([condition**0, condition])
    means = draw_means(values, errors, Grouping.of(condition, replicate), 2, 1000, random)

    exact = np.linalg.inv(design.T @ np.linalg.solve(covariance, design))
    effect, error = (exact @ design.T @ np.linalg.solve(covariance, values))[1], np.sqrt(exact[1, 1])
    assert np.diff(means.matched).mean() == pytest.approx(effect, abs=0.6 * error)
    assert np.diff(means.matched).std() == pytest.approx(error, rel=3 / np.sqrt(count))


@pytest.mark.parametrize(("wells", "spread", "most"), [(3, 0.5, 0.9), (8, 0.5, 0.9), (8, 0, 0.95)])
def test_population_intervals_cover(wells, spread, most):
    random, covered, trials = np.random.default_rng(1), [], 100
    model = hierarchy((0, 1e6))
    for _ in range(trials):
        draws = under_a_range(random.normal(0, np.hypot(spread, 0.1), wells), 0.1)
        centre, _ = model.population(list(draws[..., None]), 500, random)
        covered.append(np.quantile(centre, 0.05) < 1 < np.quantile(centre, 0.95))
    error = np.sqrt(0.9 * 0.1 / trials)
    assert 0.9 - 3 * error < np.mean(covered) < most + 2.5 * error


def test_wells_of_one_replicate_do_not_count_as_replicates():
    random, days = np.random.default_rng(1), np.repeat([0, 1, 2], 8)
    wells = under_a_range(np.array([-0.4, 0, 0.4])[days] + random.normal(0, 0.05, 24), 0.05)
    centre, _ = population(wells, (0, 1e6), random, count=8000, replicates=days)
    students = scipy.stats.t.ppf(0.75, 2) * 0.4 / np.sqrt(3)
    assert np.ptp(np.quantile(np.log(centre), [0.25, 0.75])) / 2 == pytest.approx(students, rel=0.2)


@pytest.mark.parametrize("prior", [scipy.stats.norm(0, 1), scipy.stats.uniform(-2, 4), scipy.stats.expon(-2, 2)])
def test_a_units_prior_is_taken_out_and_put_back(prior):
    peaks, errors, x = np.array([-1.9, 0.3, 1.5]), np.array([0.3, 0.8, 0.05]), np.linspace(-6, 6, 12_001)
    posteriors = prior.pdf(x) * scipy.stats.norm.pdf(x, peaks[:, None], errors[:, None])
    units = [np.interp(SHARES, np.cumsum(each) / each.sum(), x) for each in posteriors]
    found = likelihoods(units, prior.logpdf, np.array(prior.support()))
    np.testing.assert_allclose((found[0] - peaks) / errors, 0, atol=0.05)
    np.testing.assert_allclose(found[1], errors, rtol=0.03)
    for peak, error, unit in zip(peaks, errors, units, strict=True):
        back = under_prior(
            scipy.stats.norm.ppf(SHARES, peak, error), prior.logpdf, prior.ppf(np.linspace(1e-9, 1 - 1e-9))
        )
        np.testing.assert_allclose(np.quantile(back, LEVELS), np.quantile(unit, LEVELS), atol=0.05 * error)


def test_many_wells_give_the_normal_theory_answer():
    random = np.random.default_rng(1)
    centres = random.normal(2, 0.5, 100)
    centre, spread = population(under_a_range(centres, 0.3), (0, 1e6), random)
    assert np.log(centre).mean() == pytest.approx(centres.mean(), abs=0.015)
    assert np.log(centre).std() == pytest.approx(centres.std() / 10, rel=0.1)
    assert spread.mean() == pytest.approx(np.sqrt(centres.var() - 0.3**2), rel=0.1)


@pytest.mark.parametrize("scale", ["log", "linear"])
def test_wells_that_say_nothing_leave_the_prior_as_it_was(scale):
    centre, _ = population(np.tile(SHARES, (6, 1)), (0, 1), np.random.default_rng(1), scale, 4000)
    np.testing.assert_allclose(np.quantile(centre, LEVELS), LEVELS, atol=0.08)


def test_a_rate_of_zero_is_an_ordinary_value():
    random, condition = np.random.default_rng(1), np.repeat([0, 1], 6)
    wells = cut_at_zero(np.where(condition, 0, 0.04) + 0.002 * np.tile(scipy.stats.norm.ppf(SHARES[33::67]), 2), 0.002)
    found = hierarchy((0, 0.2)).populations(list(wells[..., None]), Grouping.of(condition), 4000, random)
    dividing, stopped = np.quantile(found.centre[..., 0], [0.025, 0.975], axis=0).T
    assert 0.036 < dividing[0] < 0.04 < dividing[1] < 0.044
    assert stopped[0] < 0.0001 < stopped[1] < 0.003


def test_an_unknown_that_wells_share_stays_in_their_population_and_cancels_in_a_ratio():
    random, condition = np.random.default_rng(1), np.repeat([0, 1], 20)
    capacity = random.normal(0, 1, (40, 400))
    rates = under_a_range(np.log(0.5) * condition + random.normal(0, 0.05, 40), 0.05) * np.exp(0.2 * capacity)
    prior = read_prior({"rate": (0, 100), "capacity": scipy.stats.norm()}, ["rate", "capacity"], {})
    wells = list(np.stack([rates, capacity], axis=-1))
    found = NormalHierarchy(prior, ["log", "linear"], shared=[1]).populations(
        wells, Grouping.of(condition), 2000, random
    )
    assert np.log(found.centre[..., 0]).std(axis=0) == pytest.approx([0.2, 0.2], rel=0.1)
    assert np.diff(np.log(found.matched[..., 0])).std() == pytest.approx(0.05 * np.sqrt(2 / 20), rel=0.4)


def test_a_condition_whose_units_say_nothing_has_no_draws():
    estimates = Estimates(np.array([1, 2, np.nan, np.nan, 5, 6]), np.full(6, 0.1), np.zeros((6, 0)))
    found = pool(estimates, Grouping.of("aabbcc"), 2, np.zeros((2000, 0)), np.random.default_rng(1))
    np.testing.assert_allclose(np.median(found.centre, axis=0), [1.5, np.nan, 5.5], atol=0.1)


@settings(max_examples=15)
@given(st.lists(st.floats(-4, 4), min_size=2, max_size=6), st.floats(1e-4, 0.2))
def test_the_population_stays_within_the_prior_and_among_its_wells(centres, error):
    centre, spread = population(under_a_range(centres, error), tuple(np.exp([-6, 6])), np.random.default_rng(1))
    assert abs(np.log(centre)).max() <= 6 + 1e-9
    assert min(centres) - error - 0.05 < np.median(np.log(centre)) < max(centres) + error + 0.05
    assert (spread >= 0).all()


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from([None, "a", "b", "c"])), min_size=1, max_size=9))
def test_any_design_gives_finite_draws_that_move_with_the_values(labels):
    grouping, random = Grouping.of(*zip(*labels, strict=True)), np.random.default_rng(1)
    values, errors = random.normal(size=len(labels)), random.uniform(0, 1, len(labels))
    first, moved = (
        draw_means(values + shift * grouping.condition, errors, grouping, 2, 50, np.random.default_rng(1))
        for shift in (0, 3)
    )
    assert all(np.isfinite(draws).all() for draws in first)
    np.testing.assert_allclose(moved.matched, first.matched + 3 * np.arange(first.matched.shape[1]), atol=1e-6)


def test_a_signed_parameter_varies_by_differences_and_a_rate_by_factors():
    scales = scales_of(["rate", "drift", "declared"], {"declared": "linear"}, np.array([[0, 9], [-9, 9], [0, 9]]))
    assert scales == ["log", "linear", "linear"]
    draws = Population(np.full((4000, 3), 2.0), np.full((4000, 3), 0.5))
    new = new_replicates(draws, scales, lambda theta: theta[:, 2] > 2, np.random.default_rng(1))
    assert [np.log(new[:, 0]).std(), new[:, 1].std()] == pytest.approx([0.5, 0.5], abs=4 * 0.5 / np.sqrt(8000))
    assert new[:, 2].min() > 2
