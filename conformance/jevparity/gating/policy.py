"""The one function that decides, for `run`, for pytest and for `gate`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from jevparity import catalogue
from jevparity.errors import KitError, unknown
from jevparity.gating import compositions, known
from jevparity.gating.coverage import Coverage, is_gated
from jevparity.gating.profiles import HeldProfile, apply_levels, held_profiles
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
    sums_up_findings: bool = False


@dataclass(frozen=True, slots=True)
class Standing:
    """What a port was held to, and what a reader should know that does not block."""

    profiles: list[HeldProfile] = field(default_factory=list)
    partial_checks: set[str] = field(default_factory=set)
    """The titles of the ADR's checks that were not judged in full."""
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Ruling:
    policy: Policy
    objections: list[Objection]
    standings: dict[str, Standing]

    @property
    def status(self) -> int:
        """The exit status: 1 if something failed, else 2 if something went unjudged, else 0."""
        return min((objection.status for objection in self.objections), default=0)

    def by_port(self) -> dict[str, "Ruling"]:
        """The ruling on each port alone. An objection to the whole run is in every one."""
        objections: dict[str, list[Objection]] = {name: [] for name in self.standings}
        for objection in self.objections:
            for name in self.standings if objection.port is None else [objection.port]:
                objections[name].append(objection)
        return {
            name: Ruling(self.policy, objections[name], {name: standing})
            for name, standing in self.standings.items()
        }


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


def blocks(port: PortReport, result: Result, policy: Policy) -> bool:
    binding = policy.strict or result.level == "MUST"
    return result.outcome == "fail" and binding and is_gated(port, result)


def decide(report: Report, policy: Policy) -> Ruling:
    """Rule on a report. Each of its results is given the level that the ruling went by."""
    objections = []
    if not report.complete:
        objections.append(Objection(UNJUDGED, None, "the run did not finish"))
    elif not any(port.judged_any for port in report.ports):
        objections.append(Objection(UNJUDGED, None, "nothing was judged"))
    if policy.release and report.suite > catalogue.SUITE_VERSION:
        text = f"the report is of suite {report.suite}, which is newer than this kit's"
        objections.append(Objection(UNJUDGED, None, text))
    names = [port.name for port in report.ports]
    for name in sorted(policy.ports.keys() - set(names)):
        text = f"the policy requires a port that is missing: {unknown('port', name, names)}"
        objections.append(Objection(BLOCKED, None, text))
    standings = {}
    for port in report.ports:
        standings[port.name], raised = _decide_port(port, report, policy)
        objections += raised
    return Ruling(policy, objections, standings)


def _decide_port(
    port: PortReport, report: Report, policy: Policy
) -> tuple[Standing, list[Objection]]:
    demand = policy.ports.get(port.name, Demand())
    demanded = [*policy.profiles, *demand.profiles]
    doubts = list(_doubts(port, report, policy))
    if port.hello is None:
        named = dict.fromkeys([*port.profiles, *demanded])
        standing = Standing([HeldProfile(name, True, []) for name in named])
        faults = []
    else:
        coverage = Coverage(port, port.hello, report.suite)
        required = catalogue.expanded([*port.requires, *demand.capabilities])
        profiles = held_profiles(coverage, demanded)
        apply_levels(coverage, profiles, required)
        remarks = list(known.review(port))
        standing = Standing(
            profiles,
            {check.title for check in catalogue.ADR_CHECKS if coverage.of_scope(check)},
            [*(r.text for r in remarks if not r.blocks), *_idle_claims(coverage, required)],
        )
        faults = [remark.text for remark in remarks if remark.blocks]
        faults += _missing_claims(coverage, required, demand.compositions)
        if policy.commit is not None:
            faults += _wrong_commit(port, policy.commit.lower())
        # Missing results are the run's fault. They must not read as the port's.
        if policy.release and port.is_whole and (gap := coverage.gap()):
            doubts.append(gap)
        else:
            faults += _not_judged_in_full(coverage, required, profiles)
        doubts += coverage.false_lacks()
    return standing, [
        *_failures(port, policy),
        *(Objection(BLOCKED, port.name, text) for text in faults),
        *(Objection(UNJUDGED, port.name, text) for text in doubts),
    ]


def _failures(port: PortReport, policy: Policy) -> Iterator[Objection]:
    failed = {r.requirement: None for r in port.results if blocks(port, r, policy)}
    if failed:
        yield Objection(BLOCKED, port.name, f"fails {', '.join(failed)}", sums_up_findings=True)


def _missing_claims(
    coverage: Coverage, required: frozenset[str], required_compositions: list[str]
) -> Iterator[str]:
    if dropped := required - coverage.features:
        yield f"does not claim what is required of it: {', '.join(sorted(dropped))}"
    declared = {composition.name for composition in coverage.hello.compositions}
    if dropped := frozenset(required_compositions) - declared:
        yield f"does not declare the required compositions: {', '.join(sorted(dropped))}"
    for name, shortfall in compositions.shortfalls(coverage.hello).items():
        if name in required_compositions:
            yield f"a required composition is partial: {shortfall}"


def _not_judged_in_full(
    coverage: Coverage, required: frozenset[str], profiles: list[HeldProfile]
) -> Iterator[str]:
    for held in profiles:
        if held.is_named and held.shortfalls:
            yield f"the profile {held.name} was not judged in full: {'; '.join(held.shortfalls)}"
    for name in sorted(required & coverage.features & catalogue.CAPABILITIES.keys()):
        if shortfalls := coverage.of_capability(name):
            yield f"{name} is required, and was not judged in full: {'; '.join(shortfalls)}"


def _idle_claims(coverage: Coverage, required: frozenset[str]) -> Iterator[str]:
    """Claims that nobody requires, and that the run did not bear out."""
    idle = [
        name
        for name, capability in catalogue.CAPABILITIES.items()
        if name in coverage.features - required
        and capability.since <= coverage.suite
        and coverage.of_capability(name)
    ]
    if idle:
        yield f"claimed, and not judged in full: {', '.join(idle)}"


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
    elif report.complete and not port.partial and not port.judged_any:
        yield "nothing was judged"
    if not policy.release:
        return
    if port.partial:
        yield f"only part of the suite was run ({port.partial})"
    elif not port.finished or port.hello is None:
        yield "its run did not finish"
