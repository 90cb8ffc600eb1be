import numpy as np
import pytest
import scipy.stats
from support.curves import blank, plate_of

import motilefit as mf
from motilefit.data.curves.curve import Curve
from motilefit.data.curves.scales import scales_of
from motilefit.models.mean_field import errors

like = mf.ExclusionProcess.like
RATES = {"diffusivity": 500, "proliferation_rate": 0.04}
TIME = np.array([0, 1, 2, 5, 6, 12, 24.0])
CURVE = (1 - np.exp(-TIME / 9))[:, None, None]


KEPT = errors.persistence(TIME, CURVE[..., 0])


def drawn_errors(count):
    sizes = errors.Errors(np.full(count, 0.004), np.full(count, 0.01))
    seeds = np.random.default_rng(1).bit_generator.random_raw(count)
    drawn = errors.draw_errors(KEPT[:, None].repeat(count, axis=1), np.ones(1), sizes, seeds, 1)
    return drawn, lambda residuals: errors.log_likelihood(residuals, KEPT, np.ones(1), False, sizes)


def test_the_likelihood_is_the_density_of_the_simulated_errors():
    """Spikes take 3% of the mass of each reading, and add a little where the normal density is low."""
    drawn, likelihood = drawn_errors(40_000)
    normal = scipy.stats.multivariate_normal(cov=np.cov(drawn[1:, 0])).logpdf(drawn[1:, 0].T)
    ours = likelihood(drawn)
    assert np.quantile(ours - normal, [0.1, 0.9]) == pytest.approx(6 * np.log(0.97), abs=0.1)


def test_a_spike_costs_the_same_whatever_the_other_readings_say():
    drawn, likelihood = drawn_errors(500)
    clean = likelihood(drawn)
    drawn[2] += 0.5
    assert np.ptp(np.quantile(clean - likelihood(drawn), [0.1, 0.9])) < 2


def test_a_spike_in_the_first_image_does_not_set_the_starting_width():
    widths = 600 - 20 * np.arange(10.0)
    for first, expected in ((1000, 600), (0, 600), (620, 620)):
        well = Curve(np.arange(10.0), {"wound_width_um": np.r_[first, widths[1:]]})
        assert scales_of(well)["wound_width_um"].first == pytest.approx(expected)
    quick = Curve(np.arange(10.0), {"wound_width_um": np.r_[600, 200, np.zeros(8)]})
    assert scales_of(quick)["wound_width_um"].first == 600


def test_what_follows_closure_does_not_change_the_likelihood():
    def likelihood(*later):
        widths = np.r_[400, 300, 190, 90, later]
        model = like(plate_of([Curve(np.arange(len(widths)) * 2.0, {"wound_width_um": widths})]))
        return model.likelihood().log_density(np.array([[sum(ends) / 2 for ends in model.bounds.values()]]))

    assert likelihood(0, 0) == likelihood(9, 3, 0, 150, 0, 0) != likelihood(60, 0)


def test_a_model_has_the_parameters_that_its_curves_need():
    def unknowns(*measures, field=(800, 600)):
        return [
            name
            for name in like(plate_of([blank(*measures)], field)).parameters
            if "noise" not in name and "misfit" not in name
        ]

    assert unknowns("confluence") == ["proliferation_rate"]
    assert unknowns("cell_count", field=(None, None)) == ["proliferation_rate", "seeding_density"]
    assert unknowns("cell_count", "dead_count") == ["proliferation_rate", "death_rate"]
    assert unknowns("wound_width_um", "cell_count") == [*RATES, "edge_density", "edge_softness"]
    assert unknowns("relative_wound_density") == [*RATES, "monolayer_density", "starting_width"]


def test_simulations_keep_each_wells_start_gaps_and_labels_and_depend_on_the_seed_alone():
    gappy = blank("wound_width_um", wound_width_um=500.0)
    gappy.measures["wound_width_um"][3] = np.nan
    observed = plate_of([blank("wound_width_um"), gappy], condition=["a", "b"])
    model, values = like(observed), RATES | {"width_noise": 0.02, "width_misfit": 0.1}
    one, again, other = (model.simulate(values, seed=seed, progress=False) for seed in (1, 1, 2))
    assert one.to_dataframe().equals(again.to_dataframe())
    assert not one.to_dataframe().equals(other.to_dataframe())
    assert [well.measures["wound_width_um"][0] for well in one.wells] == [320, 500]
    assert np.isnan(one.wells[1].measures["wound_width_um"]).tolist() == [index == 3 for index in range(13)]
    assert one.labels.equals(observed.labels)


def test_cells_that_are_denser_than_their_diameter_allows_get_a_smaller_one():
    model = like(plate_of([blank("cell_count", cell_count=4 * 1200.0)]))
    assert model.settings()["cell diameter (µm)"] == pytest.approx(10)


class Wall(mf.parts.Part):
    def move_chance(self, cell):
        return 1.0


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: like(plate_of([blank("confluence", hours=[0])])), ValueError, "two times or more"),
        (lambda: like(plate_of([blank("wound_width_um", wound_width_um=0.0)])), ValueError, "open at first"),
        (lambda: like(plate_of([blank("confluence", "dead_count")], (None, None))), ValueError, "cell_diameter and"),
        (lambda: like(plate_of([blank("confluence")])).adding(Wall()), TypeError, "single cells"),
        (lambda: like(plate_of([blank("confluence")]), step="1 min"), ValueError, "Leave out step"),
        (
            lambda: like(plate_of([blank("confluence")])).for_data(plate_of([blank("cell_count")])),
            ValueError,
            "other ways",
        ),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()
