"""Which ports emitted the same bytes, for each canonical case."""

from collections import defaultdict
from dataclasses import dataclass, field

from jevparity.cases.suite import MANDATED
from jevparity.reports.findings import Finding
from jevparity.reports.view import PortView, View


@dataclass(slots=True)
class Emission:
    """One set of bytes for one case, and the ports that sent it."""

    case: str
    digest: str
    ports: list[PortView] = field(default_factory=list)
    finding: Finding | None = None
    """Why these are not the canonical bytes."""
    is_disputed: bool = False
    """Whether another port sent other bytes."""

    @property
    def languages(self) -> list[str]:
        return sorted({port.language for port in self.ports})

    @property
    def result(self) -> str:
        if self.is_disputed:
            return "DISAGREES: not canonical" if self.finding else "canonical, and others differ"
        if self.finding:
            return "NOT CANONICAL"
        return "all agree" if len(self.ports) > 1 else "canonical"


@dataclass(frozen=True, slots=True)
class Agreement:
    mandated: list[Emission]
    others: list[Emission]
    """Those of disputed cases come first."""
    cases: int
    disputed_cases: int
    compared: list[PortView]
    left_out: dict[str, list[PortView]]
    """By reason, the ports that were not compared in every case."""


def agreement_of(view: View) -> Agreement:
    by_case: dict[str, dict[str, Emission]] = defaultdict(dict)
    for port in view.ports:
        faults = _byte_findings(port)
        for case, digest in port.report.digests.items():
            emission = by_case[case].setdefault(digest, Emission(case, digest))
            emission.ports.append(port)
            emission.finding = emission.finding or faults.get(case)
    emissions = [emission for by_digest in by_case.values() for emission in by_digest.values()]
    for emission in emissions:
        emission.is_disputed = len(by_case[emission.case]) > 1
    left_out: dict[str, list[PortView]] = defaultdict(list)
    for port in view.ports:
        if reason := _why_left_out(port, len(by_case)):
            left_out[reason].append(port)
    others = (emission for emission in emissions if emission.case not in MANDATED)
    return Agreement(
        mandated=[emission for case in MANDATED for emission in by_case.get(case, {}).values()],
        others=sorted(others, key=lambda emission: not emission.is_disputed),
        cases=len(by_case),
        disputed_cases=len({emission.case for emission in emissions if emission.is_disputed}),
        compared=[port for port in view.ports if port.report.digests],
        left_out=left_out,
    )


def _byte_findings(port: PortView) -> dict[str, Finding]:
    """For each case in which the port's bytes were wrong, the worst finding that says so."""
    return {
        case: finding
        for finding in reversed(port.findings)
        if finding.state != "error" and finding.title.startswith("canonical.")
        for case in finding.cases
    }


def _why_left_out(port: PortView, cases: int) -> str | None:
    hello, captured = port.report.hello, len(port.report.digests)
    if hello is None:
        return "Not compared, since the adapter did not start"
    if "canonical" not in hello.features:
        return "Not compared, since byte identity is not claimed"
    if not captured:
        return "Not compared, since no bytes were captured"
    return f"Compared in only {captured} of the {cases} cases" if captured < cases else None
