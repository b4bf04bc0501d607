"""A control shows that a thing does happen, so that its not happening afterwards means something.

A port that sends nothing would otherwise pass every "never".
"""

import asyncio
import functools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Concatenate, Generic, ParamSpec, TypeVar, cast

from jevparity.cases.framework.endings import Inconclusive
from jevparity.cases.framework.scenario import Charge, Scenario
from jevparity.cases.monitors import watch

_P = ParamSpec("_P")
_T = TypeVar("_T")


def require(holds: object, claim: str) -> None:
    """In a control: end the case unjudged, unless the claim holds."""
    if not holds:
        raise Inconclusive(f"the control failed: {claim}")


@dataclass(slots=True)
class _Performed(Generic[_T]):
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    passed: tuple[_T, list[Charge]] | None = None
    """What the control returned, and what the monitors found in its traces."""


def control(
    perform: Callable[Concatenate[Scenario, _P], Awaitable[_T]],
) -> Callable[Concatenate[Scenario, _P], Awaitable[_T]]:
    """Mark a function as a control. Once it has passed, a crash or a hang fails the case.

    It is performed once in a run for each port, setting and set of arguments. What the monitors
    find in it is charged to every case that uses it, so results do not depend on which came first.
    """

    @functools.wraps(perform)
    async def shared(scenario: Scenario, /, *arguments: _P.args, **options: _P.kwargs) -> _T:
        key = perform, scenario.setting, hash(repr((arguments, options)))
        performed = cast("_Performed[_T]", scenario.shared.setdefault(key, _Performed()))
        async with performed.lock:
            if performed.passed is None:
                scenario.control_passed = False
                earlier_mocks = len(scenario.mocks)
                value = await perform(scenario, *arguments, **options)
                performed.passed = value, watch(scenario, scenario.mocks[earlier_mocks:])
        value, charges = performed.passed
        scenario.charges += charges
        scenario.control_passed = True
        return value

    return shared
