"""The requirements and capabilities, from fixtures/requirements.toml."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

import msgspec

from jevparity.errors import KitError, unknown
from jevparity.files import FIXTURES, read_toml

SUITE_VERSION = 1
"""Raised whenever a release adds cases. Each new case carries it as `since`."""

Level: TypeAlias = Literal["MUST", "SHOULD"]


class Requirement(msgspec.Struct, frozen=True):
    id: str
    level: Level
    ground: str
    topic: str
    text: str
    why: str
    fix: str
    capability: str | None = None
    """What a port must claim to be judged on this. A case may need more."""


_DATA = read_toml(FIXTURES / "requirements.toml")
REQUIREMENTS = {r.id: r for r in msgspec.convert(_DATA["requirements"], list[Requirement])}
CAPABILITIES: dict[str, str] = _DATA["capabilities"]
TRAITS: dict[str, str] = _DATA["traits"]
ADVICE: dict[str, dict[str, str]] = _DATA["topics"]
GROUPS = {name.partition(".")[0] for name in CAPABILITIES}


def requirement(name: str) -> Requirement:
    """Look up an id that a user wrote."""
    if name not in REQUIREMENTS:
        raise KitError(unknown("requirement", name, REQUIREMENTS))
    return REQUIREMENTS[name]


def expanded(claims: Iterable[str]) -> frozenset[str]:
    """The single features that some groups, features and traits stand for."""
    features: set[str] = set()
    for claim in claims:
        members = {n for n in (*CAPABILITIES, *TRAITS) if claim in (n, n.partition(".")[0])}
        if not members:
            raise KitError(unknown("capability", claim, {*GROUPS, *CAPABILITIES, *TRAITS}))
        features |= members
    return frozenset(features)
