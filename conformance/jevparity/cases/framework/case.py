"""A case, and what its check can say."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from jevparity.cases.framework.lab import Lab
from jevparity.catalogue import REQUIREMENTS
from jevparity.wire.diagnosis import ByteDiff

Transcript = TypeVar("Transcript")


@dataclass(frozen=True, slots=True)
class Breach:
    """A failure of `requirement`, by default the case's first.

    The `cause` is the same for every case that fails this way. The `detail` is this case's.
    """

    cause: str
    detail: str = ""
    requirement: str | None = None
    diff: ByteDiff | None = None


@dataclass(frozen=True, slots=True)
class Observation:
    """Something to record and not to judge."""

    digest: str | None = None
    spellings: dict[str, str] | None = None


Findings: TypeAlias = Iterable[Breach | Observation]


@dataclass(frozen=True, slots=True)
class Case(Generic[Transcript]):
    """A requirement that the check finds no breach of has passed, unless it raises Inconclusive.

    `needs` are capabilities and traits beyond those of the requirements. A case that `waits`
    mostly sleeps, so it starts early and overlaps others.
    """

    name: str
    requirements: tuple[str, ...]
    perform: Callable[[Lab], Awaitable[Transcript]]
    check: Callable[[Transcript], Findings]
    needs: tuple[str, ...] = ()
    waits: bool = False
    since: int = 1

    def lacking(self, requirement: str, features: frozenset[str]) -> str | None:
        """The first thing that a port would need to be judged on this requirement here."""
        for needed in (REQUIREMENTS[requirement].capability, *self.needs):
            if needed is not None and needed not in features:
                return needed
        return None


AnyCase: TypeAlias = Case[Any]
