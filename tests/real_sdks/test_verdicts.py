"""The scoreboard shows what a run finds today."""

import pytest
from msgspec.structs import replace

from jevparity.ports.audit import real_sdks
from jevparity.results import load_report
from scripts.manual import verdicts

pytestmark = pytest.mark.slow
TIMED = ("retry.after", "timeout.")


def steady(verdict):
    """An SDK that ignores Retry-After may wait long enough by chance, so such counts vary."""
    failures = [
        replace(failure, example="", cases=0) if failure.requirement.startswith(TIMED) else failure
        for failure in verdict.failures
    ]
    return replace(verdict, failures=failures)


@pytest.mark.parametrize("name", real_sdks())
def test_the_committed_verdict_is_current(real_run, name):
    committed = [verdict for verdict in verdicts.load() if verdict.driver == name]
    found = verdicts.verdicts_in(load_report(real_run(name).out), [name])
    assert list(map(steady, committed)) == list(map(steady, found)), (
        "run scripts/scoreboard.py on a new report"
    )


def test_no_verdict_outlives_its_driver():
    assert {verdict.driver for verdict in verdicts.load()} <= set(real_sdks())
