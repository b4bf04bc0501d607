"""Monitors: invariants that watch every trace, whatever its case is about.

A monitor reads one mock's trace and yields a `Breach` that names its own requirement. The breach
counts if the port claims that requirement. Monitors came with suite 2, so they block no port that
is pinned to suite 1.
"""

from collections.abc import Iterable
from dataclasses import replace

from jevparity.cases.framework.scenario import Charge, Scenario
from jevparity.cases.framework.traced_mock import TracedMock
from jevparity.cases.monitors import errors, requests, secrets, tool_runs

MONITORS = (
    requests.well_formed,
    requests.canonical,
    secrets.never_shown,
    errors.of_the_sdks_own_type,
    tool_runs.let_through_by_every_hook,
)
_SINCE = 2


def watch(scenario: Scenario, mocks: Iterable[TracedMock]) -> list[Charge]:
    return [
        Charge(replace(breach, since=max(_SINCE, breach.since)), mock)
        for mock in mocks
        if mock.monitored
        for monitor in MONITORS
        for breach in monitor(scenario, mock)
    ]
