"""The one function that decides, for `run`, for pytest and for `gate`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from jevparity import catalogue
from jevparity.cases.suite import suite
from jevparity.errors import KitError, unknown
from jevparity.gating.known import stale
from jevparity.results import PortReport, Report, Result
from jevparity.schemas import read_checked_toml

BLOCKED, UNJUDGED = 1, 2
_SHORTEST_COMMIT = 7


class Demand(msgspec.Struct, frozen=True):
    capabilities: list[str] = []
    compositions: list[str] = []
    profiles: list[catalogue.ProfileName] = []


class Policy(msgspec.Struct, frozen=True):
    """`release` insists on a whole run of the whole suite."""

    strict: bool = False
    release: bool = False
    ports: dict[str, Demand] = {}
    commit: str | None = None
    profiles: list[catalogue.ProfileName] = []
    """Every port is held to these, as well as to those that it names."""


@dataclass(frozen=True, slots=True)
class Objection:
    status: int
    port: str | None
    text: str


@dataclass(frozen=True, slots=True)
class Ruling:
    policy: Policy
    objections: list[Objection]

    @property
    def status(self) -> int:
        """The exit status: 1 if something failed, else 2 if something went unjudged, else 0."""
        return min((objection.status for objection in self.objections), default=0)

    def about(self, port: str) -> "Ruling":
        return Ruling(self.policy, [o for o in self.objections if o.port in (None, port)])


def read_policy(path: Path) -> Policy:
    document = read_checked_toml(path, "policy")
    if not document:
        raise KitError(f"{path}: the policy is empty, so it would require nothing")
    policy = msgspec.convert(document, Policy)
    try:
        catalogue.expanded(name for demand in policy.ports.values() for name in demand.capabilities)
    except KitError as error:
        raise KitError(f"{path}: {error}") from None
    return policy


def is_gated(port: PortReport, result: Result) -> bool:
    """Cases newer than a port's pinned suite are reported only."""
    return port.pinned_suite is None or result.since <= port.pinned_suite


def blocks(port: PortReport, result: Result, policy: Policy) -> bool:
    known = catalogue.REQUIREMENTS.get(result.requirement)
    binding = policy.strict or "MUST" in (result.level, known and known.level)
    return result.outcome == "fail" and binding and is_gated(port, result)


def decide(report: Report, policy: Policy) -> Ruling:
    objections = []
    if not report.complete:
        objections.append(Objection(UNJUDGED, None, "the run did not finish"))
    elif not any(map(_judged_any, report.ports)):
        objections.append(Objection(UNJUDGED, None, "nothing was judged"))
    if policy.release and report.suite > catalogue.SUITE_VERSION:
        text = f"the report is of suite {report.suite}, which is newer than this kit's"
        objections.append(Objection(UNJUDGED, None, text))
    names = [port.name for port in report.ports]
    for name in sorted(policy.ports.keys() - set(names)):
        text = f"the policy requires a port that is missing: {unknown('port', name, names)}"
        objections.append(Objection(BLOCKED, None, text))
    for port in report.ports:
        objections += (Objection(BLOCKED, port.name, text) for text in _failures(port, policy))
        doubts = _doubts(port, report, policy)
        objections += (Objection(UNJUDGED, port.name, text) for text in doubts)
    return Ruling(policy, objections)


def _judged_any(port: PortReport) -> bool:
    return any(result.outcome in ("pass", "fail", "known") for result in port.results)


def _failures(port: PortReport, policy: Policy) -> Iterator[str]:
    failed = {
        r.requirement: None for r in port.results if r.outcome == "fail" and blocks(port, r, policy)
    }
    if failed:
        yield f"fails {', '.join(failed)}"
    if port.hello is None:
        return
    stales: dict[tuple[str, str], list[str]] = {}
    for case, requirement, why in stale(port, whole=port.finished and not port.partial):
        stales.setdefault((requirement, why), []).append(case)
    for (requirement, why), cases in stales.items():
        more = f" and {len(cases) - 1} more" if len(cases) > 1 else ""
        yield f"a known failure of {requirement} {why}: take {cases[0]}{more} off the list"
    demand = policy.ports.get(port.name, Demand())
    if (
        dropped := catalogue.expanded([*port.requires, *demand.capabilities])
        - port.hello.features()
    ):
        yield f"does not claim what is required of it: {', '.join(sorted(dropped))}"
    if dropped := frozenset(demand.compositions) - {way.name for way in port.hello.compositions}:
        yield f"does not declare the required compositions: {', '.join(sorted(dropped))}"
    if policy.commit is not None:
        yield from _wrong_commit(port, policy.commit.lower())


def _wrong_commit(port: PortReport, wanted: str) -> Iterator[str]:
    tested = port.source.commit
    if tested is None:
        yield f"was not tested at a commit: its SDK is {port.source.origin}"
    elif len(wanted) < _SHORTEST_COMMIT or not tested.startswith(wanted):
        yield f"was tested at commit {tested}, not {wanted!r}"
    elif port.source.dirty:
        yield "was tested with uncommitted changes"


def _doubts(port: PortReport, report: Report, policy: Policy) -> Iterator[str]:
    errors = {r.case for r in port.results if r.outcome == "error" and is_gated(port, r)}
    if port.hello is None and port.results:
        yield f"could not be run: {port.results[0].cause}"
    elif errors:
        yield f"{len(errors)} of its cases could not be judged"
    elif report.complete and not port.partial and not _judged_any(port):
        yield "nothing was judged"
    if not policy.release:
        return
    if port.partial:
        yield f"only part of the suite was run ({port.partial})"
    elif not port.finished or port.hello is None:
        yield "its run did not finish"
    elif gap := gap_in(port, report.suite):
        yield gap


def gap_in(port: PortReport, version: int) -> str | None:
    """What a port's results lack. The suite is rebuilt here, so no report vouches for itself."""
    counts = Counter((r.case, r.requirement) for r in port.results if not r.incidental)
    unclaimed = {(r.case, r.requirement) for r in port.results if r.outcome == "unclaimed"}
    features = port.hello.features() if port.hello else frozenset()
    for case in suite(port.hello):
        for name in case.requirements if case.since <= version else ():
            if not counts[case.name, name]:
                return f"its results lack {name} in {case.name}"
            if (case.name, name) in unclaimed and case.lacking(name, features) is None:
                return f"it claims {name}, and {case.name} was not run"
    if not len(counts) == counts.total() == port.planned:
        return f"it has {len(counts)} of its {port.planned} results, or has some twice"
    return None
