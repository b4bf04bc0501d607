"""An SDK's verdict and its audit, put together as the scoreboard words them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from jevparity.catalogue import PROFILES, ProfileName
from jevparity.gating.profiles import ADR
from jevparity.ports.audit import Audit, Fault
from jevparity.reports.findings import problem_of
from jevparity.reports.harm import harm_of, harm_rank, likelihood_rank
from jevparity.reports.headline import Answer
from jevparity.reports.text import counted

from .verdicts import Failure, Verdict

# A profile says what must be judged. These are what else bears on an SDK of its kind.
_FAMILIES: dict[ProfileName, tuple[str, ...]] = {
    "client": ("error.",),
    "approvals": ("host.", "guardrail."),
    "guard": ("guard.",),
}


def belongs_to(profile: ProfileName, requirement: str) -> bool:
    if profile == ADR:
        return True
    return PROFILES[profile].includes(requirement) or requirement.startswith(_FAMILIES[profile])


@dataclass(frozen=True)
class Entry:
    """The failures of one requirement that one fault explains, or that none does yet."""

    requirement: str
    fault: Fault | None
    failures: list[Failure]

    @property
    def is_deliberate(self) -> bool:
        return bool(self.fault and self.fault.deliberate)

    @property
    def level(self) -> str:
        return "MUST" if any(failure.level == "MUST" for failure in self.failures) else "SHOULD"

    @property
    def harm(self) -> str:
        return harm_of(self.requirement).title

    @property
    def seen(self) -> list[tuple[str, Failure]]:
        """Each failure in words, the worst first."""
        ordered = sorted(self.failures, key=lambda f: (f.level, likelihood_rank(f.example)))
        return [(problem_of(failure.cause, failure.example), failure) for failure in ordered]


@dataclass(frozen=True)
class Score:
    """How an SDK stands against one profile. Each count is of requirements."""

    musts: int
    deliberate_musts: int
    shoulds: int
    is_partial: bool

    @property
    def answer(self) -> Answer:
        if self.musts:
            return Answer.NOT_CONFORMANT
        if self.deliberate_musts:
            return Answer.DELIBERATE
        return Answer.PARTIAL if self.is_partial else Answer.CONFORMANT

    @property
    def words(self) -> str:
        clauses = []
        if self.musts:
            clauses.append(f"fails {counted(self.musts, 'MUST')}")
        if self.deliberate_musts:
            clauses.append(f"departs by design from {counted(self.deliberate_musts, 'MUST')}")
        words = ", ".join(clauses) or "fails no MUST"
        return f"{words}, judged in part" if self.is_partial else words


@dataclass(frozen=True)
class Sdk:
    verdict: Verdict
    audit: Audit

    @cached_property
    def entries(self) -> list[Entry]:
        """In order of harm."""
        faults = {(f.requirement, cause): f for f in self.audit.faults for cause in f.causes}
        alike: dict[tuple[str, Fault | None], list[Failure]] = {}
        for failure in self.verdict.failures:
            fault = faults.get((failure.requirement, failure.cause))
            alike.setdefault((failure.requirement, fault), []).append(failure)
        entries = (Entry(name, fault, failures) for (name, fault), failures in alike.items())
        return sorted(entries, key=lambda e: (harm_rank(e.requirement), e.requirement, e.level))

    def outcome(self, requirement: str) -> str:
        """One of must, should, deliberate, pass and untried."""
        entries = [entry for entry in self.entries if entry.requirement == requirement]
        if levels := {entry.level for entry in entries if not entry.is_deliberate}:
            return "must" if "MUST" in levels else "should"
        if entries:
            return "deliberate"
        return "pass" if requirement in self.verdict.judged else "untried"

    def counts_against(self, profile: ProfileName, requirement: str) -> bool:
        """A requirement that is in none of the SDK's profiles counts in each, so none is lost."""
        homes = [held for held in self.verdict.profiles if belongs_to(held, requirement)]
        return profile in homes or not homes

    def score(self, profile: ProfileName) -> Score:
        entries = [e for e in self.entries if self.counts_against(profile, e.requirement)]
        musts = _requirements(e for e in entries if e.level == "MUST" and not e.is_deliberate)
        chosen = _requirements(e for e in entries if e.level == "MUST") - musts
        shoulds = _requirements(e for e in entries if not e.is_deliberate) - musts
        return Score(len(musts), len(chosen), len(shoulds), profile in self.verdict.shortfalls)


def _requirements(entries: Iterable[Entry]) -> set[str]:
    return {entry.requirement for entry in entries}
