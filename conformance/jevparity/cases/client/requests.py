"""What is sent: its shape, its key, its state, and what must never be sent at all."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

from jevparity.cases.data.requests import shape, state_arrives
from jevparity.cases.framework.case import AnyCase, Breach, Case, Findings, Observation
from jevparity.cases.framework.checks import (
    answering,
    choice,
    failure,
    noul,
    own_error,
    questions_of,
    score,
    sent_request,
)
from jevparity.cases.framework.fresh import KEY_ENV
from jevparity.cases.framework.lab import MODEL, PLAIN_QUESTIONS, Lab, plain_answers
from jevparity.cases.framework.step import Step
from jevparity.protocol import Symbol
from jevparity.wire.canonical import cut_spans
from jevparity.wire.limits import cap_fault

_KEY = "awkward-question"
NUMBERS = {
    "0": 0,
    "1.21": 1.21,
    "0.000016716": 0.000016716,
    "1e-5": 1e-5,
    "1e21": 1e21,
    "-0.0": -0.0,
    "2.0": 2.0,
}
_STATES: dict[str, Any] = {
    "array": ["b", "a", ["c"], {"d": None}],
    "text": 'é 中 \U0001f600 \u2028 <&> "q" \\ \x00 \x1f\x7f\r\n\t e\u0301 ',
    "json-as-text": '{"b": 1.0, "a": 2}',
    "integers": [0, -1, 7, 2**31, 10**15, 2**53 - 1, 1 - 2**53],
    "fractions": [0.1, 0.30000000000000004, 5e-324, 1.7976931348623157e308, -2.5, 123456.789],
    "empties": {"text": "", "array": [], "object": {}, "null": None, "false": False, "zero": 0},
    "inherited-names": {"__proto__": {"a": "b"}, "constructor": "c", "toJSON": "d", "": "e"},
    "wire-names": {"questions": {"model": "x"}, "state": '"questions":{}'},
    "deep": [[[[[[[[[[[[[[[[[[[[{"floor": 20}]]]]]]]]]]]]]]]]]]]],
    "large": "A long log line. " * 4000,
}
_BAD_TEXT = "half \ud800 a pair"
_INVALID: dict[str, tuple[dict[str, Any], Any]] = {
    "surrogate-in-instructions": ({_KEY: noul(_BAD_TEXT)}, None),
    "surrogate-in-option": ({_KEY: choice({"a": "b", "low \udc00": "c"})}, None),
    "surrogate-in-key": ({_BAD_TEXT: noul("Is it so?")}, None),
    "surrogate-in-state": (PLAIN_QUESTIONS, {"notes": [_BAD_TEXT]}),
    "nan": (PLAIN_QUESTIONS, {"ratio": math.nan}),
    "infinity": (PLAIN_QUESTIONS, [math.inf]),
    "minus-infinity": (PLAIN_QUESTIONS, {"deep": [{"ratio": -math.inf}]}),
    "nan-in-instructions": ({_KEY: noul({"ratio": math.nan})}, None),
    "no-questions": ({}, None),
    "no-options": ({_KEY: choice([])}, None),
}


def cases() -> Iterator[AnyCase]:
    mixed = {"team": choice("ba"), "mood": score(3), "late": noul("Late?", true="y", false="n")}
    symbols = {Symbol("team"): choice({Symbol("red-team"): "r", Symbol("blue"): "b"})}
    shapes: dict[str, dict[str, Any]] = {
        "plain": {"questions": mixed},
        "trailing-slash": {"questions": mixed, "slash": "/"},
        "symbols": {"questions": symbols},
        "one-option": {"questions": {"only": choice("a")}},
    }
    for name, given in shapes.items():
        perform = partial(Lab.evaluate, **given)
        yield Case(f"request/shape/{name}", ("request.shape",), perform, _shape)
    yield Case("request/auth", ("request.auth",), partial(_with_key, []), _bearer)
    yield Case("request/auth-on-retry", ("request.auth",), partial(_with_key, [503]), _bearer)
    yield from _limits()
    for name, (questions, state) in _INVALID.items():
        needs: tuple[str, ...] = ("structured",) if name == "nan-in-instructions" else ()
        needs += ("non-finite-numbers",) if "nan" in name or "infinity" in name else ()
        perform = partial(_after_control, questions, state)
        yield Case(f"request/invalid/{name}", ("request.invalid-input",), perform, _unsent, needs)
    for name, state in _STATES.items():
        yield Case(f"state/{name}", ("state.values",), partial(_with_state, state), _state)
    numbers = partial(_with_state, NUMBERS)
    yield Case("state/number-spellings", ("state.values",), numbers, _spellings)
    for width in (3, 9, 33):
        keys = [f"k{at * 7 % width if width > 3 else (at + 1) % 3:02}" for at in range(width)]
        state = {"z": [dict.fromkeys(keys, "v")], "a": dict.fromkeys(keys[::-1], "v")}
        perform = partial(_with_state, state)
        yield Case(f"state/order-{width}", ("state.order",), perform, _order, ("ordered-maps",))


def _limits() -> Iterator[AnyCase]:
    def options(count: int) -> dict[str, Any]:
        return choice(f"option-{at:03}" for at in range(count))

    within = {"255-options": options(255), "2-levels": score(2), "10-levels": score(10)}
    for name, question in within.items():
        perform = partial(_after_control, {_KEY: question}, None)
        yield Case(f"limits/{name}", ("request.limits",), perform, _allowed)
    beyond = {"256-options": options(256)} | {f"{n}-levels": score(n) for n in (0, 1, 11)}
    for name, question in beyond.items():
        perform = partial(_after_control, {"fine": noul("Is it so?"), _KEY: question}, None)
        yield Case(f"limits/{name}", ("request.limits", "request.limits-named"), perform, _capped)


async def _with_key(statuses: list[int], lab: Lab) -> tuple[Step, str]:
    return await lab.evaluate(script=map(failure, statuses)), lab.canary(KEY_ENV)


async def _with_state(state: Any, lab: Lab) -> Step:
    if isinstance(state, dict):
        return await lab.evaluate(state=state | {"run": lab.fresh})
    return await lab.evaluate(state=[*state, lab.fresh] if isinstance(state, list) else state)


async def _after_control(questions: dict[str, Any], state: Any, lab: Lab) -> Step:
    await lab.control()
    reply = answering(lab.decision, lambda key, question, _: plain_answers({key: question})[key])
    return await lab.evaluate(questions, state, reply=reply)


def _unreadable(step: Step) -> Breach | None:
    if not step.requests:
        return Breach("the port sent nothing")
    is_object = isinstance(sent_request(step).json(), dict)
    return None if is_object else Breach("the request is not a JSON object")


def _shape(step: Step) -> Findings:
    yield from [breach] if (breach := _unreadable(step)) else shape(step, MODEL)


def _state(step: Step) -> Findings:
    yield from [breach] if (breach := _unreadable(step)) else state_arrives(step)


def _spellings(step: Step) -> Findings:
    breaches = list(_state(step))
    yield from breaches
    if not _unreadable(step) and isinstance(step.requests[0].member("state"), dict):
        spans = cut_spans(cut_spans(step.requests[0].body)["state"])
        yield Observation(spellings={n: spans.get(n, b"").decode()[:40] for n in NUMBERS})


def _order(step: Step) -> Findings:
    def keys(value: Any) -> list[Any]:
        if isinstance(value, dict):
            return [[key, keys(member)] for key, member in value.items()]
        return [keys(item) for item in value] if isinstance(value, list) else []

    if keys(sent_request(step).member("state")) != keys(step.given["state"]):
        yield Breach("the keys of state were reordered")


def _bearer(transcript: tuple[Step, str]) -> Findings:
    step, key = transcript
    sent_request(step)
    for request in step.requests:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if (scheme.lower(), token) != ("bearer", key):
            yield Breach("no Authorization: Bearer <key>", f"it was {scheme} {token}".strip())


def _allowed(step: Step) -> Findings:
    if not step.requests:
        yield Breach("a question within the limits was refused")


def _capped(step: Step) -> Findings:
    named = partial(Breach, requirement="request.limits-named")
    empty = any(
        _KEY in (r.member("questions") or ()) and not questions_of(r) for r in step.requests
    )
    faults = [fault for request in step.requests if (fault := cap_fault(questions_of(request)))]
    if faults or empty:
        yield Breach("a question beyond the limits reached the wire", "".join(faults[:1]))
        yield named("there was no refusal")
    elif step.error is not None:
        if _KEY not in step.error["message"]:
            yield named("the refusal does not name the question")
    else:
        wanted = step.given["questions"][_KEY]["criteria"]
        asked = [q for request in step.requests for q in questions_of(request).values()]
        offered = {name for q in asked if q["type"] == "choice" for name in q["criteria"]}
        if isinstance(wanted, list) or not offered >= wanted.keys():
            yield Breach("a question beyond the limits was cut down, not refused or chunked")
            yield named("there was no refusal")


def _unsent(step: Step) -> Findings:
    if step.requests:
        yield Breach("invalid input was sent")
    else:
        yield from own_error(step, "invalid input gave a Decision")
