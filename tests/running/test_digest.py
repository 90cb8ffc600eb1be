import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motilefit.running.digest import digest
from motilefit.running.seeds import Streams
from motilefit.studies import AssayDesign

VALUES = st.recursive(st.integers(0, 2) | st.text("1a", max_size=2) | st.none(), lambda v: st.lists(v, max_size=3))


@given(VALUES, VALUES)
def test_only_equal_values_have_equal_digests(first, second):
    assert (digest(first) == digest(second)) == (first == second)


def test_labels_have_the_digests_under_which_format_1_filed_them():
    assert (
        digest([Streams(1, (2,)), AssayDesign(1, 2, (3,), 4, 5), np.arange(3.0), {"a": None}])
        == "5446738c120935293537bfe4"
    )


def test_code_has_no_digest():
    with pytest.raises(TypeError, match="only plain data"):
        digest([len])
