import asyncio

from jevparity.ports.config import load_port
from jevparity.protocol.messages import Greet
from jevparity.running import session as sessions
from jevparity.running.session import Session, session_for
from tests.support import small_port


def test_work_goes_to_the_warmest_process_and_sleep_to_the_coldest(tmp_path):
    async def check():
        async with session_for(load_port(str(small_port(tmp_path))), seed=1) as session:
            await session.open()
            warm, cold = await session.take("evaluate"), await session.take("evaluate")
            await warm.call("", Greet(1), timeout=20)
            for to_sleep, expected in [(False, warm), (True, cold)]:
                for order in [(warm, cold), (cold, warm)]:
                    for process in order:
                        session.give_back(process)
                    assert await session.take("evaluate", to_sleep=to_sleep) is expected
                    await session.take("evaluate")

    asyncio.run(check())


def test_no_more_start_at_once_than_there_are_cores(tmp_path, monkeypatch):
    starting, most_starting, start = [], [], Session._start

    async def counted_start(session):
        starting.append(session)
        most_starting.append(len(starting))
        process = await start(session)
        starting.pop()
        return process

    async def take_six():
        async with session_for(load_port(str(small_port(tmp_path))), seed=1) as session:
            await session.open()
            return await asyncio.gather(*(session.take("evaluate") for _ in range(6)))

    monkeypatch.setattr(sessions, "CORES", 2)
    monkeypatch.setattr(Session, "_start", counted_start)
    assert len(set(asyncio.run(take_six()))) == 6
    assert max(most_starting) == 2
