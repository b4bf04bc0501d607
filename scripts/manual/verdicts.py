"""reports/verdicts.yaml: what a whole run found in each real SDK.

A diff of it shows what changed in an SDK or in the suite. Between two runs, only the count of a
timing failure can differ, where an SDK waits for a random time.
"""

from collections import defaultdict

import msgspec
import yaml

from jevparity.catalogue import Level, ProfileName
from jevparity.errors import KitError
from jevparity.gating.policy import Policy
from jevparity.reports.findings import likeliest_first
from jevparity.reports.view import PortView
from jevparity.results import Report, Result
from jevparity.running.publishing import publish

from . import ROOT

FILE = ROOT / "reports/verdicts.yaml"
_HEADER = "# Written by scripts/scoreboard.py from a run's report.json.\n"


class Failure(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The cases that fail one requirement, at one level, for one cause."""

    requirement: str
    level: Level
    cause: str
    example: str
    cases: int
    """How many of them set out to judge the requirement. Others may have come across it."""


class Verdict(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    driver: str
    package: str
    version: str
    language: str
    suite: int
    profiles: list[ProfileName]
    judged: list[str]
    """The requirements that were tried. Those with no failure passed."""
    shortfalls: dict[ProfileName, list[str]] = {}
    """For a profile that was not judged in full, what was left out."""
    failures: list[Failure] = []


def verdicts_in(report: Report, drivers: list[str]) -> list[Verdict]:
    ports = publish(report, Policy(), None).ports
    return [_verdict(port) for port in ports if port.report.name in drivers]


def load() -> list[Verdict]:
    return msgspec.yaml.decode(FILE.read_bytes(), type=list[Verdict])


def save(verdicts: list[Verdict]) -> None:
    plain = msgspec.to_builtins(sorted(verdicts, key=lambda verdict: verdict.driver))
    FILE.write_text(_HEADER + yaml.safe_dump(plain, sort_keys=False, width=1000), "utf-8")


def _verdict(port: PortView) -> Verdict:
    report = port.report
    if report.hello is None or not report.is_whole or port.tally["error"]:
        raise KitError(f"{report.name}: a verdict needs a whole run with no errors")
    profiles = port.standing.profiles
    return Verdict(
        driver=report.name,
        package=report.hello.sdk.name,
        version=report.hello.sdk.version,
        language=port.language,
        suite=port.suite,
        profiles=[held.name for held in profiles],
        judged=sorted(port.judged),
        shortfalls={held.name: list(held.shortfalls) for held in profiles if held.shortfalls},
        failures=_failures(report.results),
    )


def _failures(results: list[Result]) -> list[Failure]:
    alike: dict[tuple[str, Level, str], list[Result]] = defaultdict(list)
    for result in results:
        if result.outcome in ("fail", "known"):
            alike[result.requirement, result.level, result.cause].append(result)
    failures = []
    for (requirement, level, cause), failed in sorted(alike.items()):
        example = min(failed, key=likeliest_first).case
        cases = sum(not result.incidental for result in failed)
        failures.append(Failure(requirement, level, cause, example, cases))
    return failures
