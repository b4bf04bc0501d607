"""A narrowed table shows as partial, and blocks where it is required."""

import pytest

from jevparity.protocol import Composition
from jevparity.reports import output, terminal
from tests.stored.runs import objections, ruled, run_with, stored_run

EVERYWHERE = ("first", "middle", "last")
WHOLE = Composition("whole", "", EVERYWHERE, resume=True, wider=True)
GUARDRAILS = Composition("narrow", "", ("middle", "last"), ("allow", "deny"))


@pytest.mark.parametrize(
    "compositions",
    [
        [Composition("narrow", "", ("last",), ("deny",))],
        [Composition("narrow", "", EVERYWHERE, ("allow", "deny"))],
        [WHOLE, Composition("narrow", "", ("last",), ("deny",))],
        [WHOLE, Composition("narrow", "", ("middle", "last"))],
        [GUARDRAILS],
    ],
)
def test_a_narrowed_table_is_partial_everywhere(compositions):
    report = run_with(compositions=tuple(compositions))
    view = ruled(report)
    assert (view.ruling.status, view.answer) == (0, "partial")
    [port] = view.ports
    assert view.headline == "ADR 0020: partial; guard: partial; client, approvals: conformant"
    for tally in (port.adr_checks["Deny-only"], port.requirements["guard.deny-only"], port.tally):
        assert tally.label.startswith("partial")
    pages = (terminal.summary(view), output.page(view), output.verdict(view), output.badge(port))
    assert all("ADR 0020: partial" in "".join(page) for page in pages)
    assert "partial" in "".join(output.junit(view))
    for demand in ({"require": ["guard"]}, {"profiles": ["guard"]}, {"compositions": ["narrow"]}):
        assert "'narrow' leaves out" in objections(ruled(report, **demand))


@pytest.mark.parametrize("narrow", [GUARDRAILS, Composition("narrow", "a single slot")])
def test_one_that_is_narrow_by_nature_is_counted_beside_a_whole_one(narrow):
    view = ruled(run_with(compositions=(WHOLE, narrow)), require=["guard"], compositions=["narrow"])
    assert view.headline == "ADR 0020: conformant"
    assert view.ports[0].adr_checks["Deny-only"].label.endswith("(1 narrowed composition)")


def test_a_failing_table_says_that_it_is_partial_too():
    label = ruled(stored_run("toolnexus-python")).ports[0].adr_checks["Deny-only"].label
    assert label == "FAIL 15 of 560 (partial, 5 narrowed compositions)"
