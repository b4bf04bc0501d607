"""A family of cases in one line, such as `retry/status/{501,505..599}`.

A family lists its members, and has no wildcard. So it never grows to cover a new case.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby, product

from jevparity.errors import KitError

MOST_MEMBERS = 200_000
_FEWEST_TO_FOLD = 4
_BRACES = re.compile(r"\{([^{}]*)\}")
_RANGE = re.compile(r"(\d{1,9})\.\.(\d{1,9})")
_PLAIN_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")
_UNFOLDABLE = re.compile(r"[{},]|\.\.|\s")

_Family = tuple[tuple[str, ...], ...]
"""For each part of a name between slashes, the texts that it can have."""


def members(family: str) -> list[str]:
    """The names that a family stands for. A plain name stands for itself."""
    # Splitting leaves plain text at the even places, and what was in braces at the odd ones.
    choices: list[list[Sequence[str | int]]] = [
        [_alternatives(word.strip()) for word in piece.split(",")] if at % 2 else [[piece]]
        for at, piece in enumerate(_BRACES.split(family))
    ]
    if not 0 < math.prod(sum(map(len, choice)) for choice in choices) <= MOST_MEMBERS:
        raise KitError(f"the family {family!r:.200} must have from 1 to {MOST_MEMBERS:,} cases")
    texts = ([str(one) for several in choice for one in several] for choice in choices)
    return ["".join(parts) for parts in product(*texts)]


def _alternatives(word: str) -> Sequence[str | int]:
    ends = _RANGE.fullmatch(word)
    return range(int(ends[1]), int(ends[2]) + 1) if ends else [word]


def folded(names: Sequence[str]) -> list[str]:
    """A few families whose members are exactly these names."""
    if len(names) < _FEWEST_TO_FOLD:
        return list(names)
    as_they_are = [name for name in names if _UNFOLDABLE.search(name)]
    families: list[_Family] = [
        tuple((part,) for part in name.split("/")) for name in names if not _UNFOLDABLE.search(name)
    ]
    for place in reversed(range(max(map(len, families), default=0))):
        families = _joined_at(place, families)
    return ["/".join(map(_written, family)) for family in families] + as_they_are


def _joined_at(place: int, families: list[_Family]) -> list[_Family]:
    """Make one of those that differ only in this part."""
    alike: dict[tuple[_Family, _Family], list[str]] = defaultdict(list)
    for family in families:
        if place < len(family):
            alike[family[:place], family[place + 1 :]] += family[place]
    joined = [(*before, tuple(texts), *after) for (before, after), texts in alike.items()]
    return joined + [family for family in families if place >= len(family)]


def _written(texts: tuple[str, ...]) -> str:
    if len(texts) == 1:
        return texts[0]
    numbers = sorted(int(text) for text in texts if _PLAIN_NUMBER.fullmatch(text))
    words = [text for text in texts if not _PLAIN_NUMBER.fullmatch(text)]
    return "{" + ",".join([*_ranges(numbers), *words]) + "}"


def _ranges(numbers: list[int]) -> Iterable[str]:
    # Along a run of consecutive numbers, each is the same distance from its index.
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in pairs]
        yield f"{run[0]}..{run[-1]}" if len(run) > 2 else ",".join(run)
