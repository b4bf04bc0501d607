"""Halts and checkpoints: every failure leaves a point to go on from, and it can be saved."""

import asyncio
import json
import signal
from pathlib import Path

import pytest

from jevjudge import AgentError, Checkpoint, Halt, Request, Ruling, StatusError, checkpoint_of
from tests.judge.stand_ins import Scene, ask, in_turn, passes, raising, says, wants, writes, yes

FORMAT_1 = Path(__file__).parents[1] / "stored/format-1/halt.json"


def saved(error):
    return Checkpoint.from_json(error.checkpoint.to_json())


def test_a_run_goes_on_after_the_model_fails_without_running_the_tool_again():
    scene = Scene(wants("deploy"), 503, 503)
    agent = scene.agent(ask)
    halt = agent.run("go").halt
    with pytest.raises(StatusError) as first:
        agent.resume(halt, yes(halt))
    assert first.value.checkpoint.messages[-1]["content"] == "ran deploy"
    with pytest.raises(StatusError) as second:
        agent.resume(saved(first.value))
    assert agent.resume(saved(second.value)).text == "Done."
    assert (scene.ran, scene.results()) == (["deploy"], ["ran deploy"])


@pytest.mark.parametrize("kind", [KeyError, KeyboardInterrupt])
@pytest.mark.parametrize("where", ["before_llm", "before_tool", "wait_for", "verify"])
def test_a_failure_in_any_callback_loses_nothing_and_repeats_nothing(where, kind):
    scene = Scene(wants("one", "two"), says("Draft."), says("Final."))
    callbacks = {
        "before_llm": passes,
        "before_tool": ask,
        "wait_for": scene.approve,
        "verify": lambda attempt: None if attempt.answer == "Final." else "a draft",
    }
    callbacks[where] = in_turn(callbacks[where], raising(kind()), callbacks[where])
    agent = scene.agent(
        callbacks["before_tool"],
        before_llm=[callbacks["before_llm"]],
        wait_for=callbacks["wait_for"],
        verify=callbacks["verify"],
    )
    with pytest.raises(kind) as failed:
        agent.run("go")
    run = agent.resume(saved(failed.value))
    assert (run.status, run.text) == ("done", "Final.")
    assert (scene.ran, len(scene.shown), len(scene.sent)) == (["one", "two"], 2, 3)


def test_a_tool_that_a_timeout_interrupts_is_not_started_again():
    scene = Scene(wants("slow", "next"))

    async def run_until_the_tool_starts():
        async with asyncio.timeout(None) as limit:

            async def slow(arguments):
                scene.shell(arguments)
                limit.reschedule(0)
                await asyncio.sleep(60)

            await scene.agent(run=slow).arun("go")

    with pytest.raises(TimeoutError) as failed:
        asyncio.run(run_until_the_tool_starts())
    scene.agent().resume(checkpoint_of(failed.value))
    assert scene.ran == ["slow", "next"]
    assert "interrupted" in scene.results()[0]
    assert checkpoint_of(ValueError()) is None


def test_ctrl_c_under_asyncio_run_leaves_a_checkpoint():
    async def interrupt(_attempt):
        signal.raise_signal(signal.SIGINT)
        await asyncio.sleep(60)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt) as failed:
            asyncio.run(Scene().agent(verify=interrupt).arun("go"))
    finally:
        signal.signal(signal.SIGINT, before)
    assert checkpoint_of(failed.value).messages[-1]["content"] == "Done."


def test_a_checkpoint_releases_its_calls_once():
    scene = Scene(wants("deploy"))
    with pytest.raises(KeyError) as failed:
        scene.agent(raising(KeyError())).run("go")
    scene.agent().resume(failed.value.checkpoint)
    with pytest.raises(AgentError, match="has run already"):
        scene.agent().resume(saved(failed.value))
    assert scene.ran == ["deploy"]


def test_a_halt_read_as_a_checkpoint_still_needs_its_approval():
    scene = Scene(wants("deploy"))
    point = Checkpoint.from_json(scene.agent(ask).run("go").halt.to_json())
    assert scene.agent().resume(point).status == "pending"


def test_a_halt_of_format_1_has_the_same_key_wherever_it_is_read():
    text = FORMAT_1.read_text()
    halt = Halt.from_json(text)
    assert halt.key == Halt.from_json(json.dumps(json.loads(text), indent=2)).key
    assert halt.key == Halt.from_json(halt.to_json()).key
    assert halt.key != Halt.from_json(text.replace('"r1"', '"r2"')).key


def test_a_lone_surrogate_from_the_model_neither_ends_the_run_nor_spoils_its_halt():
    scene = Scene(writes('{"command": "cat \udcff"}'))
    halt = Halt.from_json(scene.agent(ask).run("go").halt.to_json().encode())
    assert scene.agent(ask).resume(halt, yes(halt)).status == "done"
    assert scene.ran == ["cat \udcff"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"attempts":0}}', "", "not a saved halt"),
        ('"format":2', '"format":3', "format 3"),
        ('"key"', '"lock"', "incomplete"),
    ],
)
def test_a_damaged_halt_is_refused(old, new, said):
    text = Scene(wants("ls")).agent(ask).run("go").halt.to_json()
    with pytest.raises(AgentError, match=said):
        Halt.from_json(text.replace(old, new))


def test_a_request_that_is_not_plain_json_is_named_when_the_halt_is_saved():
    odd = Ruling(requests=(Request("Sure?", {"paths": {"a"}}),))
    with pytest.raises(AgentError, match=r"not plain JSON.*set"):
        Scene(wants("ls")).agent(lambda _: odd).run("go").halt.to_json()
