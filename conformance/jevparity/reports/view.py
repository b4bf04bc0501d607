"""A report arranged for reading: tallies, findings and the headline. Every format shares it."""

import shlex
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from jevparity.cases.suite import MANDATED
from jevparity.catalogue import ADR_CHECKS, CAPABILITIES, GROUPS, PROFILES, REQUIREMENTS
from jevparity.gating import compositions
from jevparity.gating.coverage import DENY_ONLY, is_gated
from jevparity.gating.policy import Ruling, Standing, blocks
from jevparity.reports.headline import Answer, Headline, headline_of, refusal, worst
from jevparity.reports.text import counted, slug
from jevparity.results import PortReport, Report, Result
from jevparity.wire.diagnosis import ByteDiff

_WITH_BYTES = ("state.values", "decode.values")
_KEYSTONES = {"Static verdicts": "static.verdicts", "Byte identity": "canonical.bytes"}
_BY_POSITION = (DENY_ONLY, "guard.first-deny")


class Tally(Counter[str]):
    """How many results had each outcome. Deliberate failures are counted apart from `known`."""

    is_partial = False
    """Whether some of what these results stand for was left untried."""
    narrowed = 0
    """How many of the compositions behind them have less than the whole table."""

    @property
    def state(self) -> str:
        """What a reader most needs to know of."""
        ranked = ("fail", "error", "known", "deliberate", "pass", "unclaimed")
        state = next((outcome for outcome in ranked if self[outcome]), "not run")
        return "partial" if state == "pass" and self.is_partial else state

    @property
    def label(self) -> str:
        state, judged = self.state, self.total() - self["unclaimed"]
        if state in ("unclaimed", "not run"):
            return state
        if state in ("pass", "partial"):
            count = f"pass {judged}" if state == "pass" else f"partial: {judged} passed"
            notes = [f"{self['unclaimed']} unclaimed"] if self["unclaimed"] else []
        else:
            word = state.upper() if state in ("fail", "error") else state
            count = f"{word} {self[state]} of {judged}"
            notes = ["partial"] if self.is_partial else []
        if self["deliberate"] and state != "deliberate":
            notes.append(f"{self['deliberate']} deliberate")
        if self.narrowed:
            notes.append(counted(self.narrowed, "narrowed composition"))
        return f"{count} ({', '.join(notes)})" if notes else count


@dataclass(slots=True)
class Finding:
    """All the results of one port that have one requirement, level, outcome and cause."""

    example: Result
    requirements: list[str]
    blocking: bool
    gated: bool
    rerun: str
    reproduction: str | None
    cases: dict[str, None] = field(default_factory=dict)

    @property
    def status(self) -> str:
        example = self.example
        if example.outcome == "error":
            return "not judged"
        if example.outcome == "known":
            return f"{example.level}, {_counted_as(example)}"
        return example.level if self.gated else f"{example.level}, newer than the pinned suite"

    @property
    def urgency(self) -> tuple[bool, ...]:
        """A key that sorts the worst first."""
        example = self.example
        requirement = REQUIREMENTS.get(example.requirement)
        return (
            not self.blocking,
            example.outcome == "error",
            bool(example.deliberate),
            example.outcome == "known",
            example.level != "MUST",
            example.requirement != DENY_ONLY,
            not (requirement and "safety" in requirement.ground),
            not any(check.includes(example.requirement) for check in ADR_CHECKS),
        )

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
    headline: Headline
    tally: Tally
    requirements: dict[str, Tally]
    adr_checks: dict[str, Tally]
    findings: list[Finding]
    unclaimed: dict[str, list[str]]
    cases: int

    @property
    def slug(self) -> str:
        return slug(self.report.name)

    @property
    def answer(self) -> Answer:
        return self.headline.answer

    @property
    def standing(self) -> Standing:
        return self.ruling.standings[self.report.name]

    @property
    def notices(self) -> list[str]:
        """What a reader should know, though it does not block."""
        titles: dict[str, list[str]] = defaultdict(list)
        for held in self.standing.profiles:
            if held.shortfalls and not held.is_named:
                titles["; ".join(held.shortfalls)].append(PROFILES[held.name].title)
        partial = (f"partial for {', '.join(names)}: {why}" for why, names in titles.items())
        return [*partial, *self.standing.notices]

    @property
    def profiles(self) -> str:
        held = (f"{p.name}{'' if p.is_named else ' (inferred)'}" for p in self.standing.profiles)
        return ", ".join(held) or "none"

    @property
    def levels(self) -> dict[str, str]:
        """Each requirement's level for this port. A few have both, by case."""
        found: dict[str, set[str]] = defaultdict(set)
        for result in self.report.results:
            found[result.requirement].add(result.level)
        return {r.id: " or ".join(sorted(found[r.id])) or r.level for r in REQUIREMENTS.values()}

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
    def answer(self) -> Answer:
        """In a partial run, a port for which no case was selected does not speak for the rest."""
        answers = {port.answer for port in self.ports} - {Answer.NOT_JUDGED}
        return refusal(self.ruling) or worst(answers or [Answer.NOT_JUDGED])

    @property
    def headline(self) -> str:
        """The ports' headline if they share one. Profiles that differ are never lumped together."""
        shared = {port.headline for port in self.ports}
        if len(shared) == 1 and self.ports[0].answer == self.answer:
            return self.ports[0].headline.text
        if not self.ports:
            return self.answer
        return f"{counted(len(self.ports), 'port')}, each by its own profiles: {self.answer}"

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


