"""Whole runs that release 0.1.0 stored, to be changed and decided on without running a port."""

import lzma
import re
from functools import cache
from pathlib import Path

import msgspec
from click.testing import CliRunner
from msgspec.structs import replace

from jevparity.cases.suite import suite
from jevparity.cli import main
from jevparity.gating.known import apply_known
from jevparity.gating.policy import Demand, Policy, decide
from jevparity.reports.view import view_of
from jevparity.results import Report, Result

STORED = Path(__file__).parent / "format-1"


@cache
def stored_bytes():
    return lzma.decompress((STORED / "every-port.json.xz").read_bytes())


def stored_run(*names):
    report = msgspec.json.decode(stored_bytes(), type=Report)
    report.ports = [port for port in report.ports if port.name in (names or ["reference"])]
    return report


def run_with(**handshake):
    """The report of a faultless port whose handshake differs from the reference's."""
    report = stored_run()
    [port] = report.ports
    port.hello = replace(port.hello, **handshake)
    features = port.hello.features
    port.results = [
        Result(case.name, name, "SHOULD", "unclaimed", f"needs {lack}")
        if (lack := case.lacking(name, features))
        else Result(case.name, name, "SHOULD", "pass")
        for case in suite(port.hello)
        for name in case.requirements
        if case.since == 1
    ]
    port.planned = len(port.results)
    return report


def turn(report, requirement, outcome="fail", cause="c", case=""):
    """Change the results of a requirement, in the cases whose names match `case`."""
    results = report.ports[0].results
    turned = [r for r in results if r.requirement == requirement and re.search(case, r.case)]
    assert turned
    for result in turned:
        result.outcome, result.cause = outcome, cause
    return report


def ruled(report, *, known=(), require=(), compositions=(), release=True, **policy):
    """The view of a one-port report, as `gate` would decide it."""
    [port] = report.ports
    apply_known(port, known)
    demands = {port.name: Demand([*require], [*compositions])}
    return view_of(report, decide(report, Policy(release=release, ports=demands, **policy)))


def objections(view):
    return "\n".join(objection.text for objection in view.ruling.objections)


def command(*arguments):
    """A command's exit status and output, in this process."""
    done = CliRunner().invoke(main, [str(word) for word in arguments], catch_exceptions=False)
    return done.exit_code, done.output
