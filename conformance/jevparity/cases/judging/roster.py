"""Skills and agents for the seams. A port words its own questions, so the mock goes by mentions."""

from collections.abc import Collection

from jevparity.cases.framework.scenario import Scenario
from jevparity.mock.answers import valued, weighted
from jevparity.mock.messages import Handler
from jevparity.protocol.messages import Item, ItemKind
from jevparity.wire.json_data import Json, JsonObject, members, mentions

REMITS = {
    name: f"Handles {name[-4:]}."
    for name in ("zebra-mail", "otter-maps", "heron-post", "lemur-sums")
}
BEST = "heron-post"
TWIN = "zebra-mail"


def roster(kind: ItemKind) -> tuple[Item, ...]:
    return tuple(Item(kind, name, remit) for name, remit in REMITS.items())


def favouring(scenario: Scenario, favourites: Collection[str]) -> Handler:
    """Says yes to a question that mentions every favourite, and splits a choice among them."""

    def answer(key: str, question: JsonObject, state: Json) -> JsonObject:
        if question["type"] == "choice":
            # "Who is most like X?" is answered with X itself, unless X is one of a favoured pair.
            subject = _mentioned([question["instructions"], state])
            leaders = (
                subject if len(subject) == 1 and subject.isdisjoint(favourites) else favourites
            )
            return weighted(
                question, [200 if n in leaders else 1 for n in members(question["criteria"])]
            )
        subject = _mentioned([key, question]) or _mentioned(state)
        if not favourites or not subject.issuperset(favourites):
            return valued(question, 0.02)
        return valued(question, 0.97 if question["type"] == "noul" else 9)

    return scenario.answering(answer)


def _mentioned(value: Json) -> set[str]:
    return {
        name
        for name, remit in REMITS.items()
        if mentions(value, name) or mentions(value, remit.rstrip("."))
    }
