"""Parsed JSON, and how to read it when a port may have sent any shape at all."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

Json: TypeAlias = "Mapping[str, Json] | Sequence[Json] | str | int | float | bool | None"
JsonObject: TypeAlias = Mapping[str, Json]


def members(value: object) -> JsonObject:
    """The members of an object. Anything else has none."""
    return value if isinstance(value, dict) else {}


def items(value: object) -> Sequence[Json]:
    """The items of an array. Anything else has none."""
    return value if isinstance(value, list) else []


def member(value: object, key: str, *path: str) -> Json:
    """What lies at a path of keys, or None if the path leads nowhere."""
    found: Json = value.get(key) if isinstance(value, dict) else None
    for deeper in path:
        found = found.get(deeper) if isinstance(found, dict) else None
    return found


def number(value: object) -> float | None:
    """A JSON number. A boolean is none, though Python counts it as one."""
    return value if isinstance(value, (int, float)) and not isinstance(value, bool) else None


def leaves(value: object) -> Iterator[object]:
    """Every value inside, at any depth, that is neither an object nor an array."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            pending += item.values()
        elif isinstance(item, list):
            pending += item
        else:
            yield item


def mentions(value: object, text: str) -> bool:
    """Whether any string inside holds the text."""
    return any(isinstance(leaf, str) and text in leaf for leaf in leaves(value))
