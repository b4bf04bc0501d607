"""The one error that users see in place of a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class KitError(Exception):
    """Bad input, or a port that cannot be run. The message names the cause."""


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that a name is unknown, with the nearest right one."""
    choices = sorted(known)
    if nearest := get_close_matches(name, choices, n=1, cutoff=0.6):
        return f"unknown {kind} {name!r}; did you mean {nearest[0]!r}?"
    return f"unknown {kind} {name!r}; expected one of {', '.join(choices[:20])}"
