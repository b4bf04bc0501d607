"""From a run to the scoreboard's words."""

import pytest
from msgspec.structs import replace

from jevparity.errors import KitError
from jevparity.ports.audit import Audit, Fault
from scripts.manual import DOCS, scoreboard
from scripts.manual.scoring import Sdk
from scripts.manual.verdicts import Failure, Verdict, verdicts_in
from tests.growth import lines_run
from tests.stored.runs import stored_run, turn


def sdk_failing(*requirements, profiles=("client",), faults=()):
    failures = [Failure(name, "MUST", "it went wrong", "a/case", 2) for name in requirements]
    judged = ["request.auth", *requirements]
    verdict = Verdict("acme", "acme", "1.2", "Go", 2, [*profiles], judged, failures=failures)
    return Sdk(verdict, Audit(tuple(faults)))


def fault(requirement, reason, **more):
    return Fault(requirement, ("it went wrong",), reason, "client.go", **more)


def test_a_verdict_is_of_a_real_sdk_and_leads_with_the_likely_case():
    [verdict] = verdicts_in(stored_run("reference", "toolnexus-python"), ["toolnexus-python"])
    assert (verdict.package, verdict.version, verdict.language) == ("toolnexus", "0.21.0", "Python")
    [statuses] = [f for f in verdict.failures if f.requirement == "retry.statuses"]
    assert (statuses.level, statuses.example, statuses.cases) == ("MUST", "retry/status/520", 95)


def test_a_run_that_is_partial_or_has_errors_gives_no_verdict():
    partial = stored_run("typesafe-js")
    partial.ports[0].partial = "-k base"
    for report in (partial, turn(stored_run("typesafe-js"), "retry.zero", "error")):
        with pytest.raises(KitError, match="a whole run with no errors"):
            verdicts_in(report, ["typesafe-js"])


@pytest.mark.parametrize(
    ("failed", "client", "guard"),
    [
        ("secret.redirect", "fails 1 MUST", "fails no MUST"),
        ("guard.invalid-answer", "fails no MUST", "fails 1 MUST"),
        ("llm.schema", "fails 1 MUST", "fails 1 MUST"),
    ],
)
def test_a_failure_counts_in_its_own_profile_and_is_never_lost(failed, client, guard):
    sdk = sdk_failing(failed, profiles=["client", "guard"])
    assert (sdk.score("client").words, sdk.score("guard").words) == (client, guard)


def test_a_should_that_differs_by_design_is_not_counted_as_missed():
    verdict = sdk_failing("retry.zero", "state.order").verdict
    verdict = replace(verdict, failures=[replace(f, level="SHOULD") for f in verdict.failures])
    sdk = Sdk(verdict, Audit((fault("state.order", "It sorts.", deliberate="README"),)))
    assert (sdk.score("client").shoulds, sdk.outcome("state.order")) == (1, "deliberate")


def test_a_profile_that_was_judged_in_part_is_not_met():
    verdict = replace(sdk_failing().verdict, shortfalls={"client": ["it does not claim reuse"]})
    assert Sdk(verdict, Audit()).score("client").words == "fails no MUST, judged in part"


def test_a_page_has_each_reason_and_keeps_departures_apart_from_bugs():
    faults = [
        fault("secret.redirect", "It follows <any> `*_redirect`."),
        fault("retry.budget", "It has its own limit.", deliberate="README, Retries"),
    ]
    files = scoreboard.files([sdk_failing("secret.redirect", "retry.budget", faults=faults)])
    bugs, departures = files[DOCS / "scoreboard/acme.md"].split("## Deliberate departures")
    assert "It follows &lt;any&gt; `*_redirect`." in bugs
    assert "retry.budget" not in bugs
    assert "README, Retries" in departures
    badge = "acme 1.2: client: fails 1 MUST, departs by design from 1 MUST"
    assert badge in files[DOCS / "scoreboard/acme.svg"]


@pytest.mark.slow
def test_ten_times_the_sdks_take_no_more_than_ten_times_the_work():
    def work_for(count):
        verdict = sdk_failing("secret.redirect", "retry.budget").verdict
        sdks = [Sdk(replace(verdict, driver=f"sdk-{n}"), Audit()) for n in range(count)]
        return lines_run(lambda: scoreboard.files(sdks))

    work_for(1)  # Compiles the templates.
    assert work_for(300) <= 10 * work_for(30)
