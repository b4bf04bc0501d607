"""A report arranged for reading: tallies, findings and the answer. Every format shares it."""

import shlex
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from jevparity.cases.suite import MANDATED
from jevparity.catalogue import CAPABILITIES, GROUPS, REQUIREMENTS
from jevparity.gating.policy import BLOCKED, Ruling, blocks, is_gated
from jevparity.reports.text import slug
from jevparity.results import PortReport, Report, Result
from jevparity.wire.diagnosis import ByteDiff

GATES = {
    "Byte identity": "canonical.",
    "Static verdicts": "static.",
    "Path B": "pathb.",
    "Deny-only": "guard.deny-only",
}
_WITH_BYTES = ("state.values", "decode.values")
_KEYSTONES = {"Static verdicts": "static.verdicts", "Byte identity": "canonical.bytes"}


class Tally(Counter[str]):
    """How many results had each outcome."""

    @property
    def state(self) -> str:
        """The outcome that a reader most needs to know of."""
        ranked = ("fail", "error", "known", "pass", "unclaimed")
        return next((outcome for outcome in ranked if self[outcome]), "not run")

    @property
    def label(self) -> str:
        state, judged = self.state, self.total() - self["unclaimed"]
        if state in ("unclaimed", "not run"):
            return state
        if state == "pass":
            return f"pass {judged}" + (
                f" ({self['unclaimed']} unclaimed)" if self["unclaimed"] else ""
            )
        return f"{state if state == 'known' else state.upper()} {self[state]} of {judged}"


@dataclass(slots=True)
class Finding:
    """All the results of one port that have one requirement, outcome and cause."""

    example: Result
    requirements: list[str]
    blocking: bool
    gated: bool
    rerun: str
    reproduction: str | None
    cases: dict[str, None] = field(default_factory=dict)

    @property
    def status(self) -> str:
        outcome = self.example.outcome
        if outcome == "error":
            return "not judged"
        note = (
            ", known"
            if outcome == "known"
            else ""
            if self.gated
            else ", newer than the pinned suite"
        )
        return f"{self.example.level}{note}"

    @property
    def title(self) -> str:
        others = len(self.requirements) - 1
        return self.requirements[0] + (f" and {others} more" if others else "")

    @property
    def statement(self) -> str:
        known = REQUIREMENTS.get(self.example.requirement)
        return known.text if known and self.example.outcome != "error" else ""

    @property
    def fix(self) -> str:
        return REQUIREMENTS[self.example.requirement].fix if self.statement else ""

    @property
    def evidence(self) -> str:
        return evidence_of(self.example)


@dataclass(slots=True)
class PortView:
    report: PortReport
    ruling: Ruling
    tally: Tally
    requirements: dict[str, Tally]
    gates: dict[str, Tally]
    findings: list[Finding]
    unclaimed: dict[str, list[str]]
    cases: int

    @property
    def slug(self) -> str:
        return slug(self.report.name)

    @property
    def answer(self) -> str:
        if self.ruling.status:
            return "not conformant" if self.ruling.status == BLOCKED else "not judged"
        if self.report.partial:
            judged = self.tally.state in ("pass", "known", "fail")
            return "no blocking failure in a partial run" if judged else "not judged"
        return "passes with known failures" if self.tally["known"] else "conformant"

    @property
    def claims(self) -> list[str]:
        """What the port claims, by group where it claims a whole one."""
        features = self.report.hello.features() if self.report.hello else frozenset()
        group_of = {
            member: group
            for group, members in GROUPS.items()
            if features.issuperset(members)
            for member in members
        }
        names = (group_of.get(name, name) for name in CAPABILITIES if name in features)
        return list(dict.fromkeys(names))

    @property
    def sdk(self) -> str:
        hello, source = self.report.hello, self.report.source
        parts = [f"{hello.sdk.name} {hello.sdk.version}" if hello else "not started", source.origin]
        if source.commit:
            parts.append(f"commit {source.commit}" + (" with changes" if source.dirty else ""))
        return ", ".join([*parts, *([hello.runtime] if hello else [])])


