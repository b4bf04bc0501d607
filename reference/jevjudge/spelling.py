"""Catches a name that was meant to match another. Left alone, it would switch a judge off."""

from collections.abc import Collection
from difflib import get_close_matches

from jevjudge.errors import ConfigurationError


def check_names(subject: str, names: Collection[str], offered: Collection[str]) -> None:
    """Raise if `names` has none of those offered, or misspells one.

    Other extra names are fine: one judge may serve several agents, or offer "none of these".
    """
    check_spelling(subject, names, offered)
    if offered and not any(name in offered for name in names):
        raise ConfigurationError(f"{subject} names {sorted(names)}, but none of {sorted(offered)}")


def check_spelling(
    subject: str, names: Collection[str], offered: Collection[str], likeness: float = 0.8
) -> None:
    """Raise if a name resembles one that it leaves out. At `likeness` 1, only case may differ."""
    unnamed = {name.casefold(): name for name in offered if name not in names}
    for name in sorted({*names} - {*offered}):
        if close := get_close_matches(name.strip().casefold(), unnamed, 1, likeness):
            raise ConfigurationError(f"{subject} names {name!r}: is {unnamed[close[0]]!r} meant?")
