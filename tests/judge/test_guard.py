"""Fail-open covers an outage alone, and `only` cannot miss its tool unseen."""

import json
from dataclasses import replace

import pytest

from jevjudge import (
    Agent,
    ConfigurationError,
    Noul,
    Tool,
    ToolCall,
    ToolGuard,
    bands,
    compose_before_tool,
    create_classifier,
    judge,
)
from tests.judge.stand_ins import CALL, Scene, answering, band, raising, saying, wants

TOO_LONG = {"detail": {"error_type": "max_tokens_exceeded", "message": "too long"}}
OUTAGES = {
    **{str(status): answering(status) for status in (400, 401, 408, 429, 500, 529)},
    "garbled": answering(200, text="<html>"),
    "custom-backend-down": create_classifier(evaluate=raising(ConnectionResetError())),
}
OTHER_FAILURES = {
    **{str(status): answering(status) for status in (403, 404, 413, 422, 431)},
    "too-many-tokens": answering(400, json=TOO_LONG),
    "static-miss": create_classifier(style="static", decisions=[]),
    "custom-backend-bug": create_classifier(evaluate=raising(ValueError("hunter2"))),
}


@pytest.mark.parametrize("name", OUTAGES)
def test_an_outage_is_logged_and_passes_only_a_guard_that_fails_open(name, caplog):
    assert band(ToolGuard(OUTAGES[name])(CALL)) == "deny"
    assert band(ToolGuard(OUTAGES[name], fail_closed=False)(CALL)) == "allow"
    assert "'shell' passes on unjudged" in caplog.text


@pytest.mark.parametrize("name", OTHER_FAILURES)
def test_any_other_failure_is_logged_and_denies_even_when_failing_open(name, caplog):
    ruling = ToolGuard(OTHER_FAILURES[name], fail_closed=False)(CALL)
    assert band(ruling) == "deny"
    assert "'shell' is denied" in caplog.text
    assert "hunter2" not in caplog.text + ruling.denial


@pytest.mark.parametrize(
    "value",
    ["\ud800", float("nan"), "rm -rf / " * 200_000, json.loads("[" * 200 + "]" * 200)],
    ids=["surrogate", "nan", "huge", "deep"],
)
def test_a_call_cannot_switch_off_a_guard_that_fails_open(value, jev_server):
    guard = ToolGuard(create_classifier(base_url=jev_server.url), fail_closed=False)
    assert "could not rule" in guard(ToolCall("1", "shell", {"command": value})).denial


@pytest.mark.parametrize("fail_closed", [True, False])
@pytest.mark.parametrize("error", [KeyError("cmd"), ConnectionError()])
def test_a_mistake_in_on_raises(error, fail_closed):
    ask, rule = {"harm": Noul("Harmful?")}, bands(0.3, 0.7)
    broken = judge(on=raising(error), ask=ask, rule=rule, fail_closed=fail_closed)
    with pytest.raises(type(error)):
        broken.as_guardrail(saying(0))(CALL)


def agent_with(*names, **hooks):
    return Agent(Scene().chat(), [Tool(name, "", str) for name in names], **hooks)


@pytest.mark.parametrize("only", [{"Shell"}, "shel", ["read", "shell "], {"bash"}])
def test_an_only_that_misses_its_tool_raises_when_the_agent_is_made(only):
    guard = ToolGuard(saying(3), only=only)
    for hooks in ({"before_tool": [compose_before_tool(guard)]}, {"guardrails": [guard]}):
        with pytest.raises(ConfigurationError, match=r"only names .*'shell'"):
            agent_with("shell", "read", **hooks)


def test_a_guard_that_the_agent_cannot_see_raises_before_the_tool_runs():
    scene, guard = Scene(wants("rm -rf /")), ToolGuard(saying(3), only={"shel"})
    with pytest.raises(ConfigurationError, match="is 'shell' meant"):
        scene.agent(lambda call: guard(call)).run("go")
    assert scene.ran == []
    with pytest.raises(ConfigurationError, match="is 'shell' meant"):
        ToolGuard(saying(3), only={"Shell"})(CALL)


def test_one_guard_serves_agents_with_different_tools():
    guard = ToolGuard(saying(3), only=iter(["shell", "deploy"]))
    agent_with("shell", "shell2", before_tool=[guard, ToolGuard(saying(3), only={"task"})])
    assert [band(guard(replace(CALL, name=name))) for name in ("shell2", "shell")] == [
        "allow",
        "deny",
    ]


@pytest.mark.parametrize("only", [set(), [Tool("shell", "", str)]])
def test_an_only_that_names_nothing_raises(only):
    with pytest.raises(ConfigurationError, match="only takes the names"):
        ToolGuard(saying(3), only=only)


def test_hysteresis_delays_only_the_way_down_and_only_for_the_same_call():
    guard = ToolGuard(saying(1.45, 1.55, 1.45, 1.45, 1.35, 1.45), hysteresis=0.1)
    call = ToolCall("1", "shell", {"command": "ls", "cwd": "/"})
    reordered = ToolCall("2", "shell", {"cwd": "/", "command": "ls"})
    found = [band(guard(each)) for each in (call, call, reordered, CALL, call, call)]
    assert found == ["allow", "ask", "ask", "allow", "allow", "allow"]