@dataclass(slots=True)
class View:
    report: Report
    ruling: Ruling
    ports: list[PortView]

    @property
    def answer(self) -> str:
        answers = {port.answer for port in self.ports}
        if self.ruling.status:
            return "not conformant" if self.ruling.status == BLOCKED else "not judged"
        for weaker in ("no blocking failure in a partial run", "passes with known failures"):
            if weaker in answers:
                return weaker
        return "conformant"

    def agreement(self) -> dict[str, dict[str, list[str]]]:
        """For each canonical case, the ports that emitted each digest."""
        groups: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for port in self.report.ports:
            for case, digest in port.digests.items():
                groups[case][digest].append(port.name)
        return groups


def view_of(report: Report, ruling: Ruling) -> View:
    return View(
        report, ruling, [_port_view(port, ruling.about(port.name)) for port in report.ports]
    )


def evidence_of(result: Result) -> str:
    """What was sent and seen, as plain text."""
    parts = [_byte_diff(result.diff)] if result.diff else []
    for label, text in result.evidence:
        indented = "\n" + text if "\n" in text else " " + text
        parts.append(f"{label}:" + indented.replace("\n", "\n    "))
    return "\n".join(parts)


def _byte_diff(diff: ByteDiff) -> str:
    return (
        f"First difference at byte {diff.offset}, in {diff.path}\n"
        f"    after:    {diff.before}\n"
        f"    expected: {diff.expected}\n"
        f"    seen:     {diff.seen}\n"
        f"    SHA-256:  expected {diff.expected_digest[:16]}, seen {diff.seen_digest[:16]}"
    )


def _port_view(port: PortReport, ruling: Ruling) -> PortView:
    tally, by_requirement = Tally(), defaultdict[str, Tally](Tally)
    for (requirement, outcome), count in Counter(
        (r.requirement, r.outcome) for r in port.results
    ).items():
        by_requirement[requirement][outcome] = count
        tally[outcome] += count
    gates = {gate: Tally() for gate in GATES}
    for gate, prefix in GATES.items():
        for requirement, counts in by_requirement.items():
            if requirement.startswith(prefix):
                gates[gate].update(counts)
        # The rest of a gate's cases do not stand in for the one that defines it.
        keystone = by_requirement.get(_KEYSTONES.get(gate, ""))
        if keystone and keystone.state == "unclaimed" and gates[gate].state == "pass":
            gates[gate] = keystone
    findings: dict[tuple[str, ...], Finding] = {}
    unclaimed: dict[str, dict[str, None]] = defaultdict(dict)
    for result in port.results:
        if result.outcome == "unclaimed":
            unclaimed[result.cause][result.requirement] = None
        elif result.outcome != "pass":
            _file(findings, port, result, ruling)
        # The mandated fixtures pass only with their state and their decoding.
        if (
            result.case in MANDATED
            and result.case in port.digests
            and result.requirement in _WITH_BYTES
        ):
            gates["Byte identity"][result.outcome] += 1
    return PortView(
        port,
        ruling,
        tally,
        by_requirement,
        gates,
        sorted(findings.values(), key=_urgency),
        {cause: list(names) for cause, names in unclaimed.items()},
        len({result.case for result in port.results}),
    )


def _file(
    findings: dict[tuple[str, ...], Finding], port: PortReport, result: Result, ruling: Ruling
) -> None:
    gated = is_gated(port, result)
    subject = "" if result.outcome == "error" else result.requirement
    key = (result.outcome, subject, result.cause, result.reason, str(gated))
    if key not in findings:
        findings[key] = Finding(
            result,
            [],
            blocks(port, result, ruling.policy) or (result.outcome == "error" and gated),
            gated,
            shlex.join(["jevparity", "run", *port.rerun, "-k", result.case]),
            port.reproductions.get(subject),
        )
    finding = findings[key]
    finding.cases[result.case] = None
    if result.requirement not in finding.requirements:
        finding.requirements.append(result.requirement)


def _urgency(finding: Finding) -> tuple[bool, ...]:
    example = finding.example
    at_a_gate = example.requirement.startswith(tuple(GATES.values()))
    is_error, must = example.outcome == "error", example.level == "MUST"
    return (
        not finding.blocking,
        is_error,
        not must,
        example.requirement != "guard.deny-only",
        not at_a_gate,
    )
