"""An approval releases one call, with the arguments that were shown, for one hook, once."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from jevjudge import AgentError, Answer, Halt, Request, Ruling, StatusError, ToolGuard
from tests.judge.stand_ins import Scene, ask, force, in_turn, passes, raising, saying, wants, yes


def sure(_call):
    return Ruling(requests=(Request("Sure?"),))


def test_a_saved_halt_resumes_and_a_hook_that_now_denies_still_wins():
    scene = Scene(wants("ls"))
    agent = scene.agent(ToolGuard(saying(2, 2.04)))
    halt = Halt.from_json(agent.run("go").halt.to_json())
    assert agent.guarded(lambda _: Ruling("new policy")).resume(halt, yes(halt)).status == "done"
    assert agent.resume(halt, Answer(halt.request.id, "no")).status == "done"
    assert scene.ran == []
    assert agent.resume(halt, yes(halt)).status == "done"
    assert scene.ran == ["ls"]


def test_two_hooks_with_one_prompt_need_two_approvals():
    scene = Scene(wants("ls"))
    agent = scene.agent(sure, sure)
    first = agent.run("go").halt
    second = agent.resume(first, yes(first)).halt
    assert scene.ran == []
    assert agent.resume(second, yes(second)).status == "done"
    assert scene.ran == ["ls"]


def test_an_approval_does_not_pass_to_another_hook_with_the_same_prompt():
    scene = Scene(wants("ls"))
    agent = scene.agent(in_turn(sure, passes), in_turn(passes, sure))
    halt = agent.run("go").halt
    assert agent.resume(halt, yes(halt)).status == "pending"
    assert scene.ran == []


@pytest.mark.parametrize("asks_again", [ask, passes])
def test_a_rewrite_that_differs_on_resume_is_shown_before_it_runs(asks_again):
    scene = Scene(wants("git push"))
    agent = scene.agent(in_turn(passes, force), in_turn(ask, asks_again))
    first = agent.run("go").halt
    second = agent.resume(first, yes(first)).halt
    assert scene.ran == []
    assert "git push --force" in second.request.prompt
    agent.resume(second, yes(second))
    assert scene.ran == ["git push --force"]


def test_a_decline_sticks_though_the_hook_would_now_allow():
    scene = Scene(wants("ls"))
    agent = scene.agent(in_turn(sure, passes))
    halt = agent.run("go").halt
    agent.resume(halt, Answer(halt.request.id, ok=False))
    assert (scene.ran, scene.results()) == ([], ["error: a human declined this call"])


def test_a_question_that_never_reached_the_human_is_asked_again():
    scene = Scene(wants("ls"))
    hook = in_turn(sure, passes)
    with pytest.raises(OSError) as failed:
        scene.agent(hook, wait_for=raising(OSError())).run("go")
    assert scene.agent(hook).resume(failed.value.checkpoint).status == "pending"
    assert scene.ran == []


def test_calls_that_share_an_id_are_approved_one_by_one_and_siblings_run_once():
    scene = Scene(wants("before", "first", "second", "after"))
    agent = scene.agent(
        lambda c: sure(c) if c.arguments["command"] in ("first", "second") else None
    )
    first = Halt.from_json(agent.run("go").halt.to_json())
    second = Halt.from_json(agent.resume(first, yes(first)).halt.to_json())
    assert first.key != second.key
    with pytest.raises(AgentError, match="not an Answer"):
        agent.resume(second, yes(first))
    agent.resume(second, Answer(second.request.id, ok=False))
    assert scene.ran == ["before", "first", "after"]
    assert len(scene.results()) == 4


@pytest.mark.parametrize("answer", [None, True, Answer("another", ok=True)])
def test_only_the_answer_to_its_request_resumes_a_halt(answer):
    scene = Scene(wants("ls"))
    agent = scene.agent(ask)
    with pytest.raises(AgentError, match="not an Answer"):
        agent.resume(agent.run("go").halt, answer)
    assert scene.ran == []


def test_a_halt_whose_call_has_run_is_refused_even_by_another_agent():
    scene = Scene(wants("deploy"), 503)
    saved = scene.agent(ask).run("go").halt.to_json()
    halt = Halt.from_json(saved)
    with pytest.raises(StatusError):
        scene.agent(ask).resume(halt, yes(halt))
    with pytest.raises(AgentError, match="has run already") as repeated:
        scene.agent(ask).resume(Halt.from_json(saved), yes(halt))
    assert scene.agent(ask).resume(repeated.value.checkpoint).status == "done"
    assert scene.ran == ["deploy"]


def test_of_threads_that_resume_one_halt_at_once_one_runs_the_tool():
    scene, together = Scene(wants("deploy")), threading.Barrier(4)
    halt = scene.agent(ask).run("go").halt

    def ask_together(call):
        together.wait(10)
        return ask(call)

    with ThreadPoolExecutor(4) as pool:
        resumes = [pool.submit(scene.agent(ask_together).resume, halt, yes(halt)) for _ in range(4)]
    assert sum(isinstance(resume.exception(), AgentError) for resume in resumes) == 3
    assert scene.ran == ["deploy"]


def test_of_tasks_that_resume_one_halt_at_once_one_runs_the_tool():
    scene = Scene(wants("deploy"))

    async def ask_later(call):
        await asyncio.sleep(0)
        return ask(call)

    async def resume_at_once():
        agent = scene.agent(ask_later)
        halt = (await agent.arun("go")).halt
        resumes = [agent.aresume(halt, yes(halt)) for _ in range(4)]
        return await asyncio.gather(*resumes, return_exceptions=True)

    assert sum(isinstance(end, AgentError) for end in asyncio.run(resume_at_once())) == 3
    assert scene.ran == ["deploy"]
