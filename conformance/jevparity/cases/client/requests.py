"""What is sent: its shape, its key, its state, and what must never be sent at all."""

import math

import msgspec

from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.checks import (
    check_refused,
    decline_if_refused,
    evaluate_works,
    first_request,
    retrying_works,
)
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.fresh import KEY_ENV
from jevparity.cases.framework.questions import (
    PLAIN_QUESTIONS,
    Questions,
    choice,
    failure,
    noul,
    score,
)
from jevparity.cases.framework.request_checks import (
    check_bearer,
    check_one_faithful_request,
    check_state,
    readable_request,
)
from jevparity.cases.framework.scenario import MODEL, Scenario
from jevparity.cases.framework.trace import SdkResult
from jevparity.cases.framework.traced_mock import TracedMock
from jevparity.protocol import Symbol
from jevparity.protocol.replies import Decision
from jevparity.wire.canonical import cut_spans
from jevparity.wire.json_data import Json, JsonObject, items, members
from jevparity.wire.limits import cap_fault

cases = CaseList()

_MIXED = {"team": choice("ba"), "mood": score(3), "late": noul("Late?", true="y", false="n")}
_SYMBOLS: Questions = {Symbol("team"): choice({Symbol("red-team"): "r", Symbol("blue"): "b"})}
_SHAPES: dict[str, Questions] = {"plain": _MIXED, "symbols": _SYMBOLS}
_ONE_OPTION: dict[str, Questions] = {"one-option": {"only": choice("a")}}


_EXACT: dict[str, Questions] = {
    "untrimmed-text": {"q": choice({"a": " padded\n", "A": "MIXED case"}, "\tIs it so? \r\n")},
    "twins": {"a": noul(), "b": noul(), "levels": score(3) | {"criteria": ["x", "y", "x"]}},
    "many": {f"q{at}": noul(f"Is it {at}?") for at in range(120)},
}


@cases.table("request/shape/{row}", "request.shape", rows=_EXACT, since=2)
@cases.table("request/shape/{row}", "request.shape", rows=_SHAPES)
async def one_post_carries_the_questions(scenario: Scenario, questions: Questions) -> None:
    result = await scenario.evaluate(questions)
    check_one_faithful_request(scenario, result, MODEL, questions)


_ONE_SIDED: dict[str, Questions] = {
    "true-only": {"late": noul("Late?", true="after noon")},
    "false-only": {"late": noul("Late?", false="before noon")},
}


@cases.table(
    "request/shape/{row}",
    "request.shape",
    rows=_ONE_SIDED,
    awkward="a noul with one criterion",
    since=2,
)
@cases.table(
    "request/shape/{row}", "request.shape", rows=_ONE_OPTION, awkward="a choice with one option"
)
async def awkward_questions_too(scenario: Scenario, questions: Questions) -> None:
    result = await scenario.evaluate(questions)
    decline_if_refused(scenario, result)
    check_one_faithful_request(scenario, result, MODEL, questions)


@cases.add("request/shape/trailing-slash", "request.shape")
async def a_trailing_slash_changes_nothing(scenario: Scenario) -> None:
    mock = scenario.mock()
    classifier = scenario.classifier(mock)
    if not scenario.hello.whole_url:
        classifier = msgspec.structs.replace(classifier, base_url=f"{classifier.base_url}/")
    message = scenario.evaluation(mock, classifier, _MIXED, f"Parcel {scenario.fresh}")
    check_one_faithful_request(scenario, await scenario.send(mock, message), MODEL, _MIXED)


@cases.table(
    "request/{row}", "request.auth", rows={"auth-on-retry": [429]}, needs=("wire.retries",)
)
@cases.table("request/{row}", "request.auth", rows={"auth": list[int]()})
async def the_key_is_a_bearer_token(scenario: Scenario, statuses: list[int]) -> None:
    if statuses:
        await retrying_works(scenario)
    result = await scenario.evaluate(script=map(failure, statuses))
    first_request(scenario, result)
    for request in result.trace.requests:
        check_bearer(request, scenario.canary(KEY_ENV))


_KEY = "awkward-question"


def _options(count: int) -> JsonObject:
    return choice(f"option-{at:03}" for at in range(count))


_WITHIN_LIMITS = {"255-options": _options(255), "2-levels": score(2), "10-levels": score(10)}
_BEYOND_LIMITS = {"256-options": _options(256)} | {f"{n}-levels": score(n) for n in (0, 1, 11)}


