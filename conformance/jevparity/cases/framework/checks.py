"""Controls and checks that many cases share. A check raises a `Breach`."""

from jevparity.cases.framework.controls import control, require
from jevparity.cases.framework.endings import Breach, Inconclusive, Unrepresentable
from jevparity.cases.framework.questions import PLAIN_QUESTIONS, Questions, failure
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.trace import SdkResult
from jevparity.mock.messages import Request
from jevparity.protocol.messages import Options
from jevparity.protocol.replies import Decision
from jevparity.wire.json_data import Json, JsonObject, member, members
from jevparity.wire.values import difference

CLOCK_ERROR = 0.03
"""In seconds. Event loops round their clocks, and each process reads its own."""

_ANSWER_MEMBERS = {
    "noul": ("noul",),
    "choice": ("choice", "probabilities", "confidence"),
    "score": ("score", "probabilities", "confidence"),
}


@control
async def evaluate_works(
    scenario: Scenario, questions: Questions = PLAIN_QUESTIONS, state: Json = None
) -> None:
    result = await scenario.evaluate(questions, state)
    works = result.trace.requests and scenario.echoes(result)
    require(works, "a plain evaluate returns the mock's reply")


@control
async def retrying_works(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    result = await scenario.evaluate(script=[failure(429)], options=Options(retries=2))
    require(len(result.trace.requests) > 1, "a 429 is retried")


async def warm_up(scenario: Scenario) -> None:
    """Before a short timeout: a new process can take longer than that over its first request."""
    await scenario.evaluate()


def sent_requests(result: SdkResult[object]) -> list[Request]:
    """What reached the classifier, in a case where sending it is not what is being judged."""
    if not result.trace.requests:
        raise Inconclusive("the port sent nothing")
    return result.trace.requests


def first_request(scenario: Scenario, result: SdkResult[Decision]) -> Request:
    """The same, for an evaluate whose Decision, if any, must have come from the mock."""
    [request, *_] = sent_requests(result)
    if result.ok is not None and not scenario.echoes(result):
        raise Inconclusive("the Decision did not come from the mock's reply")
    return request


def check_refused(result: SdkResult[object], cause: str) -> None:
    """The SDK must have raised, in whatever class. `cause` says what it is if it did not."""
    if result.error is None:
        raise Breach(cause)


def decline_if_refused(scenario: Scenario, result: SdkResult[object]) -> None:
    """For an awkward input: a client that will not send it is one whose types cannot hold it.

    A port that claims the ADR's bytes has promised to send all that the ADR's types admit.
    """
    was_refused = result.error is not None and not result.trace.requests
    if was_refused and "canonical" not in scenario.features:
        raise Unrepresentable


def check_decision(result: SdkResult[Decision], reply: JsonObject) -> None:
    """The SDK must have returned this reply. It may keep or drop what the wire does not define."""
    if result.ok is None:
        raise Breach("a valid reply gave no Decision")
    if "answers" not in reply:
        raise Breach("there was a Decision, and no reply to make it from")
    decision, served = result.ok, members(reply["answers"])
    defined = {key: _ANSWER_MEMBERS.get(str(member(served[key], "type")), ()) for key in served}
    expected = _defined_parts(reply["model"], reply["answers"], reply["usage"], defined)
    seen = _defined_parts(decision.model, decision.answers, decision.usage, defined)
    if place := difference(expected, seen):
        raise Breach("the Decision differs from the reply", place)
    # A cost that is dropped or left at zero is the business of decode.absent-cost.
    cost = member(decision.usage, "cost")
    if cost and (place := difference(member(reply, "usage", "cost"), cost)):
        raise Breach("the Decision differs from the reply", f"its cost: {place}")
    for key, answer in served.items():
        if legend := member(answer, "legend"):
            _check_legend(legend, member(decision.answers, key, "legend"))


def _check_legend(served: Json, seen: Json) -> None:
    """An SDK need not give one, and may give it as a list."""
    if isinstance(seen, list):
        seen = {str(level): text for level, text in enumerate(seen)}
    if seen and (place := difference(served, seen)):
        raise Breach("a score's legend differs from the reply's", place, since=2)


def _defined_parts(
    model: object, answers: object, usage: object, defined: dict[str, tuple[str, ...]]
) -> object:
    """`defined` names the members that the wire defines for each answer."""
    if isinstance(answers, dict):
        answers = {key: _only(answer, defined.get(key, ())) for key, answer in answers.items()}
    usage = _only(usage, ("input_tokens", "output_tokens"))
    return {"model": model, "answers": answers, "usage": usage}


def _only(value: object, names: tuple[str, ...]) -> object:
    if not isinstance(value, dict):
        return value
    return {name: value[name] for name in names if name in value}
