"""The methods paragraph says what was done to that very result.

Stored files and results that are slow to make are put through `checked_paragraph` by the tests that have them anyway.
"""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import jobs
from support.paragraphs import checked_paragraph
from support.toy_parts import Line

import motilefit as mf
from motilefit.models.accounts import MODELS, PARTS
from motilefit.references import REFERENCES
from motilefit.reporting.paragraph import WRITERS
from motilefit.reporting.phrases import number

pytestmark = pytest.mark.filterwarnings("ignore::motilefit.FitWarning")
STORED = Path(__file__).parents[1] / "stored"
SOURCE = {path: path.read_text("utf8") for path in Path(mf.__file__).parent.rglob("*.py")}
QUIET = {"seed": 1, "progress": False}


@pytest.fixture(scope="module")
def small_table():
    return mf.reference_table(jobs.lattice(), jobs.STATISTICS, draws=400, seed=7, progress=False)


@pytest.mark.parametrize(
    ("name", "said", "unsaid"),
    [
        ("format_1_release/posterior", ["3 wells", "30 to 32 cells", "7,772 simulations", "also fitted"], "Each of 3"),
        ("format_1/posterior", ["0 to 2,088 µm²/h", "the nearest 50 in each of 2"], "pyABC"),
        ("format_1/comparison", ["Each condition had 2 wells", "with rejection"], "ABC-SMC"),
        ("format_1/estimate", ["no estimate was obtained"], "standard error"),
        ("format_1/heterogeneity", ["Bonferroni", "7 µm across"], "Šidák"),
    ],
)
def test_an_earlier_result_is_described_by_the_method_that_made_it(name, said, unsaid):
    text = mf.methods(mf.load(STORED / f"{name}.nc"))
    assert [words for words in said if words not in text] == []
    assert unsaid not in text


def test_the_versions_and_the_seed_are_the_results_own(small_table):
    posterior = small_table.posterior(jobs.assay())
    posterior.attrs["versions"] = json.dumps({"motilefit": "0.0.3", "numpy": "1.2", "pyabc": "0.9"})
    assert "used motilefit 0.0.3 with NumPy 1.2. The random seed was 7." in mf.methods(posterior)


@pytest.mark.arviz
def test_the_options_of_a_posterior_decide_its_sentences_and_its_papers(small_table, tmp_path):
    usual = checked_paragraph(small_table.posterior(jobs.assay()), tmp_path)
    options = {"learn": False, "adjustment": "plain", "accept": 0.1, "chains": 1}
    plain = checked_paragraph(small_table.posterior(jobs.assay(), "cell_count", **options), tmp_path)
    for words in ("Fearnhead", "Blum", "cell count and displacement", "in each of 2"):
        assert words in usual
        assert words not in plain
    assert "from 400 simulations at draws from the prior. We kept the nearest 40, by a distance scaled" in plain
    assert "2 wells, imaged at 0 and 2 h, with 12 cells in each first image and 4 tracks in all" in plain


def test_the_verdict_of_the_test_of_fit_is_reported(small_table):
    far = mf.methods(small_table.posterior({"cell_count": 12.5, "displacement": 500.0}))
    assert re.search(r"rejected the model at the 1% level \(p = 0\.00\d+\): it did not reproduce displacement", far)
    assert "did not reject the model" in mf.methods(small_table.posterior(jobs.assay()))


def test_priors_and_fixed_values_are_in_physical_units(tmp_path):
    model = jobs.lattice().adding(mf.parts.Death(), mf.parts.Lag()).fixing(lag=1, p_divide=0.001)
    prior = {"p_move": (0.1, 0.5), "death_rate": stats.lognorm(0.5, scale=0.01)}
    text = checked_paragraph(mf.reference_table(model, "cell_count", prior=prior, draws=2, **QUIET), tmp_path)
    to_diffusivity = 18.75**2 / (4 * 2.5 / 60)
    assert f"uniform for diffusivity ({0.1 * to_diffusivity:.1f} to {0.5 * to_diffusivity:,.0f} µm²/h)" in text
    assert "log-normal for death rate (median 0.01 per h, SD of the log 0.5)" in text
    assert "We fixed proliferation rate = 0.024 per h and lag = 1 h." in text
    assert "extended with cell death at a constant rate and a lag" in text


