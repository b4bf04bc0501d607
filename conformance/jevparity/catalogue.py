"""The requirements and capabilities, from fixtures/requirements.toml."""

from collections.abc import Iterable
from typing import Literal, TypeAlias, get_args

import msgspec

from jevparity.errors import KitError, unknown
from jevparity.files import FIXTURES, read_toml

SUITE_VERSION = 1
"""Raised whenever a release adds cases. Each new case carries it as `since`."""

Level: TypeAlias = Literal["MUST", "SHOULD"]

ProfileName: TypeAlias = Literal["adr-0020", "client", "approvals", "guard"]
PROFILE_NAMES: tuple[ProfileName, ...] = get_args(ProfileName)


class Capability(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    since: int = 1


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
    since: int = 1


_DATA = read_toml(FIXTURES / "requirements.toml")
REQUIREMENTS = {r.id: r for r in msgspec.convert(_DATA["requirements"], list[Requirement])}
CAPABILITIES = msgspec.convert(_DATA["capabilities"], dict[str, Capability])
TRAITS: dict[str, str] = _DATA["traits"]
ADVICE: dict[str, dict[str, str]] = _DATA["topics"]
_FIRST_MEMBERS = [name for name, c in CAPABILITIES.items() if "." in name and c.since == 1]
GROUPS = {
    group: [name for name in _FIRST_MEMBERS if name.startswith(f"{group}.")]
    for group in (name.partition(".")[0] for name in _FIRST_MEMBERS)
}
"""Each group's members. A feature that came after suite 1 is in none, and is claimed by name."""


def requirement(name: str) -> Requirement:
    """Look up an id that a user wrote."""
    if name not in REQUIREMENTS:
        raise KitError(unknown("requirement", name, REQUIREMENTS))
    return REQUIREMENTS[name]


def expanded(claims: Iterable[str]) -> frozenset[str]:
    """The single features that some groups, features and traits stand for."""
    features: set[str] = set()
    for claim in claims:
        if claim not in GROUPS and claim not in CAPABILITIES and claim not in TRAITS:
            raise KitError(unknown("capability", claim, {*GROUPS, *CAPABILITIES, *TRAITS}))
        features.update(GROUPS.get(claim, [claim]))
    if "host.loop" in features:
        features.add("host.inline")
    return frozenset(features)
