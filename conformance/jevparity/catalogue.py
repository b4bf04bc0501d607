"""The requirements, capabilities and profiles, from fixtures/requirements.toml."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Literal, TypeAlias, get_args

import msgspec

from jevparity.errors import KitError, unknown
from jevparity.files import FIXTURES, read_toml

SUITE_VERSION = 2
"""Raised whenever a release adds cases. Each new case carries it as `since`."""

Level: TypeAlias = Literal["MUST", "SHOULD"]

ProfileName: TypeAlias = Literal["adr-0020", "client", "approvals", "guard"]
PROFILE_NAMES: tuple[ProfileName, ...] = get_args(ProfileName)


class Capability(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    text: str
    since: int = 1
    rests_on: tuple[str, ...] = ()
    """Capabilities without which this one is only half tried."""


class Requirement(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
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
    adr_policy: tuple[str, ...] = ()
    """Patterns of the cases in which this is only a SHOULD outside the profile adr-0020."""

    @property
    def outside_adr(self) -> str:
        """A sentence on its level under the other profiles, if that differs."""
        if not self.adr_policy:
            return ""
        where = "" if self.adr_policy == ("*",) else f" in {' and '.join(self.adr_policy)}"
        return f"Outside adr-0020 it is a SHOULD{where}."


class Scope(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a profile, or one of the ADR's four checks, needs to have been judged."""

    title: str
    capabilities: tuple[str, ...]
    requirements: tuple[str, ...]
    one_of: tuple[str, ...] = ()

    @property
    def needs(self) -> str:
        """Its capabilities, for a reader."""
        return ", ".join(filter(None, [*self.capabilities, " or ".join(self.one_of)]))

    def includes(self, requirement_id: str) -> bool:
        return matches(requirement_id, self.requirements)

    def unclaimed(self, features: frozenset[str], suite: int) -> list[str]:
        """What a port with these features has yet to claim, as the scope stood in that suite."""
        needed = (name for name in self.capabilities if CAPABILITIES[name].since <= suite)
        missing = [name for name in needed if name not in features]
        if self.one_of and features.isdisjoint(self.one_of):
            missing.append(" or ".join(self.one_of))
        return missing


class Runtime(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The traits that a runtime is known to have, and how to tell it from a handshake."""

    name: str
    named: str
    has: tuple[str, ...]
    suffixes: tuple[str, ...] = ()


class Withdrawal(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Failures that were the kit's own fault, and the suite that stopped reporting them."""

    requirement: str
    cases: tuple[str, ...]
    suite: int
    reason: str
    causes: tuple[str, ...] = ()
    """Of the failures withdrawn. A known entry of suite 1 names no cause, and needs none here."""


class Rewording(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One cause of failure, in the words of two suites."""

    requirement: str
    suite: int
    was: str
    now: str


_DATA = read_toml(FIXTURES / "requirements.toml")
REQUIREMENTS = {r.id: r for r in msgspec.convert(_DATA["requirements"], list[Requirement])}
CAPABILITIES = msgspec.convert(_DATA["capabilities"], dict[str, Capability])
TRAITS: dict[str, str] = _DATA["traits"]
PROFILES = msgspec.convert(_DATA["profiles"], dict[ProfileName, Scope])
ADR_CHECKS = msgspec.convert(_DATA["adr_checks"], list[Scope])
"""What the ADR calls its four gates. In this code, a gate is what decides a release."""
RUNTIMES = msgspec.convert(_DATA["runtimes"], list[Runtime])
WITHDRAWN = msgspec.convert(_DATA.get("withdrawn", []), list[Withdrawal])
REWORDED = msgspec.convert(_DATA.get("reworded", []), list[Rewording])
_FIRST_MEMBERS = [name for name, c in CAPABILITIES.items() if "." in name and c.since == 1]
GROUPS = {
    group: [name for name in _FIRST_MEMBERS if name.startswith(f"{group}.")]
    for group in (name.partition(".")[0] for name in _FIRST_MEMBERS)
}
"""Each group's members. A feature that came after suite 1 is in none, and is claimed by name."""


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def withdrawal(requirement_id: str, case: str) -> Withdrawal | None:
    """The record, if there is one, that this case once failed ports by the kit's own fault."""
    fitting = (w for w in WITHDRAWN if w.requirement == requirement_id and matches(case, w.cases))
    return next(fitting, None)


def is_same_cause(requirement_id: str, earlier: str, later: str) -> bool:
    """Whether two causes are one, in whatever spacing and however suites have reworded it."""
    wordings = [earlier.split()]
    for change in sorted(REWORDED, key=lambda change: change.suite):
        if change.requirement == requirement_id and change.was.split() in wordings:
            wordings.append(change.now.split())
    return later.split() in wordings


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
    return frozenset(features)
