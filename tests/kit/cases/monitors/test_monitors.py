"""Each monitor catches a broken port in a case that is about something else."""

import asyncio

import pytest

from jevparity.cases.monitors import MONITORS
from tests.broken.patches import BROKEN
from tests.broken.patches.watched import SEEN_IN
from tests.broken.trial import trial


def test_there_is_a_broken_port_for_each_monitor():
    assert len(SEEN_IN) == len(MONITORS)


@pytest.mark.parametrize("name", SEEN_IN)
def test_a_monitor_charges_the_fault_to_its_own_requirement(name):
    failure = asyncio.run(trial(name, only=lambda case: case.name == SEEN_IN[name])).failure
    assert failure.requirement == BROKEN[name].breaks
    # The case is of suite 1, so only a monitor's breach can be of suite 2.
    assert failure.since == 2
