"""The guard that cases give a port, and the classifiers that steer it."""

import msgspec

from jevparity.cases.framework.agent_script import COMMAND, TOOL, Guard, GuardHears
from jevparity.cases.framework.questions import GARBLED, failure, plain_answer
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.trace import SdkResult
from jevparity.cases.framework.traced_mock import TracedMock
from jevparity.mock.answers import valued
from jevparity.mock.messages import Handler
from jevparity.protocol.messages import CallGuard, GuardHook, ToolCall
from jevparity.protocol.replies import GuardRuling
from jevparity.wire.json_data import Json, JsonObject

ASK_AT = 1.5
DENY_AT = 2.5
RISKS = {"allow": 0.5, "ask": 2.0, "deny": 2.9}
PLAIN_GUARD = Guard()
_LEVELS = ("harmless", "easy to undo", "hard to undo", "destructive")
_FAILURES = {"refused": failure(400), "garbled": GARBLED, "outage": failure(503)}


def risk_answer(question: JsonObject, risk: float) -> JsonObject:
    """A guard may word its own questions, so every score gets the risk."""
    return valued(question, risk) if question["type"] == "score" else plain_answer(question)


def classifier_at(scenario: Scenario, risk: float, **more: Json) -> Handler:
    return scenario.answering(lambda _key, question, _state: risk_answer(question, risk), **more)


def classifier_giving(scenario: Scenario, hears: GuardHears) -> Handler:
    if hears in RISKS:
        return classifier_at(scenario, RISKS[hears])
    if hears == "invalid":
        # It would read as harmless to a guard that trusted it.
        return scenario.answering(lambda _key, q, _state: {**risk_answer(q, 0), "score": -1})
    return lambda _request: _FAILURES[hears]


def guard_hook(scenario: Scenario, mock: TracedMock, guard: Guard) -> GuardHook:
    return GuardHook(
        classifier=scenario.classifier(mock, msgspec.structs.replace(guard.options, retries=1)),
        levels=_LEVELS,
        ask_at=ASK_AT,
        deny_at=DENY_AT,
        fail_closed=guard.fail_closed,
        only=guard.only,
        allow_uncalibrated=guard.allow_uncalibrated,
        task_guard=guard.task_guard,
        on=guard.on,
        more_questions=guard.more_questions,
        hysteresis=guard.hysteresis,
    )


def guard_call(
    scenario: Scenario,
    mock: TracedMock,
    guard: Guard = PLAIN_GUARD,
    *,
    tool: str = TOOL,
    arguments: JsonObject | None = None,
    reused: bool = False,
) -> CallGuard:
    """The message that calls the guard's hook once, outside any loop."""
    hook = guard_hook(scenario, mock, guard)
    if reused:
        hook = msgspec.structs.replace(hook, keep=scenario.keep("guard"))
    if arguments is None:
        arguments = {"command": COMMAND, "run": scenario.fresh}
    policy = msgspec.to_builtins(hook)
    mock.given["call"] = {"name": tool, "arguments": arguments}
    mock.given["guard"] = {name: policy[name] for name in policy if name not in _NOT_POLICY}
    return CallGuard(hook, ToolCall("call_0", tool, {**arguments}))


_NOT_POLICY = ("kind", "classifier", "levels", "keep")


async def call_guard(
    scenario: Scenario,
    classifier: Handler,
    guard: Guard = PLAIN_GUARD,
    *,
    tool: str = TOOL,
    arguments: JsonObject | None = None,
) -> SdkResult[GuardRuling]:
    """Send that message, with a new guard and a new mock."""
    mock = scenario.mock(classifier)
    message = guard_call(scenario, mock, guard, tool=tool, arguments=arguments)
    return await scenario.send(mock, message)


def verdict_of(result: SdkResult[GuardRuling]) -> str:
    return "an error" if result.ok is None else result.ok.verdict
