"""Parsed JSON, and how to read it when a port may have sent any shape at all."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

Json: TypeAlias = "Mapping[str, Json] | Sequence[Json] | str | int | float | bool | None"
JsonObject: TypeAlias = Mapping[str, Json]


def members(value: object) -> JsonObject:
    """The members of an object. Anything else has none."""
    return value if isinstance(value, dict) else {}


def items(value: object) -> Sequence[Json]:
    """The items of an array. Anything else has none."""
    return value if isinstance(value, list) else []


def member(value: object, *path: str) -> Json:
    """What lies at a path of keys, or None if the path leads nowhere."""
    *parents, last = path
    for key in parents:
        value = members(value).get(key)
    return members(value).get(last)
