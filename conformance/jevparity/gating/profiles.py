"""Which profiles a port is held to, and the level that each result has under them."""

from collections.abc import Collection
from dataclasses import dataclass

from jevparity.catalogue import PROFILES, REQUIREMENTS, Level, ProfileName, matches
from jevparity.gating.coverage import Coverage
from jevparity.results import Result

ADR: ProfileName = "adr-0020"


@dataclass(frozen=True, slots=True)
class HeldProfile:
    """With shortfalls, a profile that was named blocks, and one that was inferred is partial."""

    name: ProfileName
    is_named: bool
    shortfalls: list[str]


def held_profiles(coverage: Coverage, demanded: Collection[ProfileName]) -> list[HeldProfile]:
    """The port's own profiles, named or else inferred. A policy only ever adds to them."""
    named = {*coverage.port.profiles, *demanded}
    inferred = () if coverage.port.profiles else _inferred(coverage.features)
    return [
        HeldProfile(name, name in named, coverage.of_scope(scope))
        for name, scope in PROFILES.items()
        if name in named or name in inferred
    ]


def _inferred(features: frozenset[str]) -> set[ProfileName]:
    # By the claims of suite 1, so that an older adapter keeps its profile, if only as partial.
    covered = {name for name, scope in PROFILES.items() if not scope.unclaimed(features, suite=1)}
    return covered | {ADR} if "canonical" in features else covered


def apply_levels(
    coverage: Coverage, profiles: list[HeldProfile], required: Collection[str]
) -> None:
    """Set each result's level. `required` are the capabilities that the port must have."""
    # Suite 1 had the ADR's levels alone. What is held to it keeps them until a profile is named.
    is_relaxed = all(held.name != ADR for held in profiles) and any(
        held.is_named or coverage.suite > 1 for held in profiles
    )
    # To require `canonical` of a client is to ask for the ADR's policy on it. `wire` asks nothing.
    insisted = {name for name in required if not name.startswith("wire.")}
    for result in coverage.port.results:
        result.level = _level(result, is_relaxed, insisted)


def _level(result: Result, is_relaxed: bool, insisted: set[str]) -> Level:
    requirement = REQUIREMENTS.get(result.requirement)
    if requirement is None:
        return result.level
    may_relax = is_relaxed and requirement.capability not in insisted
    if may_relax and matches(result.case, requirement.adr_policy):
        return "SHOULD"
    return "MUST" if "MUST" in (result.level, requirement.level) else "SHOULD"
