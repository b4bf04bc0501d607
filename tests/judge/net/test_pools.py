"""Connections are shared, and end with their event loop."""

import asyncio
import gc

import pytest

from jevjudge import (
    create_classifier,
)
from tests.judge.services import (
    QUESTIONS,
    keeping_alive,
)

# asyncio warns of a loop that was not shut down, which is the case under test.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


def run_and_close(work):
    loop = asyncio.new_event_loop()
    loop.run_until_complete(work)
    loop.close()


def run_and_drop(work):
    asyncio.new_event_loop().run_until_complete(work)
    gc.collect()


@pytest.mark.parametrize("run", [asyncio.run, run_and_close, run_and_drop])
def test_a_loop_that_ends_leaves_no_connection_open(run):
    with keeping_alive() as server:
        classifier = create_classifier(base_url=server.url)
        for _ in range(3):
            run(classifier.aevaluate("s", QUESTIONS))
            assert server.hung_up.acquire(timeout=5)


def test_classifiers_share_a_connection():
    with keeping_alive() as server:
        for _ in range(3):
            create_classifier(base_url=server.url).evaluate("s", QUESTIONS)
    assert server.seen == [server.seen[0]] * 3


def test_a_connection_that_stays_idle_is_closed_by_a_later_call(monkeypatch):
    with keeping_alive() as first, keeping_alive() as second:
        create_classifier(base_url=first.url).evaluate("s", QUESTIONS)
        monkeypatch.setattr("jevjudge.net.pools.KEEPALIVE_SECONDS", 0)
        create_classifier(base_url=second.url).evaluate("s", QUESTIONS)
        assert first.hung_up.acquire(timeout=5)


@pytest.mark.parametrize("is_async", [False, True])
def test_a_connection_that_the_server_has_left_costs_no_retry(is_async):
    async def three_calls(server):
        classifier = create_classifier(base_url=server.url, retries=0)
        for _ in range(3):
            if is_async:
                await classifier.aevaluate("s", QUESTIONS)
            else:
                classifier.evaluate("s", QUESTIONS)
            assert server.hung_up.acquire(timeout=5)

    with keeping_alive(hangs_up=True) as server:
        asyncio.run(three_calls(server))
    assert len(set(server.seen)) == 3
