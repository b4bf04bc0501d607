"""A port's results, counted for each requirement and for each of the ADR's four checks."""

from collections import Counter, defaultdict

from jevparity.cases.suite import MANDATED
from jevparity.catalogue import ADR_CHECKS
from jevparity.gating import compositions
from jevparity.gating.coverage import DENY_ONLY
from jevparity.gating.policy import Standing
from jevparity.reports.findings import Finding, counted_as
from jevparity.reports.text import counted
from jevparity.results import PortReport

_WITH_BYTES = ("state.values", "decode.values")
_KEYSTONES = {"Static verdicts": "static.verdicts", "Byte identity": "canonical.bytes"}
_BY_POSITION = (DENY_ONLY, "guard.first-deny")


class Tally(Counter[str]):
    """How many results had each outcome. Deliberate failures are counted apart from `known`."""

    is_partial = False
    """Whether some of what these results stand for was left untried."""
    narrowed = 0
    """How many of the compositions behind them have less than the whole table."""
    findings: tuple[Finding, ...] = ()

    @property
    def state(self) -> str:
        """What a reader most needs to know of."""
        ranked = ("fail", "error", "known", "deliberate", "pass", "unclaimed")
        state = next((outcome for outcome in ranked if self[outcome]), "not run")
        return "partial" if state == "pass" and self.is_partial else state

    @property
    def finding(self) -> Finding | None:
        """The worst of the findings that give it its state."""
        behind = (finding for finding in self.findings if finding.state == self.state)
        return min(behind, key=lambda finding: finding.urgency, default=None)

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


def whole_tally(port: PortReport) -> Tally:
    tally = Tally(map(counted_as, port.results))
    tally.is_partial = bool(port.hello and compositions.shortfalls(port.hello))
    return tally


def requirement_tallies(port: PortReport, findings: list[Finding]) -> dict[str, Tally]:
    """A requirement with no result has an empty tally."""
    tallies = defaultdict[str, Tally](Tally)
    counts = Counter((result.requirement, counted_as(result)) for result in port.results)
    for (requirement, outcome), count in counts.items():
        tallies[requirement][outcome] = count
    behind: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        for requirement in finding.requirements:
            behind[requirement].append(finding)
    for requirement, its_findings in behind.items():
        tallies[requirement].findings = tuple(its_findings)
    if port.hello:
        for requirement in _BY_POSITION:
            tallies[requirement].is_partial = bool(compositions.shortfalls(port.hello))
            tallies[requirement].narrowed = len(compositions.narrowed(port.hello))
    return tallies


def adr_check_tallies(
    port: PortReport, standing: Standing, by_requirement: dict[str, Tally]
) -> dict[str, Tally]:
    tallies = {check.title: Tally() for check in ADR_CHECKS}
    for check in ADR_CHECKS:
        tally = tallies[check.title]
        for requirement, counts in by_requirement.items():
            if check.includes(requirement):
                tally.update(counts)
                tally.narrowed += counts.narrowed
                tally.findings += counts.findings
        # The rest of a check's cases do not stand in for the one that defines it.
        keystone = by_requirement.get(_KEYSTONES.get(check.title, ""))
        if keystone and keystone.state == "unclaimed" and tally.state == "pass":
            tallies[check.title] = Tally(keystone)
        tally.is_partial = check.title in standing.partial_checks
    # The mandated fixtures pass only with their state and their decoding.
    byte_identity = tallies["Byte identity"]
    for result in port.results:
        is_mandated = result.case in MANDATED and result.case in port.digests
        if is_mandated and result.requirement in _WITH_BYTES:
            byte_identity[counted_as(result)] += 1
            findings = by_requirement[result.requirement].findings
            byte_identity.findings += tuple(f for f in findings if result.case in f.cases)
    return tallies
