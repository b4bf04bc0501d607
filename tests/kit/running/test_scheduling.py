import asyncio
from types import SimpleNamespace

import pytest

from jevparity.cases.framework.case import Case
from jevparity.running import scheduling
from jevparity.running.scheduling import Workers, judge_all, workers_for

SLEEPS = [4] + [1] * 36


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(scheduling, "CORES", 2)


@pytest.mark.parametrize(
    ("cases", "sleeps", "ports", "most", "start_seconds", "expected"),
    [
        pytest.param(1, [], 1, 24, 0.1, Workers(1, 0), id="one case"),
        pytest.param(2000, SLEEPS, 1, 24, 0.1, Workers(3, 10), id="inside the longest sleep"),
        pytest.param(2000, SLEEPS, 8, 24, 0.1, Workers(1, 2), id="inside a longer run"),
        pytest.param(2000, SLEEPS, 1, 24, 5, Workers(3, 4), id="slow to start"),
        pytest.param(10_000, [], 1, 24, 0.1, Workers(3, 0), id="a long run"),
        pytest.param(10_000, [], 1, 24, 0.01, Workers(11, 0), id="a long run of a light adapter"),
        pytest.param(2000, SLEEPS, 1, 2, 0.1, Workers(1, 1), id="two at most"),
        pytest.param(2000, SLEEPS, 1, 1, 0.1, Workers(1, 0), id="one at most"),
    ],
)
def test_workers_fill_the_cores_within_the_ports_limit(
    cases, sleeps, ports, most, start_seconds, expected
):
    assert workers_for(cases, sleeps, ports, most, start_seconds) == expected


@pytest.mark.parametrize("processes", [1, 2, 8])
def test_each_case_is_judged_once_and_never_by_more_than_the_limit(monkeypatch, processes):
    cases = [
        Case(f"case {n}", ("request.shape",), None, waits=0 if n % 10 else n / 100)
        for n in range(200)
    ]
    running, most_running, judged = set(), [], []

    async def judge_case(_session, case):
        running.add(case.name)
        most_running.append(len(running))
        await asyncio.sleep(0)
        running.remove(case.name)

    monkeypatch.setattr(scheduling, "judge_case", judge_case)
    session = SimpleNamespace(
        hello=SimpleNamespace(features=frozenset({"wire.requests"})),
        port=SimpleNamespace(config=SimpleNamespace(processes=processes)),
        start_seconds=0.1,
    )
    asyncio.run(judge_all(session, cases, 1, lambda case, _: judged.append(case)))
    assert sorted(case.name for case in judged) == sorted(case.name for case in cases)
    assert max(most_running) == processes
    sleeps = [case.waits for case in judged if case.waits]
    assert sleeps == sorted(sleeps, reverse=True)
