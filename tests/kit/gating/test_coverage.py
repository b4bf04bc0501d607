"""A claim counts only if it was exercised."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from jevparity import catalogue
from jevparity.gating import coverage
from jevparity.protocol import Sdk
from tests.stored.runs import objections, ruled, run_with, stored_run, turn


@pytest.mark.parametrize(
    ("claims", "required", "said"),
    [
        (("wire", "guard"), "guard", "guard.deny-only was not judged"),
        (("wire", "host", "guard.composed"), "guard.composed", "guard.deny-only was not judged"),
        (("custom", "structured"), "structured", "no case that needs it was run"),
        (("wire", "guard.opt-in"), "guard.opt-in", "no case that needs it was run"),
        (("wire", "rules.tree"), "rules.tree", "judge.tree was not judged"),
        (("guard.hook", "seams.task-guard"), "seams.task-guard", "does not claim guard.composed"),
    ],
)
def test_a_claim_that_is_never_exercised_is_noted_and_blocks_if_required(claims, required, said):
    report = run_with(capabilities=claims)
    unrequired = ruled(report)
    assert unrequired.ruling.status == 0
    assert "claimed, and not judged in full" in unrequired.ports[0].notices[-1]
    view = ruled(report, require=[required])
    assert (view.ruling.status, said in objections(view)) == (1, True), objections(view)


def test_what_a_runtime_really_lacks_is_no_shortfall():
    view = ruled(stored_run("sample-go"), require=["wire", "host", "guard"], profiles=["adr-0020"])
    assert view.headline == "ADR 0020: conformant"


@pytest.mark.parametrize(
    ("runtime", "location", "trait", "status"),
    [
        ("Python 3.11.7", None, "async-hooks", 2),
        ("CPython 3.13", None, "ordered-maps", 2),
        ("Node.js 24", None, "untyped-guardrails", 2),
        ("go1.26", None, "changeable-environment", 2),
        ("Clojure 1.12 on Java 21", None, "non-finite-numbers", 2),
        ("acme 1.0", "sdk/__init__.py", "async-hooks", 2),
        ("Go 1.26", None, "async-hooks", 0),
        ("Java 21", None, "changeable-environment", 0),
        ("cargo 1.90", None, "non-finite-numbers", 0),
    ],
)
def test_a_lack_is_held_against_the_runtime(runtime, location, trait, status):
    view = ruled(run_with(runtime=runtime, sdk=Sdk("s", "1", location), lacks={trait: "no"}))
    assert view.ruling.status == status
    assert (f"lacks {trait}" in objections(view)) == bool(status)


def test_a_lack_is_held_against_the_ports_own_results():
    report = run_with(runtime="acme", lacks={"ordered-maps": "no"})
    assert ruled(report).ruling.status == 0
    turn(report, "state.order", "pass", case="order-3")
    assert "it ran a case that needs that" in objections(ruled(report))


def test_a_false_lack_that_kept_no_case_back_is_harmless():
    assert ruled(run_with(capabilities=("wire",), lacks={"async-hooks": "no"})).ruling.status == 0


def test_only_an_awkward_case_may_be_declined(monkeypatch):
    report = turn(stored_run(), "request.auth", "unclaimed", "its types cannot hold that")
    assert "was not run" in objections(ruled(report))
    cases = [
        SimpleNamespace(
            **{name: getattr(case, name) for name in ("name", "requirements", "needs", "since")},
            lacking=case.lacking,
            awkward="a lone surrogate" if "request.auth" in case.requirements else None,
        )
        for case in coverage.suite(report.ports[0].hello)
    ]
    monkeypatch.setattr(coverage, "suite", lambda _hello: cases)
    view = ruled(report, require=["wire"], profiles=["adr-0020"])
    assert view.headline == "ADR 0020: conformant"


def test_a_requirement_of_a_later_suite_binds_only_what_is_held_to_that_suite(monkeypatch):
    newer = replace(catalogue.REQUIREMENTS["pathb.halt"], id="pathb.newer", since=2)
    monkeypatch.setitem(catalogue.REQUIREMENTS, newer.id, newer)
    report = run_with(capabilities=("host",))
    assert ruled(report, profiles=["approvals"]).ruling.status == 0
    report.suite = 2
    assert ruled(report, release=False, require=["host"]).headline == "approvals: partial"
    assert "pathb.newer" in objections(ruled(report, release=False, profiles=["approvals"]))
    report.ports[0].pinned_suite = 1
    assert ruled(report, release=False, profiles=["approvals"]).ruling.status == 0


def test_an_old_report_stays_whole_when_a_case_comes_to_need_less(monkeypatch):
    report = run_with(capabilities=("wire",))
    turn(report, "request.auth", "unclaimed", "needs structured", case="request/auth")
    monkeypatch.setattr(catalogue, "SUITE_VERSION", 1)
    assert "was not run" in objections(ruled(report))
    monkeypatch.setattr(catalogue, "SUITE_VERSION", 2)
    assert ruled(report).ruling.status == 0
