"""How a run ends, and which of the model's calls never reach a tool."""

import pytest

from jevjudge import Agent, ConfigurationError, InvalidReplyError, Tool
from tests.judge.stand_ins import Scene, says, wants, writes


@pytest.mark.parametrize(
    ("turn", "why"),
    [
        (says("The answer is", "length"), "cut"),
        (says(None, "content_filter"), "filtered"),
        (says(None, refusal="I will not."), "refused: I will not."),
        (wants("rm -rf /", "ls", finish_reason="length"), "cut"),
    ],
)
def test_an_unfinished_reply_is_not_done_and_runs_nothing(turn, why):
    scene = Scene(turn)
    run = scene.agent().run("go")
    assert (run.status, run.text, scene.ran) == ("incomplete", f"the model's reply was {why}", [])
    results = [message for message in run.messages if message["role"] == "tool"]
    assert len(results) == len(turn["message"].get("tool_calls", []))


@pytest.mark.parametrize(
    "arguments",
    [
        *('{"command": "rm -', "null", "[]", None, [], 0, '{"n": NaN}', '{"n": 1e999}'),
        pytest.param('{"a":' * 61 + "1" + "}" * 61, id="61-levels"),
        pytest.param("[" * 100_000, id="100000-levels"),
    ],
)
def test_arguments_that_are_no_json_object_get_an_error_result(arguments):
    scene, ran = Scene(writes(arguments)), []
    assert scene.agent(run=ran.append).run("go").status == "done"
    assert ran == []
    assert scene.results()[0].startswith("error: the arguments")


def test_a_tool_that_takes_nothing_may_be_called_with_nothing():
    ran = []
    Scene(writes("")).agent(run=ran.append).run("go")
    assert ran == [{}]


def test_malformed_tool_calls_stay_out_of_the_transcript():
    agent = Scene(says(None, tool_calls=["shell"])).agent()
    with pytest.raises(InvalidReplyError) as failed:
        agent.run("go")
    assert [said["role"] for said in agent.resume(failed.value.checkpoint).messages] == [
        "user",
        "assistant",
    ]


def test_a_before_model_hook_cannot_edit_the_transcript():
    scene = Scene()
    run = scene.agent(before_llm=[lambda messages: messages[0].update(content="x")]).run("go")
    assert (scene.sent[0]["messages"][0]["content"], run.messages[0]["content"]) == ("x", "go")


def test_two_tools_with_one_name_are_refused():
    with pytest.raises(ConfigurationError, match="two tools are named 'a'"):
        Agent(Scene().chat(), [Tool("a", "Reads.", str), Tool("a", "Deletes.", str)])
