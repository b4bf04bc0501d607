"""Finds agents whose remits overlap, before a router has to choose between them."""

from dataclasses import dataclass
from itertools import combinations

from jevjudge.classifier import Classifier
from jevjudge.effects import overridable, run_blocking
from jevjudge.errors import ConfigurationError
from jevjudge.items import Items, roster
from jevjudge.questions import Noul

MAX_TEAM = 100
"""Each pair is a question, so this many agents make 4,950."""


@dataclass(frozen=True, slots=True)
class Overlap:
    """Two agents that could be sent the same task."""

    first: str
    second: str
    probability: float


def lint_team(classifier: Classifier, agents: Items, *, threshold: float = 0.5) -> list[Overlap]:
    """The pairs at least `threshold` likely to overlap, most likely first."""
    return run_blocking(alint_team(classifier, agents, threshold=threshold))


async def alint_team(
    classifier: Classifier, agents: Items, *, threshold: float = 0.5
) -> list[Overlap]:
    """The async twin of `lint_team`."""
    if not 0 <= threshold <= 1:
        raise ConfigurationError("the threshold of lint_team is a probability, from 0 to 1")
    remits = roster(agents)
    if len(remits) > MAX_TEAM:
        raise ConfigurationError(f"lint_team takes {MAX_TEAM} agents at most: lint each sub-team")
    pairs = {f"pair-{number}": pair for number, pair in enumerate(combinations(remits, 2))}
    if not pairs:
        return []
    questions = {
        key: Noul(f"Could one task fall to both?\n{a}: {remits[a]}\n{b}: {remits[b]}")
        for key, (a, b) in pairs.items()
    }
    state = "Two agents of one team, with their remits."
    decision = await overridable(classifier.aevaluate(state, questions))
    found = [Overlap(*pair, decision.noul(key).noul) for key, pair in pairs.items()]
    likely = [overlap for overlap in found if overlap.probability >= threshold]
    return sorted(likely, key=lambda overlap: -overlap.probability)
