import pytest
from hypothesis import given
from hypothesis import strategies as st

from jevparity.errors import KitError
from jevparity.gating.families import folded, members

PARTS = st.sampled_from(["a", "b", "", "1", "2", "3", "4", "07", "1.5", "é"])


@given(st.lists(st.lists(PARTS, min_size=1, max_size=3).map("/".join), unique=True, max_size=40))
def test_families_hold_exactly_the_names_that_were_folded(names):
    assert sorted(name for family in folded(names) for name in members(family)) == sorted(names)


def test_a_run_of_numbers_is_a_range():
    names = [f"retry/status/{status}" for status in (408, 501, 502, 503)]
    assert folded(names) == ["retry/status/{408,501..503}"]
    assert members("retry/status/{408, 501..503}") == names


@pytest.mark.parametrize("family", ["x/{9..1}", "{1..999999999}", "{a,b}" * 60])
def test_an_empty_or_vast_family_is_refused(family):
    with pytest.raises(KitError, match="must have from 1 to"):
        members(family)
