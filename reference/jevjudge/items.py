"""Questions made from things that have a name and a description: tools, skills and agents."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from jevjudge.errors import ConfigurationError
from jevjudge.questions import Choice, Content, Noul, Question

Roster: TypeAlias = dict[str, Any]
"""Each item's name, with its description."""

Items: TypeAlias = Iterable[Any]
"""Objects or dicts with `name` and `description` (or `does`); or a mapping of one to the other."""


@dataclass(frozen=True, slots=True)
class OverItems:
    """In a judge's `ask`: one Choice among the items that the judge is given when it rules."""

    instructions: Content


@dataclass(frozen=True, slots=True)
class EachItem:
    """In a judge's `ask`: one Noul for each item, keyed by its name. Several can be true."""

    instructions: str


Ask: TypeAlias = Mapping[str, Question | OverItems | EachItem]


def roster(items: Items) -> Roster:
    """Names and descriptions, in the order given. Two items with one name are an error."""
    if isinstance(items, Mapping):
        return dict(items)
    described: Roster = {}
    for item in items:
        name = _member(item, "name")
        if not isinstance(name, str):
            raise ConfigurationError(f"an item of type {type(item).__name__} has no name")
        if name in described:
            raise ConfigurationError(f"two items are named {name!r}")
        description = _member(item, "description")
        described[name] = _member(item, "does") if description is None else description
    return described


def choice_over(items: Items, instructions: Content = "Which one fits best?") -> Choice:
    """A Choice whose options are the items' names and descriptions."""
    return Choice(instructions, roster(items))


def questions_for(ask: Ask, items: Roster) -> dict[str, Question]:
    """A judge's questions, with the items filled in."""
    questions: dict[str, Question] = {}
    for key, entry in ask.items():
        made: Mapping[str, Question]
        if isinstance(entry, OverItems):
            made = {key: choice_over(items, entry.instructions)}
        elif isinstance(entry, EachItem):
            made = {
                name: Noul(f"{entry.instructions}\n{name}: {description or ''}")
                for name, description in items.items()
            }
        else:
            made = {key: entry}
        if shared := questions.keys() & made.keys():
            raise ConfigurationError(f"two questions have the key {min(shared)!r}")
        questions.update(made)
    return questions


def _member(item: Any, name: str) -> Any:
    return item.get(name) if isinstance(item, Mapping) else getattr(item, name, None)
