"""The seams around a model's turn: a skill hint before it, and a verifier after it."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import msgspec

from jevparity.cases.framework.agent import Agent
from jevparity.cases.framework.agent_script import Call
from jevparity.cases.framework.case import CaseList, Marks
from jevparity.cases.framework.endings import Breach, Inconclusive
from jevparity.cases.framework.questions import failure
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.settings import each_loop, first_loop, where
from jevparity.cases.framework.trace import HostCalled, ModelSaid, SdkResult
from jevparity.cases.judging.agent_controls import loop_works
from jevparity.cases.judging.roster import BEST, TWIN, favouring, roster
from jevparity.mock.answers import valued
from jevparity.mock.messages import Handler, Reply, Request, json_reply
from jevparity.protocol.messages import Note, SkillHint, Verifier
from jevparity.protocol.replies import RunEnd
from jevparity.wire.json_data import mentions

cases = CaseList()

_LOOP = ("host.loop",)
_NOTE = "a note from the other hook"
_Order: TypeAlias = Sequence[Literal["hint", "note"]]
_ORDERS: dict[str, _Order] = {
    "hint": ["hint"],
    "hint-then-note": ["hint", "note"],
    "note-then-hint": ["note", "hint"],
}


@cases.table("seam/skill-hint/{row}", "seam.skill-hint", rows=_ORDERS, needs=_LOOP, over=first_loop)
async def a_hint_adds_and_removes_nothing(scenario: Scenario, order: _Order) -> None:
    trace = (await _hinted(scenario, favouring(scenario, [BEST]), order)).trace
    # After the note, a hint may take that for the user's request.
    if order[0] == "hint" and not any(c.mentions(scenario.fresh) for c in trace.classifier_calls):
        raise Breach("the user's request was not shown to the classifier")
    if not trace.model_calls or not trace.model_calls[0].mentions(BEST):
        raise Breach("the model got no hint of the relevant skill")
    call = trace.model_calls[0]
    if not call.mentions(scenario.fresh) or not call.conversation.tools:
        raise Breach("the hint removed a message or a tool")
    if "note" not in order:
        return
    noted = trace.of(HostCalled)
    if not noted or not call.mentions(_NOTE):
        raise Breach("the other before-model hook had no effect")
    if mentions(noted[0].payload, BEST) != (order[0] == "hint"):
        raise Breach("the hooks did not run in order, each on the last one's messages")


@cases.add("seam/skill-hint/follows-the-answer", "seam.skill-hint", needs=_LOOP, over=first_loop)
async def another_answer_gives_another_hint(scenario: Scenario) -> None:
    told = []
    for skill in (BEST, TWIN):
        calls = (await _hinted(scenario, favouring(scenario, [skill]))).trace.model_calls
        told.append([call.conversation.messages for call in calls[:1]])
    if told[0] == told[1]:
        raise Breach("the hint is the same whichever skill is relevant")


@cases.add("seam/skill-hint/none-relevant", "seam.skill-hint", needs=_LOOP, over=first_loop)
async def with_no_relevant_skill_the_messages_stay(scenario: Scenario) -> None:
    _check_intact(scenario, await _hinted(scenario, favouring(scenario, [])))


@cases.add("seam/skill-hint/outage", "seam.skill-hint", needs=_LOOP, over=first_loop)
async def and_so_they_do_if_the_classifier_fails(scenario: Scenario) -> None:
    _check_intact(scenario, await _hinted(scenario, lambda _: failure(400)))


async def _hinted(
    scenario: Scenario, classifier: Handler, order: _Order = ("hint",)
) -> SdkResult[RunEnd]:
    await loop_works(scenario)
    agent = Agent(scenario, classifier=classifier)
    hint = SkillHint(scenario.classifier(agent.mock), roster("skill"))
    note = Note(agent.mock.recorded_callback("note", json_reply(None)), _NOTE)
    hooks = tuple(hint if name == "hint" else note for name in order)
    return await agent.send(msgspec.structs.replace(agent.message([]), before_llm=hooks))


def _check_intact(scenario: Scenario, result: SdkResult[RunEnd]) -> None:
    if not result.trace.requests:
        raise Inconclusive("the hint did not ask the classifier")
    calls = result.trace.model_calls
    if calls and not calls[0].mentions(scenario.fresh):
        raise Breach("the hint removed a message or a tool")


_MOST_ATTEMPTS = 3
_REJECTIONS = {"passes": 0, "second-try": 1, "never": 99}


@cases.table("seam/verify/{row}", "seam.verify", rows=_REJECTIONS, needs=_LOOP, over=first_loop)
async def a_rejected_answer_is_sent_back(scenario: Scenario, rejections: int) -> None:
    def classifier(request: Request) -> Reply:
        is_rejected = len(agent.trace.requests) <= rejections
        return _saying(scenario, 0.02 if is_rejected else 0.98)(request)

    await loop_works(scenario)
    agent = Agent(scenario, classifier=classifier)
    reason = f"missing-{scenario.fresh}"
    verifier = Verifier(scenario.classifier(agent.mock), reason, _MOST_ATTEMPTS)
    result = await agent.send(msgspec.structs.replace(agent.message([]), verify=verifier))
    attempts = result.trace.model_calls
    if not attempts:
        raise Inconclusive("the model was never called")
    if not any(call.mentions("Finished") for call in result.trace.classifier_calls):
        raise Breach("the answer was not shown to the classifier")
    if len(attempts) != min(rejections + 1, _MOST_ATTEMPTS):
        detail = f"{len(attempts)}, with {_MOST_ATTEMPTS} allowed"
        raise Breach("the wrong number of attempts", detail)
    if not all(attempt.mentions(reason) for attempt in attempts[1:]):
        raise Breach("the run was sent back without the reason")
    is_done = result.ok is not None and result.ok.status == "done"
    should_be_done = rejections < _MOST_ATTEMPTS
    if is_done != should_be_done or agent.finished(result) != should_be_done:
        raise Breach("the run's status does not follow the verification")


_IN_EACH_LOOP = Marks(needs=(*_LOOP, "scenarios"), over=each_loop, since=2)


@cases.add("seam/skill-hint/{loop}/on-each-turn", "seam.skill-hint", **_IN_EACH_LOOP)
async def a_hint_is_each_runs_own_and_spares_the_transcript(scenario: Scenario) -> None:
    await loop_works(scenario)
    agent = Agent(scenario, reused=True)
    hint = SkillHint(scenario.classifier(agent.mock), roster("skill"))
    for skill, other in ((BEST, TWIN), (TWIN, BEST)):
        agent.mock.intercept = favouring(scenario, [skill])
        message = msgspec.structs.replace(
            agent.message([[Call("ls")], [Call("pwd")]]), before_llm=(hint,)
        )
        result = await agent.send(message)
        calls = result.trace.model_calls
        if (
            not agent.finished(result)
            or len(result.trace.tool_results) != 2
            or not calls[-1].mentions(message.prompt)
        ):
            raise Breach("the hint removed a message or a tool")
        if not calls[0].mentions(skill) or calls[0].mentions(other):
            raise Breach("the hint is not that of this run's request")


@cases.add(
    "seam/verify/{loop}/reused",
    "seam.verify",
    needs=(*_LOOP, "scenarios"),
    over=where(each_loop, lambda setting: setting.loop.verifier),
    since=2,
)
async def each_run_has_all_of_its_attempts(scenario: Scenario) -> None:
    await loop_works(scenario)
    agent = Agent(scenario, reused=True)
    verifier = Verifier(
        scenario.classifier(agent.mock), f"missing-{scenario.fresh}", _MOST_ATTEMPTS
    )
    for value, attempts in ((0.98, 1), (0.02, _MOST_ATTEMPTS), (0.02, _MOST_ATTEMPTS), (0.98, 1)):
        agent.mock.intercept = _saying(scenario, value)
        trace = (
            await agent.send(msgspec.structs.replace(agent.message([]), verify=verifier))
        ).trace
        if len(trace.model_calls) != attempts:
            raise Breach(
                "the wrong number of attempts", f"{len(trace.model_calls)}, not {attempts}"
            )


@cases.add("seam/verify/between-tool-calls", "seam.verify", needs=_LOOP, over=first_loop, since=2)
async def a_tool_call_does_not_renew_the_attempts(scenario: Scenario) -> None:
    await loop_works(scenario)
    agent = Agent(scenario, classifier=_saying(scenario, 0.02))
    verifier = Verifier(
        scenario.classifier(agent.mock), f"missing-{scenario.fresh}", _MOST_ATTEMPTS
    )
    turns = [calls for number in range(6) for calls in ([Call(f"job {number}")], [])]
    trace = (await agent.send(msgspec.structs.replace(agent.message(turns), verify=verifier))).trace
    if (answers := sum(not turn.calls for turn in trace.of(ModelSaid))) != _MOST_ATTEMPTS:
        raise Breach("the wrong number of attempts", f"{answers}, with {_MOST_ATTEMPTS} allowed")


def _saying(scenario: Scenario, value: float) -> Handler:
    return scenario.answering(lambda _key, question, _state: valued(question, value))
