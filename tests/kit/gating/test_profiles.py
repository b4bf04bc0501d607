"""Named and inferred profiles, the headline that they give, and the levels under them."""

import pytest

from jevparity.reports.output import badge
from jevparity.results import save_report
from tests.stored.runs import command, objections, ruled, run_with, stored_run, turn


@pytest.mark.parametrize(
    ("claims", "headline"),
    [
        (("custom",), "no profile: passes what it claims"),
        (("wire.retries",), "no profile: passes what it claims"),
        (("wire",), "client: conformant"),
        (("wire.requests",), "client: conformant"),
        (("host",), "approvals: conformant"),
        (("host", "guard"), "approvals, guard: conformant"),
        (("wire", "guard"), "client: conformant"),
        (("wire", "canonical"), "ADR 0020: partial; client: conformant"),
        (("canonical",), "ADR 0020: partial"),
        (("wire", "canonical", "static", "host", "guard"), "ADR 0020: conformant"),
        (
            ("wire.requests", "canonical", "static", "host", "guard"),
            "ADR 0020: partial; client, approvals, guard: conformant",
        ),
        (("host.loop", "host.inline"), "approvals: partial"),  # Its resume route was not tried.
    ],
)
def test_profiles_are_inferred_from_claims(claims, headline):
    view = ruled(run_with(capabilities=claims))
    assert (view.ruling.status, view.headline) == (0, headline)
    assert f">{headline}</text>" in badge(view.ports[0])
    assert ("#2e7d32" in badge(view.ports[0])) == (view.answer == "conformant")


def test_a_named_profile_blocks_unless_it_was_judged_in_full(tmp_path):
    report, policy = run_with(capabilities=("wire",)), tmp_path / "policy.toml"
    save_report(report, tmp_path / "report.json")
    assert command("gate", tmp_path, "--profile", "client")[0] == 0
    status, said = command("gate", tmp_path, "--profile", "guard")
    assert (status, said.splitlines()[-1]) == (1, "Verdict: guard: not conformant")
    for table in ("", "[ports.reference]\n"):
        for name, status in (("client", 0), ("adr-0020", 1), ("clinet", 2)):
            policy.write_text(f'{table}profiles = ["{name}"]')
            assert command("gate", tmp_path, "--policy", policy)[0] == status
    report.ports[0].profiles = ["adr-0020"]
    assert "adr-0020 was not judged in full" in objections(ruled(report, release=False))


def test_a_filtered_run_does_not_fail_a_named_profile():
    report = stored_run()
    [port] = report.ports
    port.profiles, port.partial, port.results = ["adr-0020"], "-k base", port.results[:3]
    assert ruled(report, release=False).headline == "ADR 0020: no blocking failure in a partial run"


def test_a_failure_is_charged_to_its_own_profile():
    report = turn(run_with(capabilities=("wire", "host")), "pathb.decline")
    assert ruled(report).headline == "approvals: not conformant"


@pytest.mark.parametrize(
    ("requirement", "case", "level"),
    [
        ("retry.statuses", "", "SHOULD"),
        ("retry.after", "", "SHOULD"),
        ("request.limits", "", "SHOULD"),
        ("options.parity", "", "SHOULD"),
        ("canonical.unescaped", "", "SHOULD"),
        ("secret.not-disclosed", "/echoed-", "SHOULD"),
        ("secret.not-disclosed", "trimmed-and-echoed", "SHOULD"),
        ("secret.not-disclosed", "malformed", "MUST"),
        ("secret.redirect", "", "MUST"),
        ("request.shape", "", "MUST"),
    ],
)
def test_the_adrs_own_policy_is_a_should_elsewhere(requirement, case, level):
    report = turn(stored_run(), requirement, case=case)
    report.ports[0].profiles = ["client"]
    view = ruled(report)
    assert view.ruling.status == (level == "MUST")
    assert [finding.status for finding in view.ports[0].findings] == [level]
    assert ruled(report, strict=True).ruling.status == 1
    assert ruled(report, profiles=["adr-0020"]).ruling.status == 1


def test_a_policy_never_lowers_what_a_port_is_held_to():
    report = turn(stored_run(), "canonical.unescaped")
    assert ruled(report, profiles=["client"]).headline == "ADR 0020: not conformant"
    report.ports[0].profiles = ["client"]
    assert ruled(report, require=["canonical"]).ruling.status == 1


@pytest.mark.parametrize(("suite", "pinned", "status"), [(1, None, 1), (2, 1, 1), (2, None, 0)])
def test_an_inferred_profile_lowers_levels_from_suite_2(suite, pinned, status):
    report = turn(run_with(capabilities=("wire",)), "retry.statuses")
    report.suite, report.ports[0].pinned_suite = suite, pinned
    assert ruled(report, release=False).ruling.status == status


def test_a_profile_is_held_as_it_stood_in_the_ports_suite():
    report = run_with(capabilities=("wire",))
    report.suite = 2
    assert ruled(report, release=False).headline == "client: partial"
    assert "does not claim reuse" in objections(ruled(report, release=False, profiles=["client"]))
    report.ports[0].pinned_suite = 1
    assert ruled(report, release=False, profiles=["client"]).headline == "client: conformant"
