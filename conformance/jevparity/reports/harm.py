"""How bad a failure is, and how likely a user is to meet it. The data is in harms.toml."""

from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import msgspec

from jevparity.catalogue import matches
from jevparity.files import read_toml


class Harm(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    requirements: tuple[str, ...]


_DATA = read_toml(Path(__file__).with_name("harms.toml"))
HARMS = msgspec.convert(_DATA["harms"], list[Harm])
LIKELY = msgspec.convert(_DATA["likely"], dict[str, str])
_PATTERNS = [pattern for harm in HARMS for pattern in harm.requirements]


@cache
def harm_of(requirement_id: str) -> Harm:
    """A requirement from a newer kit's report has the least."""
    return next((harm for harm in HARMS if matches(requirement_id, harm.requirements)), HARMS[-1])


@cache
def harm_rank(requirement_id: str) -> int:
    """Lower for a requirement whose breach is worse, within one harm too."""
    return _first_match(requirement_id, _PATTERNS)


def likelihood_rank(case: str) -> int:
    """Lower for a case that users meet sooner."""
    return _first_match(case, list(LIKELY))


def circumstance_of(case: str) -> str:
    """A likely case in plain words, to open a sentence. Other cases have none."""
    return next((words for pattern, words in LIKELY.items() if fnmatchcase(case, pattern)), "")


def _first_match(name: str, patterns: list[str]) -> int:
    places = (place for place, pattern in enumerate(patterns) if fnmatchcase(name, pattern))
    return next(places, len(patterns))
