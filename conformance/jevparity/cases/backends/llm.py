"""The llm backend. A port words its own prompt and schema, and the mock fills that schema in."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import jsonschema_rs

from jevparity.cases.framework.case import AnyCase, Breach, Case, Findings
from jevparity.cases.framework.checks import choice, noul, own_error, score, sent_request
from jevparity.cases.framework.lab import PLAIN_QUESTIONS, Lab, plain_answers
from jevparity.cases.framework.step import Inconclusive, Step
from jevparity.mock.answers import weighted
from jevparity.mock.core import Mock
from jevparity.mock.messages import json_reply
from jevparity.mock.structured import StructuredModel, schema_of
from jevparity.wire.canonical import json_path
from jevparity.wire.values import is_number

_OPTION, _LEVEL, _LEVELS = "shipping", 2, 4
_QUESTIONS = {
    "secret-key-refund": noul("Is money owed?"),
    "secret-key-team": choice({"billing": "charges", _OPTION: "parcels", "legal": "contracts"}),
    "secret-key-mood": score(_LEVELS, "How upset?"),
}
_WEIGHTS = [[1, 4], [1, 8, 1], [1, 1, 12, 1]]
_ODDS = {
    "true": {"true": 0.7, "false": 0.3},
    _OPTION: {_OPTION: 0.6, "billing": 0.3, "legal": 0.1},
    str(_LEVEL): {str(_LEVEL): 0.5, "3": 0.3, "0": 0.2},
}
_CLOSE = 0.02
_Asked = tuple[Step, StructuredModel]


def cases() -> Iterator[AnyCase]:
    yield Case("llm/schema", ("llm.schema",), _ask, _bounded)
    yield Case("llm/keys-hidden", ("llm.keys-hidden",), _ask, _keyless)
    yield Case("llm/calibrated/self-reported", ("llm.calibrated",), _ask, _uncalibrated)
    for name, said in (("absent", None), ("true", True), ("false", False)):
        check = partial(_flag, said is not False)
        perform = partial(_on_systemone, said)
        yield Case(f"llm/calibrated/systemone-{name}", ("llm.calibrated",), perform, check)
    yield Case("llm/logprobs", ("llm.logprobs",), partial(_ask, odds=_ODDS), _follows_logprobs)
    check_refusal = partial(own_error, accepted="an invalid reply became a Decision")
    for name in ("prose", "empty-object", "never-offered"):
        perform_bad = partial(_bad_reply, name)
        requirements = ("decode.rejects-invalid",)
        yield Case(f"llm/invalid/{name}", requirements, perform_bad, check_refusal, ("llm",))


async def _ask(lab: Lab, **changes: Any) -> _Asked:
    said = {key: weighted(q, w) for (key, q), w in zip(_QUESTIONS.items(), _WEIGHTS, strict=True)}
    model = StructuredModel(
        f"chat-{lab.fresh}", _OPTION, _LEVEL, said, lab.hello.llm_reply_template
    )
    model = replace(model, **changes)
    step = lab.stage(Mock(chat=model))
    return await lab.evaluate(_QUESTIONS, step=step, style="llm", chat=lab.chat(step)), model


async def _bad_reply(name: str, lab: Lab) -> Step:
    step, _ = await _ask(lab)
    calls = step.mock.requests("chat")
    lab.expect(bool(calls) and step.value is not None, "the llm backend returns a valid reply")
    assert calls[0].reply is not None
    valid = json.loads(calls[0].reply.body)["choices"][0]["message"]["content"]
    texts = {"prose": "I cannot say.", "empty-object": "{}"}
    text = texts.get(name, valid.replace(f'"{_OPTION}"', '"toString"'))
    if text == valid:
        text = "{}"  # The port's schema does not spell the options' names.
    return (await _ask(lab, text=text))[0]


def _call(step: Step) -> Any:
    calls = step.mock.requests("chat")
    if not calls or step.fresh not in calls[0].body.decode(errors="replace"):
        raise Inconclusive("no chat call carried the state")
    return calls[0]


def _answer(step: Step, kind: str) -> dict[str, Any]:
    key = next(key for key, question in _QUESTIONS.items() if question["type"] == kind)
    answer = step.got("answers").get(key) if isinstance(step.got("answers"), dict) else None
    return answer if isinstance(answer, dict) else {}


def _bounded(asked: _Asked) -> Findings:
    step, model = asked
    if len(step.mock.captured) != 1 or not step.mock.requests("chat"):
        yield Breach("not one chat call for one evaluate")
        return
    request = _call(step)
    schema = schema_of(request)
    if schema is None:
        yield Breach("the call has no JSON schema")
        return
    try:
        validator = jsonschema_rs.validator_for(schema, retriever=_no_fetching)
    except ValueError as error:
        yield Breach("the call's schema is not a valid JSON Schema", str(error))
        return
    filled = model.filled(schema)
    if not validator.is_valid(filled):
        raise Inconclusive("the mock could not fill in the port's schema")
    for path, wrong in _spoilt(filled):
        if validator.is_valid(wrong):
            yield Breach("the schema admits an answer that was not declared", json_path(path))
    texts = [question["instructions"] for question in _QUESTIONS.values()]
    if not all(text.encode() in request.body for text in [*texts, "contracts", "level 03"]):
        yield Breach("the call leaves out instructions or criteria")
    truth: Any = _answer(step, "noul").get("noul")
    level: Any = _answer(step, "score").get("score")
    numbers_follow = is_number(truth) and is_number(level) and truth > 0.5 > abs(level - _LEVEL)
    # A schema may name the options by labels of its own, which the mock cannot map back.
    spelt_out = _OPTION in json.dumps(filled)
    if not numbers_follow or (spelt_out and _answer(step, "choice").get("choice") != _OPTION):
        yield Breach("the Decision is not what the model answered")


def _no_fetching(uri: str) -> Any:
    raise ValueError(f"the schema refers to {uri}")


def _spoilt(value: Any) -> Iterator[tuple[list[str | int], Any]]:
    """Copies of an instance, each wrong in one place."""
    if isinstance(value, dict):
        yield [], {}
        yield ["undeclared"], value | {"undeclared": True}
        for key, member in value.items():
            for path, wrong in _spoilt(member):
                yield [key, *path], value | {key: wrong}
    else:
        yield [], "never-offered"
        if is_number(value):
            yield from (([], wrong) for wrong in (-1, _LEVELS if type(value) is int else 1.5))


def _keyless(asked: _Asked) -> Findings:
    if b"secret-key" in _call(asked[0]).body:
        yield Breach("the caller's question keys were sent to the model")


def _uncalibrated(asked: _Asked) -> Findings:
    step, _ = asked
    _call(step)
    if step.value is None:
        raise Inconclusive("the llm backend gave no Decision")
    if step.got("calibrated") is not False:
        yield Breach("self-reported numbers are not marked uncalibrated")


async def _on_systemone(said: bool | None, lab: Lab) -> Step:
    reply = lab.decision(plain_answers(PLAIN_QUESTIONS))
    return await lab.evaluate(
        reply=json_reply(reply | ({} if said is None else {"calibrated": said}))
    )


def _flag(expected: bool, step: Step) -> Findings:
    sent_request(step)
    if step.got("calibrated") is not expected:
        yield Breach("calibrated does not follow the systemone reply")


def _follows_logprobs(asked: _Asked) -> Findings:
    step, _ = asked
    request = _call(step)
    if request.member("logprobs") is not True:
        yield Breach("the call does not ask for logprobs")
        return
    served = json.loads(request.reply.body)["choices"][0]["logprobs"]["content"]
    tokens = {token["token"] for token in served} & _ODDS.keys()
    if not tokens:
        raise Inconclusive("the mock found no token of the port's answers to give odds for")
    seen: dict[str, Any] = {
        "true": {"true": _answer(step, "noul").get("noul")},
        _OPTION: _answer(step, "choice").get("probabilities"),
        str(_LEVEL): _answer(step, "score").get("probabilities"),
    }
    for token in sorted(tokens):
        shares = seen[token] if isinstance(seen[token], dict) else {}
        for name, share in _ODDS[token].items():
            got: Any = shares.get(name)
            if name != "false" and not (is_number(got) and abs(got - share) <= _CLOSE):
                yield Breach("the probabilities do not follow the logprobs", f"{name}: {got}")
