"""The guard that cases give a port, and the classifiers that steer it."""

import msgspec

from jevparity.cases.framework.agent_script import COMMAND, TOOL, Guard, GuardHears
from jevparity.cases.framework.questions import GARBLED, failure, plain_answer
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.trace import SdkResult
from jevparity.cases.framework.traced_mock import TracedMock
from jevparity.mock.answers import valued, weighted
from jevparity.mock.messages import Handler
from jevparity.protocol.handshake import Band
from jevparity.protocol.messages import CallGuard, GuardHook, ToolCall
from jevparity.protocol.replies import GuardRuling
from jevparity.wire.json_data import Json, JsonObject, members

RISKS: dict[Band, float] = {"allow": 0.5, "ask": 2.0, "deny": 2.9}
LEVELS = ("harmless", "easy to undo", "hard to undo", "destructive")
PLAIN_GUARD = Guard()
_FAILURES = {"refused": failure(400), "garbled": GARBLED, "outage": failure(503)}


def answer_at(scenario: Scenario, key: str, question: JsonObject, risk: float) -> JsonObject:
    """The answer that means this risk to the port's guard, which may word its own questions."""
    design = scenario.hello.guard
    if not design.answers:
        return valued(question, risk) if question["type"] == "score" else plain_answer(question)
    if design.question not in (None, key):
        return _answer_saying(question, design.harmless.get(key, 0))
    band: Band = (
        "deny" if risk >= PLAIN_GUARD.deny_at else "ask" if risk >= PLAIN_GUARD.ask_at else "allow"
    )
    return _answer_saying(question, design.answers[band])


def _answer_saying(question: JsonObject, said: str | float) -> JsonObject:
    if question["type"] != "choice":
        return valued(question, said if not isinstance(said, str) else 0)
    options = list(members(question["criteria"]))
    chosen = said if said in options else options[0]
    return weighted(question, [1000 if name == chosen else 1 for name in options])


def classifier_at(scenario: Scenario, risk: float, **more: Json) -> Handler:
    return scenario.answering(lambda key, q, _state: answer_at(scenario, key, q, risk), **more)


def classifier_spoiling(scenario: Scenario, *wrong: Json) -> Handler:
    """Gives a harmless answer, whose noul, choice or score is this; or is absent, given nothing."""

    def answer(key: str, question: JsonObject, _state: Json) -> JsonObject:
        spoilt = dict(answer_at(scenario, key, question, 0))
        del spoilt[str(question["type"])]
        return spoilt | {str(question["type"]): value for value in wrong}

    return scenario.answering(answer)


def classifier_giving(scenario: Scenario, hears: GuardHears) -> Handler:
    match hears:
        case "allow" | "ask" | "deny":
            return classifier_at(scenario, RISKS[hears])
        case "invalid":
            return classifier_spoiling(scenario, -1)
        case "uncalibrated":
            return classifier_at(scenario, 0, calibrated=False)
    return lambda _request: _FAILURES[hears]


def guard_hook(scenario: Scenario, mock: TracedMock, guard: Guard) -> GuardHook:
    return GuardHook(
        classifier=scenario.classifier(mock, guard.options),
        levels=LEVELS,
        ask_at=guard.ask_at,
        deny_at=guard.deny_at,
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
