"""A tool call's arguments. Each reader gets a copy, so none can change what another ruled on."""

import json
import math
from typing import Any, TypeAlias, TypeVar, cast

from jevjudge.errors import AgentError

MAX_DEPTH = 60
"""A request to the classifier may nest 64 levels, and the arguments sit a few levels down."""

Arguments: TypeAlias = dict[str, Any]
_Value = TypeVar("_Value")


def parse_arguments(text: object) -> Arguments | None:
    """What the model wrote, or None if that is not one whole JSON object within the limit."""
    if not isinstance(text, str):
        return None
    try:
        # Some servers send "" for a tool that takes nothing.
        arguments = json.loads(text or "{}", parse_float=_finite, parse_constant=_finite)
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) and not too_deep(arguments) else None


def _finite(token: str) -> float:
    if not math.isfinite(number := float(token)):
        raise ValueError(f"{token} is not a finite number")
    return number


def too_deep(value: object, levels: int = MAX_DEPTH) -> bool:
    """Whether dicts and lists nest more than `levels` deep."""
    if not isinstance(value, dict | list | tuple):
        return False
    members = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(too_deep(member, levels - 1) for member in members)


def copied(value: _Value) -> _Value:
    """New dicts and lists. Other objects, such as a connection that a hook put in, are shared."""
    if isinstance(value, dict):
        return cast("_Value", {key: copied(member) for key, member in value.items()})
    if isinstance(value, list):
        return cast("_Value", [copied(member) for member in value])
    return value


def same(first: object, second: object) -> bool:
    """Equal in type too: to `==`, 1 is the same as True."""
    return repr(first) == repr(second)


def as_json(arguments: Arguments) -> str:
    """The arguments on one line of ASCII, in which no character can hide or pose as another."""
    try:
        return json.dumps(arguments, default=repr)
    except TypeError as error:
        raise AgentError(f"a hook's arguments cannot be shown to a human: {error}") from None
