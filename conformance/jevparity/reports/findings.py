"""A port's failures, grouped by cause and put in order of harm."""

import hashlib
import shlex
from collections import defaultdict
from dataclasses import dataclass

from jevparity.catalogue import REQUIREMENTS
from jevparity.gating.coverage import is_gated
from jevparity.gating.policy import Policy, blocks
from jevparity.reports.harm import HARMS, circumstance_of, harm_of, harm_rank, likelihood_rank
from jevparity.reports.text import slug
from jevparity.results import PortReport, Result
from jevparity.wire.diagnosis import ByteDiff

UNJUDGED = "Could not be judged"
DELIBERATE = "Deliberate departures"
SECTIONS = [*(harm.title for harm in HARMS), UNJUDGED, DELIBERATE]
"""The headings that findings stand under, in order."""
_RERUNS = "jevparity-rerun"


@dataclass(frozen=True, slots=True)
class Finding:
    """All the results of one port that have one requirement, level, outcome and cause."""

    anchor: str
    """Its address in a page. The same failure has the same one in every run."""
    example: Result
    cases: list[str]
    """From the likeliest down. The first is the example's."""
    requirements: list[str]
    """There are several only where one error kept them all from being judged."""
    blocking: bool
    gated: bool
    rerun: str
    reproduction: str | None

    @property
    def status(self) -> str:
        example = self.example
        if example.outcome == "error":
            return "not judged"
        if example.outcome == "known":
            return f"{example.level}, {self.state}"
        return example.level if self.gated else f"{example.level}, newer than the pinned suite"

    @property
    def state(self) -> str:
        return counted_as(self.example)

    @property
    def section(self) -> str:
        if self.state == "error":
            return UNJUDGED
        return DELIBERATE if self.state == "deliberate" else harm_of(self.example.requirement).title

    @property
    def urgency(self) -> tuple[int, ...]:
        """A key that sorts the worst first."""
        example = self.example
        return (
            SECTIONS.index(self.section),
            not self.blocking,
            example.outcome == "known",
            example.level != "MUST",
            *harm_rank(example.requirement),
            likelihood_rank(example.case),
        )

    @property
    def title(self) -> str:
        others = len(self.requirements) - 1
        return self.requirements[0] + (f" and {others} more" if others else "")

    @property
    def problem(self) -> str:
        example = self.example
        if example.outcome == "error":
            return f"could not be judged: {example.cause}"
        return problem_of(example.cause, example.case)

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


def findings_of(port: PortReport, policy: Policy) -> list[Finding]:
    alike: dict[str, list[Result]] = defaultdict(list)
    for result in port.results:
        if result.outcome not in ("pass", "unclaimed"):
            alike[_identity(port, result)].append(result)
    findings = (_finding(port, policy, identity, results) for identity, results in alike.items())
    return sorted(findings, key=lambda finding: finding.urgency)


def likeliest_first(result: Result) -> tuple[bool, int]:
    """A key to sort by. A case about the requirement comes before one that came across it."""
    return result.incidental, likelihood_rank(result.case)


def counted_as(result: Result) -> str:
    """Its outcome, with deliberate failures apart from other known ones."""
    return "deliberate" if result.outcome == "known" and result.deliberate else result.outcome


def problem_of(cause: str, case: str) -> str:
    """The cause word for word, since known failures match on it, after when it is met."""
    circumstance = circumstance_of(case)
    return f"{circumstance}, {cause}" if circumstance else cause


def evidence_of(result: Result) -> str:
    """What was sent and seen, as plain text."""
    parts = [_byte_diff(result.diff) if result.diff else "", exchange_of(result)]
    return "\n".join(filter(None, parts))


def exchange_of(result: Result) -> str:
    """The evidence without its byte diff, which a page shows in its own way."""
    parts = []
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


def _identity(port: PortReport, result: Result) -> str:
    subject = "" if result.outcome == "error" else f"{result.requirement} {result.level}"
    listing = (result.reason, result.deliberate, is_gated(port, result))
    return ascii((result.outcome, subject, result.cause, *listing))


def _finding(port: PortReport, policy: Policy, identity: str, results: list[Result]) -> Finding:
    results = sorted(results, key=likeliest_first)
    example = results[0]
    is_error, gated = example.outcome == "error", is_gated(port, example)
    subject = "error" if is_error else slug(example.requirement)
    anchor = f"{slug(port.name)}-{subject}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"
    profiles = [word for name in port.profiles for word in ("--profile", name)]
    arguments = [*port.rerun, *profiles, "-k", example.case, "--out", f"{_RERUNS}/{anchor}"]
    return Finding(
        anchor=anchor,
        example=example,
        cases=list(dict.fromkeys(result.case for result in results)),
        requirements=list(dict.fromkeys(result.requirement for result in results)),
        blocking=gated if is_error else blocks(port, example, policy),
        gated=gated,
        rerun=shlex.join(["jevparity", "run", *arguments]),
        reproduction=None if is_error else port.reproductions.get(example.requirement),
    )
