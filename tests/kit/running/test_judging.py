"""How the ways in which a case can end become results."""

import asyncio
import gc
import weakref

import pytest

from jevparity.cases.framework.case import Case
from jevparity.cases.framework.controls import control, require
from jevparity.cases.framework.endings import Breach, Inconclusive, Unrepresentable
from jevparity.ports.config import load_port
from jevparity.ports.process import AdapterFault
from jevparity.running.judging import judge_case
from jevparity.running.session import session_for

BOTH = ("request.shape", "state.values")


@pytest.fixture(scope="module")
def judge():
    with asyncio.Runner() as runner:
        opened = session_for(load_port("reference"), seed=1)
        session = runner.run(opened.__aenter__())
        runner.run(session.open())

        def results_of(play, **marks):
            case = Case("a case", BOTH, play, **marks)
            return runner.run(judge_case(session, case)).results

        yield results_of
        runner.run(opened.__aexit__(None, None, None))


def raising(error):
    async def play(_scenario):
        raise error

    return play


def outcomes(results):
    return [result.outcome for result in results]


@control
async def holds(_scenario, value):
    require(value, "it holds")


def test_a_breach_fails_all_that_the_case_names_unless_it_names_one(judge):
    assert outcomes(judge(raising(Breach("wrong")))) == ["fail", "fail"]
    assert outcomes(judge(raising(Breach("wrong", requirement=BOTH[1])))) == ["pass", "fail"]


def test_a_breach_of_another_requirement_is_incidental_and_keeps_its_suite(judge):
    *_, found = judge(raising(Breach("wrong", requirement="request.auth", since=2)))
    assert (found.requirement, found.incidental, found.since) == ("request.auth", True, 2)


def test_an_older_breach_is_not_hidden_behind_a_newer_one(judge):
    async def play(scenario):
        scenario.charge(Breach("new", requirement=BOTH[0], since=2))
        scenario.charge(Breach("old", requirement=BOTH[0]))

    assert (judge(play)[0].cause, judge(play)[0].since) == ("old", 1)


def test_doubt_is_never_a_pass_and_never_undoes_a_breach(judge):
    async def play(scenario):
        with scenario.judging(BOTH[0]):
            raise Breach("wrong")
        raise Inconclusive("cannot tell")

    assert outcomes(judge(play)) == ["fail", "error"]


def test_only_an_awkward_input_can_be_declined(judge):
    assert outcomes(judge(raising(Unrepresentable()), awkward="NaN")) == ["unclaimed"] * 2
    assert outcomes(judge(raising(Unrepresentable()))) == ["error"] * 2


def test_a_bug_in_a_case_is_called_ours_with_its_traceback(judge):
    [found, _] = judge(raising(ZeroDivisionError()))
    assert (found.outcome, "a bug in jevparity" in found.cause) == ("error", True)
    assert "ZeroDivisionError" in dict(found.evidence)["Traceback"]


@pytest.mark.parametrize(("control_holds", "outcome"), [(True, "fail"), (False, "error")])
def test_a_hang_is_the_ports_fault_only_after_a_control(judge, control_holds, outcome):
    async def play(scenario):
        await holds(scenario, control_holds)
        raise AdapterFault("hang", "no reply")

    assert judge(play)[0].outcome == outcome


def test_a_crash_that_does_not_repeat_is_not_blamed(judge):
    faults = [AdapterFault("crash", "it died")]

    async def play(scenario):
        await holds(scenario, True)
        if faults:
            raise faults.pop()

    assert outcomes(judge(play)) == ["error", "error"]


def test_a_case_is_freed_as_it_ends_without_the_collector(judge):
    scenarios = []

    async def play(scenario):
        scenarios.append(weakref.ref(scenario))
        await scenario.evaluate()

    gc.disable()
    try:
        assert outcomes(judge(play)) == ["pass", "pass"]
        assert scenarios[0]() is None
    finally:
        gc.enable()