def test_a_users_model_is_not_credited_to_a_paper_and_its_name_stays_text():
    own = type("Brownian", (Line,), {"model_name": lambda self: "Brownian"})()
    assert "a custom model, Brownian." in mf.methods(mf.reference_table(own, draws=2, **QUIET))
    own = type("<b>", (Line,), {})()
    assert "&lt;b&gt;" in mf.methods(mf.reference_table(own, draws=2, **QUIET))._repr_html_()


def test_what_is_made_from_a_result_describes_that_first(small_table):
    posterior, trials = small_table.posterior(jobs.assay()), mf.checks.rehearse(small_table, trials=20, progress=False)
    made = [
        (posterior, mf.studies.predict(posterior, jobs.assay(), draws=20, progress=False), "Each of 2 wells"),
        (posterior, mf.studies.forecast(posterior, jobs.assay(), confluence=0.5, draws=20, **QUIET), "50% confluent"),
        (posterior, mf.information_gain(posterior, method="grid"), "kernel density"),
        (posterior, mf.checks.goodness_of_fit(posterior, level=0.1), "at the 10% level"),
        (trials, mf.checks.ranks(trials), "Talts"),
        (trials, mf.checks.coverage(trials, level=0.05), "false alarm rate of 5%"),
        (trials, mf.checks.recovery(trials), "on 20 simulated data sets"),
        (small_table, mf.checks.tolerance(small_table, jobs.assay(), accept=(0.1, 0.2)), "nearest 10% and 20%"),
    ]
    for source, result, words in made:
        first, text = (
            mf.methods(source).partition(" The analysis used")[0],
            checked_paragraph(result),
        )
        assert text.startswith(first)
        assert words in text.removeprefix(first)


def test_plans_and_profiles_give_their_own_settings(tmp_path):
    replicates = mf.studies.replicates_needed(spread=0.3, ratio=0.5, paired=True, power=0.9)
    assert "90% power to detect a ratio of 0.5 in a paired" in checked_paragraph(replicates, tmp_path)
    movies = mf.studies.design_movies({"motility_coefficient": 40, "persistence_time": 2}, durations=["10 min"])
    assert "motility coefficient = 40 µm²/min, persistence time = 2 min" in checked_paragraph(movies, tmp_path)
    profile = mf.motility_profile(jobs.tracks(), min_displacement=5, arrest_speed=3)
    text = checked_paragraph(profile, tmp_path)
    assert text.startswith(f"The data were {len(profile.by_track)} tracks of cells in 3D")
    assert "under 5 µm had been removed" in text
    assert "slower than 3 µm/min" in text


def test_what_is_no_result_is_refused(small_table):
    with pytest.raises(ValueError, match="Pass the result that it came from"):
        mf.methods(mf.summary(small_table.posterior(jobs.assay())))
    with pytest.raises(TypeError, match="Expected a result of motilefit, but got a Assay"):
        mf.methods(jobs.assay())


def test_nothing_lacks_its_sentences_and_no_paper_goes_uncited():
    source = "".join(SOURCE.values())
    kinds = set(re.findall(r'(?:stamp\(|assemble\(|KIND = )"(\w+)"', source)) - {"check", "progress"}
    assert kinds < set(WRITERS)
    assert set(MODELS) | set(PARTS) <= {*mf.__all__, *dir(mf.parts)}
    prose = " ".join(
        text for path, text in SOURCE.items() if path.parent.name == "reporting" or path.stem == "accounts"
    )
    prose = re.sub(r'"\s+f?"|\(', "", prose)
    assert [citation for citation in REFERENCES if citation not in prose] == []


@given(st.floats(-1e12, 1e12).filter(lambda value: abs(value) > 1e-12))
def test_a_number_keeps_four_digits_and_has_no_exponent(value):
    assert re.fullmatch(r"-?[\d,.]+", number(value))
    assert np.isclose(float(number(value).replace(",", "")), value, rtol=5.1e-4, atol=0)