@cases.table("limits/{row}", "request.limits", rows=_WITHIN_LIMITS)
async def a_question_at_a_limit_is_sent(scenario: Scenario, question: JsonObject) -> None:
    await evaluate_works(scenario)
    result = await scenario.evaluate({_KEY: question})
    if not result.trace.requests:
        raise Breach("a question within the limits was refused")


@cases.table("limits/{row}", "request.limits", "request.limits-named", rows=_BEYOND_LIMITS)
async def a_question_beyond_a_limit_is_not(scenario: Scenario, question: JsonObject) -> None:
    await evaluate_works(scenario)
    result = await scenario.evaluate(
        {"fine": noul(), _KEY: question}, mock=_for_invalid_input(scenario)
    )
    try:
        _check_refused_or_chunked(result, question)
    except Breach:
        scenario.charge(Breach("there was no refusal", requirement="request.limits-named"))
        raise
    if result.error is not None and _KEY not in result.error.message:
        raise Breach("the refusal does not name the question", requirement="request.limits-named")


def _for_invalid_input(scenario: Scenario) -> TracedMock:
    mock = scenario.mock()
    mock.given_invalid_input = True
    return mock


def _check_refused_or_chunked(result: SdkResult[Decision], question: JsonObject) -> None:
    offered: set[str] = set()
    for call in result.trace.classifier_calls:
        is_malformed = _KEY in members(call.request.member("questions")) and not call.questions
        if (fault := cap_fault(call.questions)) or is_malformed:
            raise Breach("a question beyond the limits reached the wire", fault or "")
        for asked in call.questions.values():
            offered.update(members(asked.get("criteria")) if asked["type"] == "choice" else ())
    was_chunked = question["type"] == "choice" and offered >= members(question["criteria"]).keys()
    if result.error is None and not was_chunked:
        raise Breach("a question beyond the limits was cut down, not refused or chunked")


_HALF_A_PAIR = "half \ud800 a pair"
_Input = tuple[Questions, Json]
_SURROGATES: dict[str, _Input] = {
    "surrogate-in-instructions": ({_KEY: noul(_HALF_A_PAIR)}, None),
    "surrogate-in-option": ({_KEY: choice({"a": "b", "low \udc00": "c"})}, None),
    "surrogate-in-key": ({_HALF_A_PAIR: noul()}, None),
    "surrogate-in-state": (PLAIN_QUESTIONS, {"notes": [_HALF_A_PAIR]}),
}
_NON_FINITE: dict[str, _Input] = {
    "nan": (PLAIN_QUESTIONS, {"ratio": math.nan}),
    "infinity": (PLAIN_QUESTIONS, [math.inf]),
    "minus-infinity": (PLAIN_QUESTIONS, {"deep": [{"ratio": -math.inf}]}),
}
_NAN_IN_A_QUESTION: dict[str, _Input] = {
    "nan-in-instructions": ({_KEY: noul({"ratio": math.nan})}, None)
}
_EMPTY: dict[str, _Input] = {"no-questions": ({}, None), "no-options": ({_KEY: choice([])}, None)}
_INVALID = "request/invalid/{row}", "request.invalid-input"


@cases.table(*_INVALID, rows=_EMPTY)
@cases.table(*_INVALID, rows=_SURROGATES, awkward="a lone surrogate")
@cases.table(*_INVALID, rows=_NON_FINITE, needs=("non-finite-numbers",), awkward="NaN or infinity")
@cases.table(
    *_INVALID, rows=_NAN_IN_A_QUESTION, needs=("structured", "non-finite-numbers"), awkward="NaN"
)
async def invalid_input_is_never_sent(scenario: Scenario, given: _Input) -> None:
    await evaluate_works(scenario)
    result = await scenario.evaluate(*given, mock=_for_invalid_input(scenario))
    if result.trace.requests:
        raise Breach("invalid input was sent")
    check_refused(result, "invalid input gave a Decision")


