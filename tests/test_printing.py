"""Data and results print as tables, in which users' names stay text."""

from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import jobs

import motilefit as mf
from motilefit._printing import as_html

STORED = Path(__file__).with_name("stored") / "format_2"
NAME = "<script>a & $b$</script>"


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(source)
        assert self.tags <= {"div", "p", "table", "thead", "tbody", "tr", "th", "td"}

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@given(st.text("<>&/\"'ab", min_size=1, max_size=12))
def test_text_stays_text_wherever_it_stands(name):
    table = pd.DataFrame({name: [name]}, pd.Index([name], name=name))
    assert Page(as_html([name, table])).text.count(name) >= 5


@pytest.mark.parametrize("kind", ["assay", "tracks", "curves"])
def test_data_have_a_row_for_each_well_or_movie_with_its_labels(kind):
    readings = pd.DataFrame({"well": "A1", "time_h": [0, 1, 2], "confluence": [10.0, 12, 15]})
    data = {"assay": jobs.assay, "tracks": jobs.tracks, "curves": lambda: mf.read_curves(readings)}[kind]()
    data = replace(data.with_labels(condition=[NAME] * len(data.names)), notes=(NAME,))
    assert Page(data._repr_html_()).text.count(NAME) == len(data.names) + 1


@pytest.mark.parametrize(
    "kind", ["found_model", "front", "front_comparison", "heterogeneity", "model_choice", "motility_profile"]
)
def test_a_result_says_the_same_as_text_and_as_html(kind):
    result = mf.load(STORED / f"{kind}.nc")
    page = Page(result._repr_html_().replace("</p>", " </p>"))
    assert "table" in page.tags
    assert sorted(page.text.split()) == sorted(repr(result).split())


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [
        ((0.5, 2, 3), "No other model is within that."),
        ((0.5, 0.9, 3), f"{NAME} and b are within that, so their order means little. c is beyond it."),
        ((1.1, 2, 3), "Every model scores worse than that, so even the best differs from the data."),
    ],
)
def test_a_comparison_of_fronts_judges_by_the_sampling_noise_and_claims_no_fit(scores, verdict):
    front = mf.load(STORED / "front.nc")
    limit = mf.pareto.lambda_values(front.noise["95%"].to_numpy())
    scaled = [replace(front, score=front.score / front.score.iloc[0] * limit * score) for score in scores]
    comparison = mf.compare_fronts(dict(zip(["c", "b", NAME], scaled[::-1], strict=True)))
    assert comparison.verdict.startswith(f"{NAME} has the lowest Lambda")
    assert comparison.verdict.endswith(verdict)
    text = Page(comparison._repr_html_()).text
    assert all(words in text for words in (comparison.verdict, "Lambda joins", "not a test of fit"))
    assert "fits" not in text


def test_a_comparison_with_no_known_noise_says_so():
    front = mf.load(STORED / "front.nc")
    front = replace(front, noise=front.noise * np.nan)
    assert "noise of these data is not known" in mf.compare_fronts({"a": front, "b": front}).verdict
