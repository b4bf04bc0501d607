"""Hysteresis, judge files, saved halts, and deny-only over any chain."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import jevjudge
from jevjudge import (
    Agent,
    Answer,
    ChatClient,
    Halt,
    Noul,
    Request,
    Ruling,
    Tool,
    ToolCall,
    ToolGuard,
)
from jevparity.mock.answers import decision, valued
from jevparity.mock.chat import scripted_model

CALL = ToolCall("1", "shell", {"command": "ls"})
GUARD = {
    "on": ["arguments"],
    "ask": {"risk": {"type": "score", "instructions": "Risk?", "criteria": ["0", "1", "2", "3"]}},
    "rule": {"kind": "bands", "ask_at": 1.5, "deny_at": 2.5},
}


def saying(*values):
    """A classifier that gives each value in turn, and then the last one again."""
    left = list(values)

    def evaluate(_state, questions):
        value = left.pop(0) if len(left) > 1 else left[0]
        said = {key: valued(jevjudge.question_to_wire(q), value) for key, q in questions.items()}
        return jevjudge.decode_decision(decision(said), questions)

    return jevjudge.create_classifier(evaluate=evaluate)


def band(ruling):
    return "allow" if ruling is None else "ask" if ruling.requests else "deny"


def test_hysteresis_delays_only_the_way_down_and_only_for_the_same_call():
    guard = ToolGuard(saying(1.45, 1.55, 1.45, 1.45, 1.35, 1.45), hysteresis=0.1)
    other = ToolCall("2", "shell", {"command": "pwd"})
    calls = [CALL, CALL, CALL, other, CALL, CALL]
    assert [band(guard(call)) for call in calls] == [
        "allow",
        "ask",
        "ask",
        "allow",
        "allow",
        "allow",
    ]


def test_a_boundary_that_a_question_can_never_reach_is_refused_even_when_failing_open():
    ask = {"harmful": Noul("Harmful?")}
    never = jevjudge.judge(ask=ask, rule=jevjudge.bands(1.5, 2.5), fail_closed=False)
    with pytest.raises(jevjudge.ConfigurationError, match="never reach"):
        never.as_guardrail(saying(0.99))(CALL)
    own = jevjudge.bands(1.5, 2.5, per_question={"harmful": (0.3, 0.7)})
    assert jevjudge.judge(ask=ask, rule=own).rule(saying(0.99), "s").kept == ("deny",)


def test_judges_load_from_files_however_they_are_saved(tmp_path):
    (tmp_path / "guard.json").write_text(json.dumps(GUARD, indent=1), "utf-8-sig", newline="\r\n")
    assert band(jevjudge.load_judge(tmp_path / "guard.json").as_guardrail(saying(2))(CALL)) == "ask"
    stage = {"ask": {"fits": {"type": "each_item", "instructions": "Fits?"}}}
    stages = [stage | {"rule": {"kind": "top_k", "k": 2}}, stage | {"rule": {"kind": "one"}}]
    (tmp_path / "router.json").write_text(json.dumps({"tree": stages}))
    route = jevjudge.load_judge(tmp_path / "router.json").as_route(
        saying(0.6), dict.fromkeys("cba", "x")
    )
    assert route("task") == jevjudge.Route("a", {"a": 0.6, "b": 0.6})


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"on"', '"fail_close": true, "on"', "fail_close"),
        ("2.5", "0.5", "out of order"),
        ("2.5", '"2.5"', "deny_at"),
        ('["0", "1", "2", "3"]', '["0"]', "'risk'"),
        ('"ask_at": 1.5', '"ask_at": 1.5, "ask_at": 2', "twice"),
        ("}}", "}", "line 1"),
    ],
)
def test_a_faulty_judge_file_is_named_with_its_fault(tmp_path, old, new, said):
    (tmp_path / "guard.json").write_text(json.dumps(GUARD).replace(old, new, 1))
    with pytest.raises(jevjudge.ConfigurationError, match=rf"guard\.json.*{said}"):
        jevjudge.load_judge(tmp_path / "guard.json")


def test_a_misspelt_on_never_leaves_a_guard_judging_nothing(tmp_path):
    (tmp_path / "guard.json").write_text(json.dumps(GUARD | {"on": ["args"], "fail_closed": False}))
    with pytest.raises(jevjudge.ConfigurationError, match="'args'"):
        jevjudge.load_judge(tmp_path / "guard.json").as_guardrail(saying(0))(CALL)


@pytest.fixture
def agent(jev_server):
    jev_server.mock.chat = scripted_model([[("shell", {"command": "ls"})]])
    ran = []
    return Agent(ChatClient(jev_server.url, "m"), [Tool("shell", "d", ran.append)]), ran


def test_a_saved_halt_resumes_and_a_hook_that_now_denies_still_wins(agent):
    plain, ran = agent
    guarded = plain.guarded(ToolGuard(saying(2, 2.04)))
    halt = Halt.from_json(guarded.run("go").halt.to_json())
    yes = Answer(halt.request.id, ok=True)
    assert guarded.guarded(lambda _: Ruling("new policy")).resume(halt, yes).status == "done"
    assert guarded.resume(halt, Answer(halt.request.id, "no")).status == "done"
    assert ran == []
    assert guarded.resume(halt, yes).status == "done"
    assert ran == [{"command": "ls"}]
    with pytest.raises(jevjudge.AgentError, match="not a saved halt"):
        Halt.from_json(halt.to_json()[:-5])


def test_two_hooks_with_one_prompt_need_two_approvals(agent):
    plain, ran = agent
    twice = plain.guarded(*[lambda _: Ruling(requests=(Request("Sure?"),))] * 2)
    first = twice.run("go").halt
    second = twice.resume(first, Answer(first.request.id, True)).halt
    assert ran == []
    assert twice.resume(second, Answer(second.request.id, True)).status == "done"
    assert len(ran) == 1


rulings = st.sampled_from(
    [None, Ruling("no"), Ruling(requests=(Request("Sure?"),)), Ruling(arguments={"a": 1})]
)


@given(st.lists(rulings, max_size=5), st.integers(0, 5), st.floats(0, 3))
def test_a_judge_never_removes_a_denial_a_request_or_a_rewrite(others, place, risk):
    hooks = [lambda _, ruling=ruling: ruling for ruling in others]
    without = jevjudge.compose_before_tool(*hooks)(CALL)
    hooks.insert(place, ToolGuard(saying(risk)))
    judged = jevjudge.compose_before_tool(*hooks)(CALL)
    if judged.denial is None:
        assert (without.denial, without.arguments) == (None, judged.arguments)
        assert all(request in judged.requests for request in without.requests)
