"""A case is a function that plays one scenario, and raises a `Breach` if the port does wrong."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias, TypedDict, TypeVar, Unpack

from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.settings import Setting, Settings, once
from jevparity.catalogue import REQUIREMENTS
from jevparity.protocol import Hello

Row = TypeVar("Row")
Play: TypeAlias = Callable[[Scenario], Awaitable[None]]
PlayRow: TypeAlias = Callable[[Scenario, Row], Awaitable[None]]
RowDecorator: TypeAlias = Callable[[PlayRow[Row]], PlayRow[Row]]


@dataclass(frozen=True, slots=True)
class Case:
    """Each requirement that `play` finds no breach of has passed."""

    name: str
    requirements: tuple[str, ...]
    play: Play
    needs: tuple[str, ...] = ()
    """Capabilities and traits, beyond those of the requirements."""
    waits: float = 0
    """About how many seconds it sleeps. If any, it starts early and overlaps other cases."""
    since: int = 1
    awkward: str | None = None
    """An input that some SDKs' types cannot hold. Only such a case can be declined."""
    setting: Setting = field(default_factory=Setting)

    def lacking(self, requirement: str, features: frozenset[str]) -> str | None:
        """The first thing that a port would need to be judged on this requirement here."""
        for needed in (REQUIREMENTS[requirement].capability, *self.needs):
            if needed is not None and needed not in features:
                return needed
        return None


class Marks(TypedDict, total=False):
    """The optional fields of a `Case`; and `over`, the settings in each of which it runs."""

    needs: tuple[str, ...]
    waits: float
    since: int
    awkward: str
    over: Settings


def with_row(play: PlayRow[Row], row: Row) -> Play:
    return lambda scenario: play(scenario, row)


@dataclass(frozen=True, slots=True)
class _Declared:
    name: str
    requirements: tuple[str, ...]
    play: Play
    marks: Marks


class CaseList:
    """The cases of one module. A name may hold `{loop}`, `{route}` and, in a table, `{row}`."""

    def __init__(self, since: int = 1, needs: tuple[str, ...] = ()) -> None:
        """`since` and `needs` apply to every case of the list."""
        self._since = since
        self._needs = needs
        self._declared: list[_Declared] = []

    def add(self, name: str, *requirements: str, **marks: Unpack[Marks]) -> Callable[[Play], Play]:
        def declare(play: Play) -> Play:
            self._declared.append(_Declared(name, requirements, play, marks))
            return play

        return declare

    def table(
        self, name: str, *requirements: str, rows: Mapping[str, Row], **marks: Unpack[Marks]
    ) -> RowDecorator[Row]:
        """A case for each row. Stack the decorator for rows with other names or marks."""

        def declare(play: PlayRow[Row]) -> PlayRow[Row]:
            for label, row in rows.items():
                self.add(name.replace("{row}", label), *requirements, **marks)(with_row(play, row))
            return play

        return declare

    def for_port(self, hello: Hello | None) -> Iterator[Case]:
        for declared in self._declared:
            marks = declared.marks
            for setting in marks.get("over", once)(hello):
                name = declared.name.replace("{loop}", setting.loop.name)
                yield Case(
                    name.replace("{route}", setting.route or ""),
                    declared.requirements,
                    declared.play,
                    needs=(*self._needs, *marks.get("needs", ()), *setting.needs),
                    waits=marks.get("waits", 0),
                    since=max(self._since, marks.get("since", 1), setting.since),
                    awkward=marks.get("awkward"),
                    setting=setting,
                )