def _counted_as(result: Result) -> str:
    return "deliberate" if result.outcome == "known" and result.deliberate else result.outcome


def _port_view(port: PortReport, ruling: Ruling) -> PortView:
    tally, by_requirement = Tally(), defaultdict[str, Tally](Tally)
    counts = Counter((result.requirement, _counted_as(result)) for result in port.results)
    for (requirement, outcome), count in counts.items():
        by_requirement[requirement][outcome] = count
        tally[outcome] += count
    if port.hello:
        tally.is_partial = bool(compositions.shortfalls(port.hello))
        for requirement in _BY_POSITION:
            by_requirement[requirement].is_partial = tally.is_partial
            by_requirement[requirement].narrowed = len(compositions.narrowed(port.hello))
    findings: dict[tuple[str, ...], Finding] = {}
    unclaimed: dict[str, dict[str, None]] = defaultdict(dict)
    for result in port.results:
        if result.outcome == "unclaimed":
            unclaimed[result.cause][result.requirement] = None
        elif result.outcome != "pass":
            _file(findings, port, result, ruling)
    return PortView(
        port,
        ruling,
        headline_of(port, ruling),
        tally,
        by_requirement,
        _adr_checks(port, ruling.standings[port.name], by_requirement),
        sorted(findings.values(), key=lambda finding: finding.urgency),
        {cause: list(names) for cause, names in unclaimed.items()},
        len({result.case for result in port.results}),
    )


def _adr_checks(
    port: PortReport, standing: Standing, by_requirement: dict[str, Tally]
) -> dict[str, Tally]:
    tallies = {check.title: Tally() for check in ADR_CHECKS}
    for check in ADR_CHECKS:
        tally = tallies[check.title]
        for requirement, counts in by_requirement.items():
            if check.includes(requirement):
                tally.update(counts)
                tally.narrowed += counts.narrowed
        # The rest of a check's cases do not stand in for the one that defines it.
        keystone = by_requirement.get(_KEYSTONES.get(check.title, ""))
        if keystone and keystone.state == "unclaimed" and tally.state == "pass":
            tallies[check.title] = Tally(keystone)
        tally.is_partial = check.title in standing.partial_checks
    # The mandated fixtures pass only with their state and their decoding.
    for result in port.results:
        is_mandated = result.case in MANDATED and result.case in port.digests
        if is_mandated and result.requirement in _WITH_BYTES:
            tallies["Byte identity"][_counted_as(result)] += 1
    return tallies


def _file(
    findings: dict[tuple[str, ...], Finding], port: PortReport, result: Result, ruling: Ruling
) -> None:
    gated = is_gated(port, result)
    subject = "" if result.outcome == "error" else result.requirement
    level = "" if result.outcome == "error" else result.level
    key = (
        result.outcome,
        subject,
        level,
        result.cause,
        result.reason,
        result.deliberate,
        str(gated),
    )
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
