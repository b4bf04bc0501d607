"""Waiting for a connection costs no call its deadline."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import httpx2
import pytest

from jevjudge import (
    create_classifier,
)
from tests.judge.services import (
    QUESTIONS,
    keeping_alive,
    normally,
)

CALLS, CONNECTIONS = 32, 2
# Together the calls take 0.8 s, so the last would be out of time if its wait counted.
REPLY_SECONDS, TIMEOUT = 0.05, 0.6


@pytest.mark.parametrize("library", [None, httpx, httpx2], ids=["own", "httpx", "httpx2"])
def test_a_burst_of_tasks_or_threads_waits_its_turn(monkeypatch, mode, library):
    async def tasks(classifier):
        return await asyncio.gather(*(classifier.aevaluate("s", QUESTIONS) for _ in range(CALLS)))

    def threads(classifier):
        with ThreadPoolExecutor(CALLS) as pool:
            return list(pool.map(lambda _: classifier.evaluate("s", QUESTIONS), range(CALLS)))

    client = None
    if library is None:
        monkeypatch.setattr("jevjudge.net.attempt.MAX_CONNECTIONS", CONNECTIONS)
    else:
        kind = library.Client if mode == "sync" else library.AsyncClient
        client = kind(
            limits=library.Limits(max_connections=CONNECTIONS), trust_env=False, verify=False
        )
    with keeping_alive(lambda: time.sleep(REPLY_SECONDS)) as server:
        classifier = create_classifier(
            base_url=server.url, transport=client, timeout=TIMEOUT, retries=0
        )
        decisions = threads(classifier) if mode == "sync" else asyncio.run(tasks(classifier))
    assert (len(decisions), len(set(server.seen))) == (CALLS, CONNECTIONS)


def test_cancelled_calls_give_their_turns_back():
    async def reply(request):
        if b"stall" in request.content:
            await asyncio.Event().wait()
        return normally(request)

    async def main():
        classifier = create_classifier(transport=httpx.MockTransport(reply))
        stalled = [
            asyncio.create_task(classifier.aevaluate("stall", QUESTIONS)) for _ in range(300)
        ]
        last = asyncio.create_task(classifier.aevaluate("s", QUESTIONS))
        await asyncio.sleep(0.01)
        assert not last.done()
        for task in stalled:
            task.cancel()
        return await asyncio.wait_for(last, 5)

    assert asyncio.run(main()).answers
