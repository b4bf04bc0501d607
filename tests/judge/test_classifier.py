"""What the conformance suite cannot see from outside: the async twin, limits, and recording."""

import asyncio
import json
import logging
import socket
import threading
import time
import traceback

import httpx
import pytest

import jevjudge
from jevjudge import Choice, Corpus, Noul, Score, create_classifier
from jevjudge.net.endpoint import MAX_RETRY_WAIT
from jevparity.mock.messages import Reply
from jevparity.mock.structured import StructuredModel
from tests.support import Run

QUESTIONS = {
    "late": Noul("Late?"),
    "team": Choice("Who?", {"b": None, "a": "x"}),
    "mood": Score("Mood?", ["lo", "hi"]),
}
KEY = "fake/key+0123456789abcdef"


@pytest.fixture(params=["sync", "async"])
def evaluate(request, jev_server):
    def call(state="text", questions=QUESTIONS, **options):
        classifier = create_classifier(**{"base_url": jev_server.url} | options)
        if request.param == "sync":
            return classifier.evaluate(state, questions)
        return asyncio.run(classifier.aevaluate(state, questions))

    return call


def test_retries_and_callbacks_of_either_kind_work_in_either_mode(evaluate, jev_server):
    async def on_error(info):
        await asyncio.sleep(0.001)
        return "retry"

    metrics = []
    jev_server.script(Reply(400, headers={"Retry-After": "0"}))
    decision = evaluate(on_error=on_error, on_metric=metrics.append)
    assert (list(decision.answers), len(jev_server.requests)) == (list(QUESTIONS), 2)
    assert [metric.input_tokens for metric in metrics] == [decision.usage.input_tokens]


def test_it_gives_up_when_told_to_wait_past_its_cap(evaluate, jev_server):
    jev_server.script(Reply(429, headers={"Retry-After": str(MAX_RETRY_WAIT + 1)}))
    with pytest.raises(jevjudge.StatusError) as raised:
        evaluate()
    assert (raised.value.retry_after, len(jev_server.requests)) == (MAX_RETRY_WAIT + 1, 1)


def test_the_deadline_covers_headers_that_trickle(evaluate):
    def trickle(listener):
        with listener.accept()[0] as connection:
            try:
                for byte in b"HTTP/1.1 200 OK\r\nX: " + b"x" * 100:
                    connection.send(bytes([byte]))
                    time.sleep(0.1)
            except OSError:
                pass

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, args=[listener], daemon=True).start()
        with pytest.raises(jevjudge.DeadlineError):
            evaluate(
                base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=0.5, retries=0
            )


@pytest.mark.parametrize(
    "echo", [KEY, KEY[:14], KEY.replace("/", "\\/"), KEY.replace("/", "%2F").replace("+", "%2B")]
)
def test_an_echoed_key_reaches_no_error_repr_or_log(
    evaluate, jev_server, monkeypatch, caplog, echo
):
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    jev_server.script(Reply(400, f"bad token {echo}!".encode(), {"X-Echo": echo}))
    with pytest.raises(jevjudge.StatusError, match=r"bad token \[redacted\]!") as raised:
        evaluate()
    said = "".join(traceback.format_exception(raised.value)) + caplog.text
    assert "01234" not in said + repr(create_classifier(headers={"X-Token": KEY}))


def test_a_key_echoed_as_the_model_reaches_no_metric(evaluate, jev_server, monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
    jev_server.script(Reply(200, json.dumps(evaluate().to_wire() | {"model": KEY}).encode()))
    metrics = []
    assert KEY not in repr([evaluate(on_metric=metrics.append), metrics])


def test_an_injected_client_never_follows_a_redirect(jev_server):
    jev_server.script(Reply(307, headers={"Location": f"{jev_server.url}/systemone"}))
    with httpx.Client(follow_redirects=True) as client, pytest.raises(jevjudge.StatusError):
        create_classifier(base_url=jev_server.url, transport=client).evaluate("s", QUESTIONS)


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
    ],
)
def test_options_that_cannot_work_are_refused_at_once(options):
    with pytest.raises(jevjudge.ConfigurationError) as raised:
        create_classifier(**options)
    assert KEY[9:] not in str(raised.value)


def test_a_roster_of_2000_and_500_questions_just_work(evaluate, jev_server):
    roster = [{"name": f"tool-{at}", "description": "Does a thing. " * 9} for at in range(2000)]
    questions = {"pick": jevjudge.choice_over(roster)} | {
        f"q{at}": Noul(f"{at} " + "so " * 200) for at in range(500)
    }
    decision = evaluate(questions=questions)
    assert list(decision.answers) == list(questions)
    assert len(decision.choice("pick").probabilities) == 2000
    assert not decision.calibrated
    assert {request.reply.status for request in jev_server.requests} == {200}


def test_the_llm_backend_can_ask_each_question_apart(evaluate, jev_server):
    jev_server.mock.chat = StructuredModel("chat-mock", "a", 1, {})
    decision = evaluate(
        style="llm", client=jevjudge.ChatClient(jev_server.url, "m"), per_question=True
    )
    calls = jev_server.mock.requests("chat")
    assert [b"Late?" in call.body for call in calls] == [True, False, False]
    assert (decision.choice("team").choice, decision.usage.input_tokens) == ("a", 21)


def test_a_recorded_corpus_replays_and_runs_as_fixtures(evaluate, jev_server, tmp_path):
    corpus, state = Corpus(), {"z": [1], "a": "é"}
    live = evaluate(state, record=corpus)
    state["z"].append(2)
    corpus.save(tmp_path / "corpus.json")
    static = {"style": "static", "decisions": Corpus.load(tmp_path / "corpus.json")}
    assert evaluate({"a": "é", "z": [1]}, **static) == live
    with pytest.raises(jevjudge.MissingRecordError):
        evaluate(state, **static)
    assert len(jev_server.requests) == 1
    assert Run(tmp_path / "out", "--fixtures", tmp_path / "corpus.json", "-k", "own/").status == 0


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
