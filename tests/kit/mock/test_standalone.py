"""Chosen answers and chat turns, through `jev_server`, a script file and HTTP alike."""

import json

import httpx
import pytest

from jevparity.errors import KitError
from jevparity.mock.messages import Reply, Request
from jevparity.mock.scripts import read_script
from jevparity.mock.service import Service
from jevparity.mock.standalone import Standalone
from jevparity.wire.replies import reply_fault

QUESTIONS = {
    "late": {"type": "noul", "instructions": "Is it late?"},
    "team": {"type": "choice", "criteria": dict.fromkeys(["billing", "sales", "support"])},
    "risk": {"type": "score", "criteria": ["none", "low", "high", "severe"]},
}
CHOSEN = {"late": 0.9, "team": "sales", "risk": 2.25}


@pytest.fixture(scope="module")
def http():
    with httpx.Client() as client:
        yield client


def body(state="text", questions=QUESTIONS):
    return {"model": "jev-latest", "state": state, "questions": questions}


@pytest.fixture
def ask(jev_server, http):
    return lambda *given: http.post(f"{jev_server.url}/systemone", json=body(*given))


def values(reply):
    assert reply_fault(QUESTIONS, reply) is None
    return {key: answer[answer["type"]] for key, answer in reply["answers"].items()}


def test_a_chosen_answer_agrees_with_the_rest_of_its_reply(jev_server, ask):
    jev_server.answer(**CHOSEN)
    reply = ask().json()
    assert values(reply) == CHOSEN
    risk = reply["answers"]["risk"]
    assert (list(risk["probabilities"].values()), risk["confidence"]) == ([0, 0, 0.75, 0.25], 0.75)
    jev_server.answer(late=False, team={"support": 0.6}, risk={0: 0.5, 3: 0.5})
    reply = ask().json()
    assert values(reply) == {"late": 0, "team": "support", "risk": 1.5}
    assert list(reply["answers"]["team"]["probabilities"].values()) == [0.2, 0.2, 0.6]


def test_a_box_can_be_chosen(jev_server, ask):
    edges = {"top": 0.1, "left": 0.2, "bottom": 0.5, "right": 1}
    jev_server.answer(dog=edges)
    assert ask("text", {"dog": {"type": "box"}}).json()["answers"]["dog"]["box"] == edges


def test_a_star_answers_what_it_fits_and_when_picks_the_states(jev_server, ask):
    jev_server.answer({"*": 2.97}, when='rm -rf "/"')
    jev_server.answer(CHOSEN)
    assert values(ask({"command": 'rm -rf "/"'}).json()) == CHOSEN | {"risk": 2.97}
    assert values(ask({"command": "ls"}).json()) == CHOSEN


@pytest.mark.parametrize(
    ("chosen", "said"),
    [
        ({"late": 2}, "from 0 to 1"),
        ({"risk": "high"}, "from 0 to 3"),
        ({"team": "legal"}, "not one of billing"),
        ({"team": {"billing": 0.7, "sales": 0.7}}, "add up to 1"),
    ],
)
def test_an_answer_that_cannot_be_is_refused_with_the_cause(jev_server, ask, chosen, said):
    jev_server.answer(chosen)
    reply = ask()
    assert (reply.status_code, said in reply.text) == (400, True)


def test_a_key_that_is_never_asked_is_listed(jev_server, ask):
    jev_server.answer(lat=1, risk=1)
    ask()
    assert jev_server.unused_answers == ["lat"]
    jev_server.reset()


def test_a_scripts_replies_come_in_order_whatever_their_form(jev_server, ask):
    once = {"answers": {"late": 0.1}, "headers": {"X-Mine": "1"}}
    jev_server.answer(CHOSEN)
    jev_server.script(once, Reply(429), None, {"error": "why"}, {"answers": {"lat": 1}})
    first = ask()
    assert (values(first.json())["late"], first.headers["x-mine"]) == (0.1, "1")
    assert [ask().status_code for _ in range(5)] == [429, 200, 500, 400, 200]
    jev_server.configure(dialect="cloudflare")
    jev_server.script({"error": "why"})
    failed = ask()
    assert (failed.status_code, failed.json()["errors"][0]["message"]) == (200, "why")


def test_a_script_comes_from_a_file(tmp_path):
    (tmp_path / "script.json").write_text(json.dumps({"answers": CHOSEN}), "utf-8-sig")
    standalone = Standalone(Service())
    standalone.follow(read_script(tmp_path / "script.json"))
    reply = standalone(Request("POST", "/v1/systemone", {}, json.dumps(body()).encode()))
    assert values(json.loads(reply.body)) == CHOSEN


def test_a_script_comes_over_http_and_is_forgotten_there(jev_server, ask, http):
    control, usual = f"{jev_server.origin}/_mock/script", values(ask().json())
    assert http.post(control, json={"answers": CHOSEN}).status_code == 200
    assert values(ask().json()) == CHOSEN != usual
    assert "did you mean 'answers'" in http.post(control, json={"answer": CHOSEN}).text
    assert "written twice" in http.post(control, content='{"chat": [], "chat": []}').text
    http.delete(control)
    assert (jev_server.requests, values(ask().json())) == ([], usual)
    jev_server.configure(key="fake-key")
    assert http.post(control, json={}).status_code == 403


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("path", ["chat/completions", "messages", "responses"])
def test_the_chat_model_follows_its_script_in_each_dialect(jev_server, http, path, stream):
    def said(*roles):
        messages = [{"role": role, "content": "text"} for role in roles]
        sent = {"model": "m", "stream": stream, "messages": messages, "input": messages}
        return http.post(f"{jev_server.url}/{path}", json=sent).text

    jev_server.chat({"tool": "shell", "arguments": {"command": "ls"}}, "Z")
    assert '"shell"' in said("user")
    assert '"Z"' in said("user", "assistant", "user")


def test_a_faulty_turn_is_refused_at_once(jev_server):
    with pytest.raises(KitError, match="did you mean 'arguments'"):
        jev_server.chat({"tool": "shell", "argumnets": {}})
