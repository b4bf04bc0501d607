"""What a known failure covers, and when its entry is out of date."""

import pytest
from msgspec.structs import replace

from jevparity import catalogue
from jevparity.gating.compare import compare
from jevparity.reports import output
from jevparity.results import KnownFailure
from tests.stored.runs import objections, ruled, stored_run, turn

ASKS, ALLOWS = "the guard gave ask, not deny", "the guard gave allow, not deny"
ENTRY = KnownFailure("retry.statuses", "Soon.", ("retry/status/{500..509}",), cause=ASKS)


def failing(cause=ASKS):
    return turn(stored_run(), "retry.statuses", cause=cause, case="retry/status/50.$")


def test_a_family_covers_its_cases_and_cause_and_no_more():
    assert ruled(failing(), known=[ENTRY]).headline == "ADR 0020: passes with known failures"
    new_case = turn(failing(), "retry.statuses", cause=ASKS, case="retry/status/510")
    assert objections(ruled(new_case, known=[ENTRY])) == "fails retry.statuses"
    worse = ruled(turn(failing(), "retry.statuses", cause=ALLOWS, case="/503$"), known=[ENTRY])
    assert worse.ruling.status == 1
    assert "retry/status/503 for a cause other than" in worse.ports[0].notices[0]
    mended = turn(failing(), "retry.statuses", "pass", case="/503$")
    assert "now passes: take retry/status/503 off" in objections(ruled(mended, known=[ENTRY]))


def test_an_entry_without_a_cause_is_noted_and_yields_to_one_that_has_it():
    vague = replace(ENTRY, cause=None)
    view = ruled(failing(ALLOWS), known=[vague])
    assert (view.ruling.status, "name no cause" in view.ports[0].notices[0]) == (0, True)
    assert ruled(failing(ALLOWS), known=[ENTRY, vague]).ruling.status == 1


def test_a_pasted_cause_may_differ_in_its_spaces():
    pasted = replace(ENTRY, cause=ASKS.replace(" ", "\xa0") + " ")
    assert ruled(failing(), known=[pasted]).ruling.status == 0


def test_a_case_with_braces_in_its_name_is_no_family():
    report = stored_run()
    results = report.ports[0].results
    results.append(replace(results[0], case="own/{a,b}", outcome="fail", cause="c"))
    entry = KnownFailure(results[0].requirement, "r", ("own/{a,b}",), cause="c")
    assert ruled(report, known=[entry], release=False).ruling.status == 0


@pytest.mark.parametrize("case", ["retry/status/500", "retry/status/gone"])
def test_an_entry_for_a_withdrawn_failure_is_a_notice(monkeypatch, case):
    entry = replace(ENTRY, cases=(case,))
    assert ruled(stored_run(), known=[entry]).ruling.status == 1
    withdrawal = catalogue.Withdrawal("retry.statuses", ("retry/status/*",), 2, "our slip", (ASKS,))
    monkeypatch.setattr(catalogue, "WITHDRAWN", [withdrawal])
    for excused in (entry, replace(entry, cause=None)):
        view = ruled(stored_run(), known=[excused])
        assert view.headline == "ADR 0020: conformant"
        assert "suite 2 withdrew a failure of retry.statuses (our slip)" in output.verdict(view)
    assert ruled(failing(ALLOWS), known=[entry]).ruling.status == 1
    assert ruled(stored_run(), known=[replace(entry, cause=ALLOWS)]).ruling.status == 1


@pytest.mark.parametrize(
    ("old_suite", "dropped", "kind"),
    [(1, (), "withdrawn"), (2, (), "no longer judged"), (1, ("seams",), "no longer judged")],
)
def test_only_the_suite_that_withdrew_a_failure_excuses_its_going(old_suite, dropped, kind):
    old = replace(turn(stored_run(), "timeout.stall"), suite=old_suite)
    new = replace(turn(stored_run(), "timeout.stall", "unclaimed"), suite=2)
    [port] = new.ports
    claims = tuple(claim for claim in port.hello.capabilities if claim not in dropped)
    port.hello = replace(port.hello, capabilities=claims)
    assert {change.kind for change in compare(old, new)} - {"changed"} == {kind}


def test_a_case_leads_with_what_blocks_it():
    report = turn(turn(stored_run(), "canonical.bytes", case="base"), "state.values", case="base")
    entry = KnownFailure("canonical.bytes", "Soon.", ("fixture/base",), cause="c")
    junit = "".join(output.junit(ruled(report, known=[entry])))
    assert '<failure message="state.values (MUST) fail' in junit


def test_an_entry_follows_its_cause_through_rewordings(monkeypatch):
    changes = [
        catalogue.Rewording("retry.statuses", 3, "second", "third"),
        catalogue.Rewording("retry.statuses", 2, ASKS, "second"),
    ]
    monkeypatch.setattr(catalogue, "REWORDED", changes)
    assert ruled(failing("third"), known=[ENTRY]).ruling.status == 0
    assert compare(failing(), failing("third")) == []
    assert ruled(failing(ALLOWS), known=[ENTRY]).ruling.status == 1
    assert [c.kind for c in compare(failing(), failing(ALLOWS))] == ["fails in another way"]


def test_deliberate_failures_are_kept_apart_from_bugs():
    chosen = replace(ENTRY, deliberate="SPEC section 8")
    assert ruled(failing(), known=[chosen]).answer == "passes with deliberate departures"
    bug = KnownFailure("retry.zero", "A bug.", ("retry/budget/0",), cause="c")
    view = ruled(turn(failing(), "retry.zero"), known=[chosen, bug])
    [port] = view.ports
    assert view.answer == "passes with known failures"
    assert [finding.status for finding in port.findings] == ["SHOULD, known", "MUST, deliberate"]
    assert port.tally.label == "known 1 of 2066 (10 deliberate)"
    bugs, departures = output.verdict(view).split("### Deliberate departures")
    assert ("A bug." in bugs, "SPEC section 8" in departures) == (True, True)
    assert all("SPEC section 8" in "".join(page(view)) for page in (output.page, output.junit))
