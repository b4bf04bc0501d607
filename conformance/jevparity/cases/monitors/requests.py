"""Every request to the classifier is well-formed, and canonical if the port claims that."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVarTuple

from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.fresh import KEY_ENV, OTHER_KEY_ENV
from jevparity.cases.framework.request_checks import (
    canonical_breaches,
    check_bearer,
    check_envelope,
    check_state,
)
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.trace import Evaluating
from jevparity.cases.framework.traced_mock import TracedMock
from jevparity.mock.messages import Request
from jevparity.mock.service import shape_fault


def well_formed(scenario: Scenario, mock: TracedMock) -> Iterator[Breach]:
    evaluations = mock.trace.of(Evaluating)
    is_wrapped = _wrapper(evaluations) is not None
    for request in mock.trace.requests:
        yield from _breach_of("request.shape", check_envelope, request)
        # With one known key, every request must carry it.
        if mock.keys in ({KEY_ENV}, {OTHER_KEY_ENV}):
            [variable] = mock.keys
            yield from _breach_of("request.auth", check_bearer, request, scenario.canary(variable))
        if mock.given_invalid_input or is_wrapped:
            continue
        if fault := shape_fault(request.json()):
            detail = request.problem or str(fault)
            yield Breach("the body is not a System One request", detail, "request.shape")
        elif len(evaluations) == 1:
            yield from _breach_of("state.values", check_state, request, evaluations[0].state)


def canonical(scenario: Scenario, mock: TracedMock) -> Iterator[Breach]:
    if "canonical" in scenario.features and not mock.given_invalid_input:
        wrapper = _wrapper(mock.trace.of(Evaluating))
        for request in mock.trace.requests:
            yield from canonical_breaches(request, wrapper)


def _wrapper(evaluations: list[Evaluating]) -> str | None:
    """The key under which the host's bodyTransform moves the questions."""
    return evaluations[0].classifier.wrap_body if evaluations else None


_More = TypeVarTuple("_More")


def _breach_of(
    requirement: str, check: Callable[[Request, *_More], None], request: Request, *more: *_More
) -> list[Breach]:
    try:
        check(request, *more)
    except Breach as breach:
        return [replace(breach, requirement=requirement)]
    return []
