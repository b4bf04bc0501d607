"""The host's coroutines may really suspend, whether the call is sync or async."""

import asyncio
from dataclasses import replace

import pytest

from jevjudge import ChatClient, Ruling, Seam, ToolGuard, create_classifier
from tests.judge.stand_ins import CALL, Scene, saying, wants


async def deny_later(_call):
    await asyncio.sleep(0.001)
    return Ruling("later")


class OwnSeam(Seam):
    def __init__(self):
        pass

    async def acall(self, call):
        return await deny_later(call)


class StricterGuard(ToolGuard):
    async def acall(self, call):
        return await super().acall(call) or await deny_later(call)


class GuardWithItsOwnCall(ToolGuard):
    def __call__(self, call):
        return super().__call__(call) or Ruling("later")


class PatientChat(ChatClient):
    async def acomplete(self, messages, **params):
        await asyncio.sleep(0.001)
        self.loops = {*getattr(self, "loops", ()), asyncio.get_running_loop()}
        return await super().acomplete(messages, **params)


def sync_inside_a_loop(agent):
    async def main():
        return agent.run("go")

    return asyncio.run(main())


MODES = {
    "sync": lambda agent: agent.run("go"),
    "async": lambda agent: asyncio.run(agent.arun("go")),
    "sync-inside-a-loop": sync_inside_a_loop,
}


async def risk_later(_state, questions):
    await asyncio.sleep(0.001)
    return await saying(0).aevaluate("", questions)


def hooks_that_await():
    classifier = create_classifier(evaluate=risk_later)
    return [
        deny_later,
        Seam(deny_later),
        OwnSeam(),
        StricterGuard(classifier),
        GuardWithItsOwnCall(classifier),
    ]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("hook", hooks_that_await(), ids=lambda hook: type(hook).__name__)
def test_a_hook_that_really_awaits_is_heard(hook, mode):
    scene = Scene(wants("ls"))
    MODES[mode](scene.agent(hook))
    assert scene.results() == ["error: denied: later"]


def test_a_seam_that_really_awaits_can_be_called_directly():
    assert Seam(deny_later)(CALL) == OwnSeam()(CALL) == Ruling("later")


@pytest.mark.parametrize("mode", MODES)
def test_a_chat_client_that_really_awaits_keeps_one_loop_for_the_run(mode):
    scene = Scene(wants("ls"))
    chat = scene.chat(PatientChat)
    assert MODES[mode](replace(scene.agent(), chat=chat)).text == "Done."
    [loop] = chat.loops
    assert loop.is_closed()
    assert chat.complete([]).text == "Done."
