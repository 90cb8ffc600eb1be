import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr, softmax

from motilefit.inference.hierarchy.interface import Population
from motilefit.inference.hierarchy.normal import NormalHierarchy, new_replicates, scales_of
from motilefit.inference.prior import read_prior

LEVELS = [0.05, 0.25, 0.5, 0.75, 0.95]


def population(wells, prior, random, scale="log", count=2000):
    hierarchy = NormalHierarchy(read_prior({"rate": prior}, ["rate"], {}), [scale])
    return (values[:, 0] for values in hierarchy.population(list(wells[..., None]), count, random))


def under_a_range(centres, error, random):
    """Draws from wells with log-normal likelihoods, under a uniform prior."""
    return np.exp(np.asarray(centres)[:, None] + error**2 + error * random.standard_normal((len(centres), 200)))


@pytest.mark.parametrize(("wells", "spread", "most"), [(3, 0.5, 0.99), (8, 0.5, 0.97), (8, 0, 1)])
def test_population_intervals_cover(wells, spread, most):
    random, covered = np.random.default_rng(1), []
    for _ in range(150):
        draws = under_a_range(random.normal(0, np.hypot(spread, 0.1), wells), 0.1, random)
        centre, _ = population(draws, (0, 1e6), random)
        covered.append(np.quantile(centre, 0.05) < 1 < np.quantile(centre, 0.95))
    error = np.sqrt(0.9 * 0.1 / 150)
    assert 0.9 - 3 * error < np.mean(covered) <= most + error


@pytest.mark.parametrize("error", [0.05, 0.3])
@pytest.mark.parametrize("centres", [[-1.1, 0, 1.1], [0.8, 1, 1.3, 0.9]])
@pytest.mark.parametrize(
    ("prior", "scale"),
    [
        (scipy.stats.lognorm(0.7), "log"),
        (scipy.stats.loguniform(0.1, 6), "log"),
        (scipy.stats.expon(scale=2), "log"),
        (scipy.stats.norm(0, 1), "linear"),
        (scipy.stats.uniform(-2, 4), "linear"),
    ],
)
def test_the_population_is_that_of_an_exact_grid(prior, scale, centres, error):
    forward, back = (np.log, np.exp) if scale == "log" else (np.positive, np.positive)
    x = np.linspace(*forward(prior.ppf([1e-5, 1 - 1e-7])), 2000)
    density = prior.pdf(back(x)) * (np.exp(x) if scale == "log" else 1)
    posteriors = density * scipy.stats.norm.pdf(x, np.array(centres)[:, None], error)
    shares = (np.arange(1000) + 0.5) / 1000
    wells = back([np.interp(shares, np.cumsum(each) / each.sum(), x + (x[1] - x[0]) / 2) for each in posteriors])
    centre, spread = population(wells, prior, np.random.default_rng(1), scale, 20_000)

    usual = 0.5 if scale == "log" else np.ptp(prior.ppf([0.16, 0.84])) / 4
    with np.errstate(divide="ignore"):
        (low, high), tau = forward(prior.support()), np.linspace(0, 6 * usual, 601)[1:, None]
    mass = np.log(density) + scipy.stats.halfcauchy.logpdf(tau, scale=usual)
    for seen in centres:  # a normal likelihood times a normal population that is cut to the prior's range
        total = np.hypot(tau, error)
        mean, sd = (seen * tau**2 + x * error**2) / total**2, tau * error / total
        inside = np.maximum(ndtr((high - mean) / sd) - ndtr((low - mean) / sd), 1e-300)
        mass += scipy.stats.norm.logpdf(seen, x, total) + np.log(
            inside / (ndtr((high - x) / tau) - ndtr((low - x) / tau))
        )
    mass = softmax(mass)
    for draws, points, exact in ((forward(centre), x, mass.sum(axis=0)), (spread, tau[:, 0], mass.sum(axis=1))):
        below = np.interp(np.quantile(draws, LEVELS), points, np.cumsum(exact) - exact / 2)
        np.testing.assert_allclose(below, LEVELS, atol=0.025)  # four Monte Carlo errors are 0.014


def test_many_wells_give_the_normal_theory_answer():
    random = np.random.default_rng(1)
    centres = random.normal(2, 0.5, 100)
    centre, spread = population(under_a_range(centres, 0.3, random), (0, 1e6), random)
    assert np.log(centre).mean() == pytest.approx(centres.mean(), abs=0.015)
    assert np.log(centre).std() == pytest.approx(centres.std() / 10, rel=0.1)
    assert spread.mean() == pytest.approx(np.sqrt(centres.var() - 0.3**2), rel=0.1)


@pytest.mark.parametrize("scale", ["log", "linear"])
def test_wells_that_say_nothing_leave_the_prior_as_it_was(scale):
    wells = np.tile((np.arange(400) + 0.5) / 400, (6, 1))
    centre, _ = population(wells, (0, 1), np.random.default_rng(1), scale, 4000)
    np.testing.assert_allclose(np.quantile(centre, LEVELS), LEVELS, atol=0.08)


@given(st.lists(st.floats(-4, 4), min_size=2, max_size=6), st.floats(1e-4, 0.2))
def test_the_population_stays_within_the_prior_and_among_its_wells(centres, error):
    random = np.random.default_rng(1)
    centre, spread = population(under_a_range(centres, error, random), tuple(np.exp([-6, 6])), random)
    assert abs(np.log(centre)).max() <= 6 + 1e-9
    assert min(centres) - error - 0.05 < np.median(np.log(centre)) < max(centres) + error + 0.05
    assert (spread >= 0).all()


def test_a_signed_parameter_varies_by_differences_and_a_rate_by_factors():
    scales = scales_of(["rate", "drift", "declared"], {"declared": "linear"}, np.array([[0, 9], [-9, 9], [0, 9]]))
    assert scales == ["log", "linear", "linear"]
    draws = Population(np.full((4000, 3), 2.0), np.full((4000, 3), 0.5))
    new = new_replicates(draws, scales, lambda theta: theta[:, 2] > 2, np.random.default_rng(1))
    assert [np.log(new[:, 0]).std(), new[:, 1].std()] == pytest.approx([0.5, 0.5], abs=4 * 0.5 / np.sqrt(8000))
    assert new[:, 2].min() > 2
