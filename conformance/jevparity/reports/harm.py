"""How bad a failure is, and how likely a user is to meet it. The data is in harms.toml."""

from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import msgspec

from jevparity.catalogue import REQUIREMENTS, matches
from jevparity.files import read_toml


class Harm(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    topics: tuple[str, ...]
    requirements: tuple[str, ...]


_DATA = read_toml(Path(__file__).with_name("harms.toml"))
HARMS = msgspec.convert(_DATA["harms"], list[Harm])
LIKELY = msgspec.convert(_DATA["likely"], dict[str, str])


@cache
def harm_of(requirement_id: str) -> Harm:
    """A requirement from a newer kit's report has the least."""
    topic = REQUIREMENTS[requirement_id].topic if requirement_id in REQUIREMENTS else None
    by_pattern = [harm for harm in HARMS if matches(requirement_id, harm.requirements)]
    by_topic = [harm for harm in HARMS if topic in harm.topics]
    return (by_pattern or by_topic or HARMS[-1:])[0]


@cache
def harm_rank(requirement_id: str) -> tuple[int, int]:
    """Lower for a requirement whose breach is worse, within one harm too."""
    harm = harm_of(requirement_id)
    return HARMS.index(harm), _first_match(requirement_id, harm.requirements)


def likelihood_rank(case: str) -> int:
    """Lower for a case that users meet sooner."""
    return _first_match(case, LIKELY)


def circumstance_of(case: str) -> str:
    """A likely case in plain words, to open a sentence. Other cases have none."""
    return next((words for pattern, words in LIKELY.items() if fnmatchcase(case, pattern)), "")


def _first_match(name: str, patterns: Collection[str]) -> int:
    places = (place for place, pattern in enumerate(patterns) if fnmatchcase(name, pattern))
    return next(places, len(patterns))
