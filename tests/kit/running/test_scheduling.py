import asyncio
from types import SimpleNamespace

import pytest

from jevparity.cases.framework.case import Case
from jevparity.running import scheduling
from jevparity.running.scheduling import Workers, judge_all, workers_for


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(scheduling, "CORES", 2)


@pytest.mark.parametrize(
    ("cases", "waiting", "ports", "most", "expected"),
    [
        (1, 0, 1, 8, Workers(1, 0)),
        (2000, 30, 1, 8, Workers(3, 5)),
        (2000, 30, 8, 8, Workers(1, 2)),
        (2000, 30, 1, 2, Workers(1, 1)),
        (2000, 30, 1, 1, Workers(1, 0)),
    ],
)
def test_workers_fill_the_cores_within_the_ports_limit(cases, waiting, ports, most, expected):
    assert workers_for(cases, waiting, ports, most) == expected


@pytest.mark.parametrize("processes", [1, 2, 8])
def test_each_case_is_judged_once_and_never_by_more_than_the_limit(monkeypatch, processes):
    cases = [Case(f"case {n}", ("request.shape",), None, waits=n % 10 == 0) for n in range(200)]
    running, most_running, judged = set(), [], []

    async def judge_case(_session, _features, case):
        running.add(case.name)
        most_running.append(len(running))
        await asyncio.sleep(0)
        running.remove(case.name)

    monkeypatch.setattr(scheduling, "judge_case", judge_case)
    session = SimpleNamespace(
        hello=SimpleNamespace(features=lambda: frozenset({"wire.requests"})),
        port=SimpleNamespace(config=SimpleNamespace(processes=processes)),
    )
    asyncio.run(judge_all(session, cases, 1, lambda case, _: judged.append(case.name)))
    assert sorted(judged) == sorted(case.name for case in cases)
    assert max(most_running) == processes
