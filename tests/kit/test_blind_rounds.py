"""The blind rounds stay as broken ports: each bug is real, and is still caught."""

import asyncio
import json
import zlib
from importlib import import_module
from pathlib import Path

import pytest

from tests.broken import rounds
from tests.broken.patching import applied
from tests.broken.trial import Trial, trial

BUGS, VARIATIONS, CAUGHT_BY = {}, {}, {}
for round_name in rounds.ROUNDS:
    bugs, variations = rounds.load(round_name)
    BUGS |= bugs
    VARIATIONS |= variations
    CAUGHT_BY |= json.loads(
        (Path(rounds.__file__).parent / round_name / "caught-by.json").read_bytes()
    )


def test_each_bug_has_been_scored():
    assert CAUGHT_BY.keys() == BUGS.keys()


@pytest.mark.parametrize("name", BUGS | VARIATIONS)
def test_the_names_that_a_patch_aims_at_exist(name):
    with applied((BUGS | VARIATIONS)[name]) as changed:
        assert changed


@pytest.mark.slow
@pytest.mark.parametrize("name", BUGS)
def test_a_witness_shows_the_bug_on_the_reference_alone(name):
    round_name, _, bug = name.partition("/")
    witnesses = import_module(f"{rounds.__name__}.{round_name}.witnesses")
    witness = getattr(witnesses, bug.replace("-", "_"))
    witness()
    with applied(BUGS[name]), pytest.raises((Exception, pytest.fail.Exception)) as raised:
        witness()
    assert not raised.errisinstance((NameError, ImportError)), "the patch itself is broken"


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, case in CAUGHT_BY.items() if case])
def test_the_suite_still_catches_the_bug(name):
    assert asyncio.run(trial(name, only=lambda case: case.name == CAUGHT_BY[name])).failure


@pytest.mark.slow
@pytest.mark.parametrize("round_name", rounds.ROUNDS)
def test_the_variations_pass_a_cross_section(round_name):
    def is_in_it(case):
        return not case.waits and zlib.crc32(case.name.encode()) % 12 == 0

    for port in rounds.together(rounds.load(round_name)[1]):
        assert asyncio.run(trial(port, only=is_in_it)) == Trial()
