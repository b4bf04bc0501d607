"""A report arranged for reading: tallies, findings and the headline. Every format shares it."""

from collections import defaultdict
from dataclasses import dataclass

from jevparity.catalogue import CAPABILITIES, GROUPS, PROFILES, REQUIREMENTS
from jevparity.gating.policy import Ruling, Standing
from jevparity.gating.profiles import ADR
from jevparity.reports.findings import SECTIONS, Finding, findings_of
from jevparity.reports.headline import MAY_SHIP, Answer, Headline, headline_of, refusal, worst
from jevparity.reports.tallies import Tally, adr_check_tallies, requirement_tallies, whole_tally
from jevparity.reports.text import counted, sentence, slug
from jevparity.results import PortReport, Report

_LANGUAGE_OF_RUNTIME = {"Node.js": "JavaScript", "CPython": "Python", "rustc": "Rust"}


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
    judged: set[str]
    """The requirements that a case set out to judge, and did."""
    suite: int

    @property
    def slug(self) -> str:
        return slug(self.report.name)

    @property
    def answer(self) -> Answer:
        return self.headline.answer

    @property
    def may_ship(self) -> str:
        return MAY_SHIP[self.answer]

    @property
    def worst_finding(self) -> Finding | None:
        """What most stands in the way of a release. None if that is no finding but an objection."""
        blocking = (finding for finding in self.findings if finding.blocking)
        return next(blocking if self.ruling.objections else iter(self.findings), None)

    @property
    def worst_problem(self) -> str:
        if finding := self.worst_finding:
            return sentence(finding.problem)
        if self.ruling.objections:
            worst_objection = min(self.ruling.objections, key=lambda objection: objection.status)
            return f"The release is held: {worst_objection.text}."
        return "None in the cases that ran." if self.report.partial else "None found."

    @property
    def in_suite(self) -> list[str]:
        """The requirements that the report's suite had."""
        return [r.id for r in REQUIREMENTS.values() if r.since <= self.suite]

    @property
    def untried(self) -> list[str]:
        return [name for name in self.in_suite if name not in self.judged]

    @property
    def extent(self) -> str:
        """How much was judged."""
        total, untried = len(self.in_suite), len(self.untried)
        if not untried:
            return f"All {total} requirements"
        return f"{total - untried} of {total} requirements; {untried} not tried"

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
    def is_held_to_adr(self) -> bool:
        return any(held.name == ADR for held in self.standing.profiles)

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
        features = self.report.hello.features if self.report.hello else frozenset()
        group_of = {
            member: group
            for group, members in GROUPS.items()
            if features.issuperset(members)
            for member in members
        }
        names = (group_of.get(name, name) for name in CAPABILITIES if name in features)
        return list(dict.fromkeys(names))

    @property
    def language(self) -> str:
        hello = self.report.hello
        runtime = hello.runtime.partition(" ")[0] if hello else "unknown"
        return _LANGUAGE_OF_RUNTIME.get(runtime, runtime)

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

    @property
    def outcome(self) -> str:
        """The whole run in a sentence. Only a whole run can say that nothing blocks."""
        if not all(port.report.is_whole for port in self.ports):
            return "Only some cases ran, so this report cannot clear a release."
        if not self.ruling.status:
            return "Nothing blocks a release."
        cleared = sum(not port.ruling.status for port in self.ports)
        if cleared:
            return f"{cleared} of {len(self.ports)} SDKs may ship."
        return "This report does not clear a release."

    @property
    def worst_first(self) -> list[PortView]:
        return sorted(self.ports, key=lambda port: list(Answer).index(port.answer))

    def findings_by_section(self) -> dict[str, list[tuple[PortView, Finding]]]:
        """Every port's findings together, the worst first."""
        sections: dict[str, list[tuple[PortView, Finding]]] = {title: [] for title in SECTIONS}
        pairs = ((port, finding) for port in self.ports for finding in port.findings)
        for port, finding in sorted(pairs, key=lambda pair: pair[1].urgency):
            sections[finding.section].append((port, finding))
        return {title: found for title, found in sections.items() if found}


def view_of(report: Report, ruling: Ruling) -> View:
    rulings = ruling.by_port()
    ports = [_port_view(port, rulings[port.name], report.suite) for port in report.ports]
    return View(report, ruling, ports)


def _port_view(port: PortReport, ruling: Ruling, suite: int) -> PortView:
    findings = findings_of(port, ruling.policy)
    by_requirement = requirement_tallies(port, findings)
    unclaimed: dict[str, dict[str, None]] = defaultdict(dict)
    judged = set()
    for result in port.results:
        if result.outcome == "unclaimed":
            unclaimed[result.cause][result.requirement] = None
        elif result.outcome != "error" and not result.incidental:
            judged.add(result.requirement)
    return PortView(
        report=port,
        ruling=ruling,
        headline=headline_of(port, ruling),
        tally=whole_tally(port),
        requirements=by_requirement,
        adr_checks=adr_check_tallies(port, ruling.standings[port.name], by_requirement),
        findings=findings,
        unclaimed={cause: list(names) for cause, names in unclaimed.items()},
        cases=len({result.case for result in port.results}),
        judged=judged,
        suite=suite,
    )
