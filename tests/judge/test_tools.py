"""What the model is told of a tool, and what a tool is told of its call."""

import os

import pytest

from jevjudge import Agent, AgentError, Halt, Tool, ToolError, current_call
from tests.judge.stand_ins import Scene, ask, raising, wants, yes


def test_an_exceptions_text_goes_to_the_log_and_not_to_the_model(caplog):
    scene = Scene(wants("ls"))
    scene.agent(run=raising(OSError("postgres://me:hunter2@db"))).run("go")
    assert scene.results() == ["error: the tool failed (OSError)"]
    assert "hunter2" in caplog.text


def test_a_tool_error_is_meant_for_the_model():
    scene = Scene(wants("ls"))
    scene.agent(run=raising(ToolError("no such folder"))).run("go")
    assert scene.results() == ["error: no such folder"]


def test_a_file_name_that_is_not_utf8_reaches_the_model_escaped():
    scene = Scene(wants("ls"))
    assert scene.agent(run=lambda _: os.fsdecode(b"caf\xe9.txt")).run("go").status == "done"
    assert scene.results() == ["caf\\udce9.txt"]


@pytest.mark.parametrize("given", [(), ({"type": "object"},)])
def test_a_tools_schema_always_has_properties(given):
    scene = Scene()
    Agent(scene.chat(), [Tool("now", "The time.", str, *given)]).run("go")
    [declared] = scene.sent[0]["tools"]
    assert declared["function"]["parameters"] == {"type": "object", "properties": {}}


@pytest.mark.parametrize("is_async", [False, True])
def test_a_tool_reads_the_key_that_its_saved_halt_has(is_async):
    scene = Scene(wants("ls"), wants("ls"))

    async def later(_):
        return current_call().key

    agent = scene.agent(ask, run=later if is_async else lambda _: current_call().key)
    first = agent.run("go").halt
    second = agent.resume(Halt.from_json(first.to_json()), yes(first)).halt
    agent.resume(second, yes(second))
    assert scene.results() == [first.key, second.key]
    assert first.key != second.key
    with pytest.raises(AgentError, match="inside a tool"):
        current_call()