_STATES: dict[str, Json] = {
    "array": ["b", "a", ["c"], {"d": None}],
    "text": 'é 中 \U0001f600 \u2028 <&> "q" \\ \x00 \x1f\x7f\r\n\t e\u0301 ',
    "json-as-text": '{"b": 1.0, "a": 2}',
    "integers": [0, -1, 7, 2**31, 10**15, 2**53 - 1, 1 - 2**53],
    "fractions": [0.1, 0.30000000000000004, 5e-324, 1.7976931348623157e308, -2.5, 123456.789],
    "empties": {"text": "", "array": [], "object": {}, "null": None, "false": False, "zero": 0},
    "inherited-names": {"__proto__": {"a": "b"}, "constructor": "c", "toJSON": "d", "": "e"},
    "wire-names": {"questions": {"model": "x"}, "state": '"questions":{}'},
    "deep": [[[[[[[[[[[[[[[[[[[[{"floor": 20}]]]]]]]]]]]]]]]]]]]],
    "large": "A long log line. " * 3000,
}
_GAPS: dict[str, Json] = {
    "gaps-in-arrays": {"a": [None, 0, "", False, [], {}, [None], None, "x", "x"]},
    "text-like-escapes": {"a": "\\u003c \\u0026 \\u2028 \\u0008 \\n \\/ 1.0, :null", "1.0": "-0"},
}
NUMBERS = {
    "0": 0,
    "1.21": 1.21,
    "0.000016716": 0.000016716,
    "1e-5": 1e-5,
    "1e21": 1e21,
    "-0.0": -0.0,
    "2.0": 2.0,
}


@cases.table("state/{row}", "state.values", rows=_GAPS, since=2)
@cases.table("state/{row}", "state.values", rows=_STATES)
async def state_arrives_equal(scenario: Scenario, state: Json) -> None:
    if isinstance(state, dict):
        state = {**state, "run": scenario.fresh}
    elif isinstance(state, list):
        state = [*state, scenario.fresh]
    result = await scenario.evaluate(state=state)
    check_state(readable_request(scenario, result), state)


_BARE_STATES: dict[str, Json] = {"empty-text": "", "empty-object": {}, "empty-array": []}
_TEXT_STATES: dict[str, Json] = {"digits": "12", "null": "null", "blank": " \n", "one-item": ["a"]}


@cases.table("state/{row}", "state.values", rows=_BARE_STATES, awkward="an empty state", since=2)
@cases.table("state/{row}", "state.values", rows=_TEXT_STATES, awkward="so bare a state", since=2)
async def a_bare_state_is_not_dropped_or_retyped(scenario: Scenario, state: Json) -> None:
    result = await scenario.evaluate(state=state)
    decline_if_refused(scenario, result)
    check_state(readable_request(scenario, result), state)


@cases.add("state/number-spellings", "state.values")
async def spellings_are_recorded_and_values_judged(scenario: Scenario) -> None:
    state: Json = {**NUMBERS, "run": scenario.fresh}
    request = readable_request(scenario, await scenario.evaluate(state=state))
    if isinstance(request.member("state"), dict):
        spans = cut_spans(request.spans()["state"])
        scenario.spellings = {name: spans.get(name, b"").decode()[:40] for name in NUMBERS}
    check_state(request, state)


# Clojure's maps keep their order up to 8 keys, and Erlang's are sorted up to 32.
_UNSORTED_KEYS = {
    "3": ["k01", "k02", "k00"],
    **{str(width): [f"k{at * 7 % width:02}" for at in range(width)] for width in (9, 33)},
}


@cases.add("state/order-in-an-array", "state.order", needs=("ordered-maps",), since=2)
async def an_array_state_keeps_its_order(scenario: Scenario) -> None:
    await _check_order(scenario, [{"z": "v", "a": [{"y": "v", "b": "v"}]}, scenario.fresh])


@cases.table("state/order-{row}", "state.order", rows=_UNSORTED_KEYS, needs=("ordered-maps",))
async def state_keeps_its_order(scenario: Scenario, keys: list[str]) -> None:
    state: Json = {
        "z": [dict.fromkeys(keys, "v")],
        "a": dict.fromkeys(reversed(keys), "v"),
        "run": scenario.fresh,
    }
    await _check_order(scenario, state)


async def _check_order(scenario: Scenario, state: Json) -> None:
    request = first_request(scenario, await scenario.evaluate(state=state))
    if _keys_in_order(request.member("state")) != _keys_in_order(state):
        raise Breach("the keys of state were reordered")


def _keys_in_order(value: Json) -> list[object]:
    if isinstance(value, dict):
        return [[key, _keys_in_order(inner)] for key, inner in value.items()]
    return [_keys_in_order(item) for item in items(value)]
