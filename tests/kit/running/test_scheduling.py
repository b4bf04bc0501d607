import asyncio
from types import SimpleNamespace

import pytest

from jevparity.cases.framework.case import Case
from jevparity.running import scheduling
from jevparity.running.scheduling import Backlog, busy_workers, judge_all, waiting_workers

SLEEPS = [4] + [1] * 36


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(scheduling, "CORES", 2)


@pytest.mark.parametrize(
    ("cases", "ports", "share", "start_seconds", "expected"),
    [
        pytest.param(1, 1, 1, 0.1, 1, id="one case"),
        pytest.param(10_000, 1, 1, 0.1, 3, id="a long run"),
        pytest.param(10_000, 1, 1, 0.01, 11, id="a long run of a light adapter"),
        pytest.param(1500, 7, 1 / 8, 0.1, 1, id="one of seven"),
        pytest.param(3000, 7, 1 / 4, 0.1, 2, id="the largest of seven"),
        pytest.param(3000, 7, 1, 0.1, 3, id="the last of seven"),
    ],
)
def test_busy_workers_fill_the_cores(cases, ports, share, start_seconds, expected):
    assert busy_workers(cases, ports, share, start_seconds) == expected


@pytest.mark.parametrize(
    ("ports", "start_seconds", "expected"),
    [
        pytest.param(1, 0.1, 10, id="inside the longest sleep"),
        pytest.param(8, 0.1, 2, id="inside a longer run"),
        pytest.param(1, 5, 4, id="slow to start"),
    ],
)
def test_sleeps_overlap_enough_to_end_with_the_rest(ports, start_seconds, expected):
    assert waiting_workers(SLEEPS, 2000, ports, start_seconds) == expected


def judged_by(monkeypatch, cases, processes, backlog, on_start=lambda _case: None):
    """The cases as they ended, and how many were running as each began."""
    running, at_once, judged = set(), [], []

    async def judge_case(_session, case):
        on_start(case)
        running.add(case.name)
        at_once.append(len(running))
        await asyncio.sleep(0)
        running.remove(case.name)

    monkeypatch.setattr(scheduling, "judge_case", judge_case)
    session = SimpleNamespace(
        hello=SimpleNamespace(features=frozenset({"wire.requests"})),
        port=SimpleNamespace(config=SimpleNamespace(name="port", processes=processes)),
        start_seconds=0.1,
    )
    with backlog.running("port"):
        asyncio.run(judge_all(session, cases, backlog, lambda case, _: judged.append(case)))
    assert sorted(case.name for case in judged) == sorted(case.name for case in cases)
    return judged, at_once


def cases_that_wait(*seconds):
    return [Case(f"case {n}", ("request.shape",), None, waits=s) for n, s in enumerate(seconds)]


@pytest.mark.parametrize("processes", [1, 2, 8])
def test_each_case_is_judged_once_and_never_by_more_than_the_limit(monkeypatch, processes):
    cases = cases_that_wait(*(0 if n % 10 else n / 100 for n in range(200)))
    judged, at_once = judged_by(monkeypatch, cases, processes, Backlog())
    assert max(at_once) == processes
    sleeps = [case.waits for case in judged if case.waits]
    assert sleeps == sorted(sleeps, reverse=True)


@pytest.mark.parametrize("processes", [1, 2])
@pytest.mark.parametrize("waits", [0, 1])
def test_a_run_of_one_kind_of_case_is_whole(monkeypatch, processes, waits):
    judged, _ = judged_by(monkeypatch, cases_that_wait(*[waits] * 5), processes, Backlog())
    assert len(judged) == 5


def test_a_port_takes_the_cores_that_others_leave(monkeypatch):
    backlog = Backlog()
    backlog.left |= {"second": 1000, "third": None}

    def end_the_others(case):
        if case.name == "case 500":
            del backlog.left["second"], backlog.left["third"]

    _, at_once = judged_by(monkeypatch, cases_that_wait(*[0] * 1000), 24, backlog, end_the_others)
    assert (max(at_once[:500]), max(at_once)) == (1, 3)
