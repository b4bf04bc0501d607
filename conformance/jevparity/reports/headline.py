"""The verdict in a few words: an answer for each profile, such as "client: conformant"."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from jevparity.catalogue import PROFILES
from jevparity.gating.policy import BLOCKED, Ruling, blocks
from jevparity.gating.profiles import ADR, HeldProfile
from jevparity.results import PortReport


class Answer(StrEnum):
    """From the worst to the best."""

    NOT_CONFORMANT = "not conformant"
    NOT_JUDGED = "not judged"
    PARTIAL_RUN = "no blocking failure in a partial run"
    PARTIAL_AND_KNOWN = "partial, with known failures"
    PARTIAL = "partial"
    KNOWN = "passes with known failures"
    DELIBERATE = "passes with deliberate departures"
    AS_CLAIMED = "passes what it claims"
    CONFORMANT = "conformant"


MAY_SHIP = {
    Answer.NOT_CONFORMANT: "No",
    Answer.NOT_JUDGED: "Not known",
    Answer.PARTIAL_RUN: "Not known",
    Answer.PARTIAL_AND_KNOWN: "Yes, on what was judged, with known failures",
    Answer.PARTIAL: "Yes, on what was judged",
    Answer.KNOWN: "Yes, with known failures",
    Answer.DELIBERATE: "Yes, with deliberate departures",
    Answer.AS_CLAIMED: "Yes, on what it claims",
    Answer.CONFORMANT: "Yes",
}
"""Each answer as a reply to "may it ship?"."""


def worst(answers: Iterable[Answer]) -> Answer:
    return min(answers, key=list(Answer).index)


def refusal(ruling: Ruling) -> Answer | None:
    """The answer of a ruling that has objections."""
    if not ruling.status:
        return None
    return Answer.NOT_CONFORMANT if ruling.status == BLOCKED else Answer.NOT_JUDGED


@dataclass(frozen=True, slots=True)
class Headline:
    text: str
    answer: Answer
    """The worst of those in the text."""


def headline_of(port: PortReport, ruling: Ruling) -> Headline:
    """`ruling` is about this port alone."""
    profiles = ruling.standings[port.name].profiles
    if not profiles:
        answer = _answer(port, ruling, None)
        return Headline(f"no profile: {answer}" if port.hello else str(answer), answer)
    named = _worth_naming(port, ruling, profiles)
    answers = {held.name: _answer(port, ruling, held) for held in named}
    # The ADR has a clause to itself, and the rest share one for each answer.
    clauses = [f"{PROFILES[ADR].title}: {answers[ADR]}"] if ADR in answers else []
    for answer in Answer:
        if names := [name for name in answers if name != ADR and answers[name] == answer]:
            clauses.append(f"{', '.join(PROFILES[name].title for name in names)}: {answer}")
    return Headline("; ".join(clauses), worst(answers.values()))


def _worth_naming(
    port: PortReport, ruling: Ruling, profiles: list[HeldProfile]
) -> list[HeldProfile]:
    # The ADR speaks for the rest, unless it is merely partial while they may be whole.
    first = profiles[0]
    if first.name == ADR and (ruling.status or port.partial or not first.shortfalls):
        return [first]
    failed = {r.requirement for r in port.results if blocks(port, r, ruling.policy)}
    at_fault = [
        held
        for held in profiles
        if (held.is_named and held.shortfalls) or any(map(PROFILES[held.name].includes, failed))
    ]
    return at_fault or profiles


def _answer(port: PortReport, ruling: Ruling, held: HeldProfile | None) -> Answer:
    if refused := refusal(ruling):
        return refused
    if port.partial:
        return Answer.PARTIAL_RUN if port.judged_any else Answer.NOT_JUDGED
    known = [result for result in port.results if result.outcome == "known"]
    if held and held.shortfalls:
        return Answer.PARTIAL_AND_KNOWN if known else Answer.PARTIAL
    if known:
        return Answer.DELIBERATE if all(result.deliberate for result in known) else Answer.KNOWN
    return Answer.CONFORMANT if held else Answer.AS_CLAIMED
