"""Invariants that watch every trace."""

from collections.abc import Iterable

from jevparity.cases.framework.scenario import Charge, Scenario
from jevparity.cases.framework.traced_mock import TracedMock


def watch(scenario: Scenario, mocks: Iterable[TracedMock]) -> list[Charge]:
    return []
