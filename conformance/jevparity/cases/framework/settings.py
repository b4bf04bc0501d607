"""Where a case runs: in which of a port's loops, and by which route a human's answer arrives.

Each function lists settings for one handshake. A port that declares no loop gets a stand-in, so
that its agent cases show as unclaimed and are not simply absent.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from jevparity.cases.framework.agent_script import Hook, can_hold
from jevparity.protocol import Composition, Hello

Route: TypeAlias = Literal["wait_for", "resume", "restart"]
"""`restart` saves each halt, and resumes it in another process."""

NO_LOOP = Composition("none", "none declared", ("first",), ("deny",))
ROUTE_NEEDS: dict[Route, tuple[str, ...]] = {
    "wait_for": ("host.inline",),
    "resume": ("host.resume",),
    "restart": ("host.durable", "scenarios"),
}


@dataclass(frozen=True, slots=True)
class Setting:
    loop: Composition = NO_LOOP
    route: Route | None = None
    client: str | None = None
    """One of the handshake's `other_clients`."""
    with_options: bool = False
    """The classifier also gets each option that should change nothing else that it does."""

    @property
    def needs(self) -> tuple[str, ...]:
        return ROUTE_NEEDS[self.route] if self.route else ()

    @property
    def since(self) -> int:
        return 2 if self.route == "restart" or self.client else 1


Settings: TypeAlias = Callable[[Hello | None], Iterable[Setting]]


def loops_of(hello: Hello | None) -> Sequence[Composition]:
    return (hello.compositions if hello else ()) or (NO_LOOP,)


def guarded_loops_of(hello: Hello | None) -> Sequence[Composition]:
    """Those in which a guard can stand beside other hooks."""
    return [loop for loop in loops_of(hello) if loop.positions] or (NO_LOOP,)


def routes_of(loop: Composition) -> list[Route]:
    has: dict[Route, bool] = {
        "wait_for": loop.inline,
        "resume": loop.resume,
        "restart": loop.durable,
    }
    return [route for route in has if has[route]]


def once(_hello: Hello | None) -> list[Setting]:
    return [Setting()]


def first_loop(hello: Hello | None) -> list[Setting]:
    return each_loop(hello)[:1]


def each_loop(hello: Hello | None) -> list[Setting]:
    return [Setting(loop) for loop in loops_of(hello)]


def each_guarded_loop(hello: Hello | None) -> list[Setting]:
    return [Setting(loop) for loop in guarded_loops_of(hello)]


def each_route(hello: Hello | None) -> list[Setting]:
    return _by_route(loops_of(hello))


def each_guarded_route(hello: Hello | None) -> list[Setting]:
    return _by_route(guarded_loops_of(hello))


def _by_route(loops: Sequence[Composition]) -> list[Setting]:
    return [Setting(loop, route) for loop in loops for route in routes_of(loop)]


def where(settings: Settings, fits: Callable[[Setting], bool]) -> Settings:
    """Only the settings that fit."""
    return lambda hello: filter(fits, settings(hello))


def by(*routes: Route) -> Settings:
    """Each loop, by those of these routes that it has."""
    return where(each_route, lambda setting: setting.route in routes)


def holding(settings: Settings, hooks: Sequence[Hook]) -> Settings:
    """Only the loops that have a place for these hooks."""
    return where(settings, lambda setting: can_hold(setting.loop, hooks))


def or_unclaimed(settings: Settings, route: Route | None = None) -> Settings:
    """If there are none, the first loop stands in. Its case must need what the port then lacks."""
    return lambda hello: list(settings(hello)) or [Setting(loops_of(hello)[0], route)]
