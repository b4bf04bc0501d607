"""The Classifier itself: its options, its metric, and the host's callbacks."""

import asyncio
import json
import subprocess
import sys

import httpx
import pytest

import jevjudge
from jevjudge import (
    Corpus,
    Noul,
    create_classifier,
)
from jevparity.mock.messages import Reply
from tests.judge.services import (
    KEY,
    QUESTIONS,
    Service,
    edited,
    normally,
)


def test_retries_and_callbacks_of_either_kind_work_in_either_mode(evaluate, jev_server):
    async def on_error(info):
        await asyncio.sleep(0.001)
        return "retry"

    metrics = []
    jev_server.script(Reply(400, headers={"Retry-After": "0"}))
    decision = evaluate(on_error=on_error, on_metric=metrics.append)
    assert (list(decision.answers), len(jev_server.requests)) == (list(QUESTIONS), 2)
    assert [metric.input_tokens for metric in metrics] == [decision.usage.input_tokens]


@pytest.mark.parametrize(
    "options",
    [
        {"style": "static"},
        {"style": "nonsense"},
        {"decisions": []},
        {"timeout": 0},
        {"retries": -1},
        {"base_url": "api.example.test"},
        {"base_url": f"https://user:{KEY[9:]}@example.test"},
        {"api_key_env": KEY},
        {"base_url": "https://example.test:99999"},
        {"transport": "a transport"},
        {"context_tokens": 0},
    ],
)
def test_options_that_cannot_work_are_refused_at_once(options):
    with pytest.raises(jevjudge.ConfigurationError) as raised:
        create_classifier(**options)
    assert KEY[9:] not in str(raised.value)


def test_a_custom_decision_is_checked_like_any_other(evaluate):
    wrong = jevjudge.Decision("mine", {"late": jevjudge.NoulAnswer(7)})
    with pytest.raises(jevjudge.InvalidReplyError, match="'late'"):
        evaluate(questions={"late": Noul("Late?")}, evaluate=lambda *_: wrong)


def test_the_sync_call_works_inside_a_running_loop(jev_server):
    async def main():
        classifier = create_classifier(base_url=jev_server.url)
        together = await asyncio.gather(*(classifier.aevaluate("s", QUESTIONS) for _ in range(5)))
        return classifier.evaluate("s", QUESTIONS), together

    alone, together = asyncio.run(main())
    assert together == [alone] * 5


def broken(_):
    raise RuntimeError("the host's mistake")


async def broken_later(_):
    await asyncio.sleep(0)
    raise RuntimeError("the host's mistake")


@pytest.mark.parametrize("callback", [broken, broken_later])
@pytest.mark.parametrize("option", ["on_metric", "on_error"])
def test_an_observer_that_raises_is_logged_and_changes_no_outcome(
    evaluate, caplog, option, callback
):
    busy = httpx.Response(503, headers={"retry-after": "0"})
    assert evaluate(transport=Service(busy, normally), **{option: callback}).model == "jev"
    assert f"{option} raised" in caplog.text
    with pytest.raises(jevjudge.StatusError, match="404"):
        evaluate(transport=Service(httpx.Response(404)), **{option: callback})


def test_on_error_may_end_the_call_with_an_error_of_the_librarys(evaluate):
    def give_up(_):
        raise jevjudge.AuthenticationError("see --key")

    with pytest.raises(jevjudge.AuthenticationError, match="see --key"):
        evaluate(transport=Service(httpx.Response(503)), on_error=give_up)


def test_a_corpus_that_raises_loses_no_decision(evaluate, caplog):
    class Full(Corpus):
        add = staticmethod(broken)

    assert evaluate(record=Full()).answers
    assert "could not be recorded" in caplog.text


@pytest.mark.parametrize("option", ["body_transform", "reply_transform"])
def test_a_transform_that_raises_is_the_hosts_mistake(evaluate, option):
    with pytest.raises(RuntimeError, match="the host's mistake"):
        evaluate(**{option: broken_later})


def test_the_metric_counts_the_tokens_of_every_reply_though_one_is_refused(evaluate):
    metrics = []
    spoilt = edited(lambda said: said["answers"].clear(), headers={"x-typesafe-request-id": "r2"})
    questions = {key: Noul("word " * 600) for key in "ab"}
    with pytest.raises(jevjudge.InvalidReplyError):
        evaluate(
            "s",
            questions,
            transport=Service(normally, spoilt),
            context_tokens=1000,
            on_metric=metrics.append,
        )
    [event] = metrics
    assert (event.input_tokens, event.output_tokens) == (20, 2)
    assert (event.error, event.request_id) == ("InvalidReplyError", "r2")


def test_calls_at_once_keep_their_own_totals():
    metrics = []

    async def reply(request):
        await asyncio.sleep(0)
        return httpx.Response(
            200, json={"usage": {"input_tokens": json.loads(request.content)["state"][0]}}
        )

    async def main():
        classifier = create_classifier(
            transport=httpx.MockTransport(reply), on_metric=metrics.append
        )
        calls = [classifier.aevaluate([tokens], QUESTIONS) for tokens in range(20)]
        await asyncio.gather(*calls, return_exceptions=True)

    asyncio.run(main())
    assert sorted(event.input_tokens for event in metrics) == list(range(20))


def test_importing_the_library_changes_no_logger_of_anothers():
    script = """
import logging, httpx, httpcore
def settings():
    loggers = map(logging.getLogger, ["", "httpx", "httpcore", "httpcore.http11"])
    return [(each.level, [*each.filters], [*each.handlers]) for each in loggers]
before = settings()
import jevjudge
assert settings() == before
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
