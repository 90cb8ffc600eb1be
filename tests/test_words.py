import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import motilefit as mf
from motilefit.data.curves.measures import MEASURES
from motilefit.models.mean_field.parameters import ALL
from motilefit.stats.selection import built_in
from motilefit.words import axis_in_words, in_words, model_in_words, part_in_words

WALKS = (mf.Brownian, mf.LevyWalk, mf.HomoCRW, mf.HeteroCRW, mf.InverseHomoCRW, mf.InverseHeteroCRW, mf.PersistentWalk)
CODE = r"_|[a-z][A-Z]|\b(sd|msd|um2?|p|alpha|beta|course)\b|\d$"


def test_every_built_in_name_has_words_of_its_own():
    parameters = {name for kind in (mf.ExclusionProcess, *WALKS) for name in kind().parameters}
    for names in (parameters, ALL, built_in(), MEASURES):
        words = [in_words(name, model="InverseHomoCRW") for name in names]
        assert [text for text in words if re.search(CODE, text)] == []
        assert len(set(words)) == len(words)
    classes = [*map(part_in_words, mf.parts.__all__), *(model_in_words(kind.__name__) for kind in WALKS)]
    assert [text for text in classes if re.search(CODE, text)] == []


@given(st.from_regex(r"my[A-Za-z0-9]{0,5}(_[a-o]{1,5}){0,3}", fullmatch=True))
def test_a_users_name_loses_only_its_underscores(name):
    assert in_words(name) == in_words(f"_{name}") == name.replace("_", " ")


@pytest.mark.parametrize("name", ["MyWalk", "wild_type", "fast + slow cells", r"$\alpha$ = 2"])
def test_a_models_name_that_a_user_chose_stays(name):
    assert model_in_words(name) == name


def test_beta_is_explained_only_in_the_walks_that_are_known_to_have_it():
    assert [in_words("beta", model=name) for name in ("InverseHomoCRW", "Epidemic")] == [
        "exponent of turn damping",
        "beta",
    ]


def test_the_axes_of_statistics():
    assert axis_in_words("invasion_depth", "invasion_depth_power", [1, 2]) == ("", ["mean", "root mean square"])
    assert axis_in_words("msd_growth", "msd_growth_lag", [2, 4]) == ("lag (frames)", [2, 4])
    assert axis_in_words("front", "front_dim_0", [0, 1]) == ("element", [0, 1])
