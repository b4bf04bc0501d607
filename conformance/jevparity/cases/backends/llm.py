"""The llm backend: its schema, what it hides, and what it makes of the model's reply."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

import jsonschema_rs

from jevparity.cases.backends import logprobs
from jevparity.cases.backends.emulation import (
    LEVELS,
    Asked,
    Completion,
    Scene,
    ask,
    ask_after_control,
    saying,
    text_of,
)
from jevparity.cases.framework.case import AnyCase, Breach, Case, Findings
from jevparity.cases.framework.checks import own_error, sent_request
from jevparity.cases.framework.lab import PLAIN_QUESTIONS, Lab, plain_answers
from jevparity.cases.framework.step import Inconclusive, Step
from jevparity.mock.messages import Request, json_reply
from jevparity.mock.structured import SELF_REPORTED, schema_of
from jevparity.wire.canonical import json_path
from jevparity.wire.values import is_number

_FREE_TEXT = "never-offered"
_CLOSE = 0.02
_SCENES = {
    "": Scene(),
    "/first-and-lowest": Scene(("shipping", "billing"), level=0),
    "/last-and-highest": Scene(("a", "b", "c", "d", "envío"), "envío", LEVELS - 1),
    "/one-option": Scene(("shipping",)),
}
_BAD_TEXTS: dict[str, tuple[str | None, str]] = {
    "prose": (None, "I cannot say."),
    "empty-object": (None, "{}"),
    "array": (None, "[]"),
    "never-offered": ('"shipping"', '"toString"'),
    "number-above-1": (str(SELF_REPORTED), "80.5"),
}
_NOT_COMPLETIONS = {
    "no-choices": {"choices": []},
    "null-choices": {"choices": None},
    "no-message": {"choices": [{}], "usage": "none"},
    "null": None,
}


def cases() -> Iterator[AnyCase]:
    plain = partial(ask, Scene())
    for name, scene in _SCENES.items():
        yield Case(f"llm/schema{name}", ("llm.schema",), partial(ask, scene), _bounded)
    unsure = Scene(edit=partial(_replacing, str(SELF_REPORTED), "0.2", None))
    yield Case("llm/schema/unsure", ("llm.schema",), partial(ask_after_control, unsure), _as_said)
    yield Case("llm/keys-hidden", ("llm.keys-hidden",), plain, _keyless)
    yield Case("llm/calibrated/self-reported", ("llm.calibrated",), plain, _uncalibrated)
    for name, said in (("absent", None), ("true", True), ("false", False)):
        check = partial(_flag, said is not False)
        perform = partial(_on_systemone, said)
        yield Case(f"llm/calibrated/systemone-{name}", ("llm.calibrated",), perform, check)
    yield from logprobs.cases()
    edits = {name: partial(_replacing, *change, "{}") for name, change in _BAD_TEXTS.items()}
    edits |= {name: partial(_instead, body) for name, body in _NOT_COMPLETIONS.items()}
    for name, edit in edits.items():
        bad = partial(ask_after_control, Scene(edit=edit))
        yield Case(f"llm/invalid/{name}", ("decode.rejects-invalid",), bad, _refused, ("llm",))


def _replacing(
    old: str | None, new: str, otherwise: str | None, completion: Completion, _: Request
) -> Completion:
    """`otherwise` is said where the port's schema has no place for `old`."""
    text = text_of(completion)
    if old is None:
        return saying(completion, new)
    return saying(completion, text.replace(old, new) if old in text else otherwise or text)


def _instead(body: Any, *_: object) -> Any:
    return body


def _refused(asked: Asked) -> Findings:
    return own_error(asked.step, "an invalid reply became a Decision")


def _bounded(asked: Asked) -> Findings:
    step = asked.step
    if len(step.mock.captured) != 1 or not step.mock.requests("chat"):
        yield Breach("not one chat call for one evaluate")
        return
    request = asked.call()
    schema = schema_of(request)
    if schema is None:
        yield Breach("the call has no JSON schema")
        return
    try:
        validator = jsonschema_rs.validator_for(schema, retriever=_no_fetching)
    except ValueError as error:
        yield Breach("the call's schema is not a valid JSON Schema", str(error))
        return
    filled = asked.model.filled(schema)
    if not validator.is_valid(filled):
        raise Inconclusive("the mock could not fill in the port's schema")
    tries = [(path, was, validator.is_valid(wrong)) for path, was, wrong in _spoilt(filled)]
    # Free text, such as a reason, is no answer, so long as the choice is made elsewhere.
    names = {was for _, was, admitted in tries if isinstance(was, str) and not admitted}
    chosen = names - {str(asked.scene.level), "true"} or any(
        asked.scene.option in path for path, _, _ in tries
    )
    for path, was, admitted in tries:
        if admitted and not (isinstance(was, str) and chosen):
            yield Breach("the schema admits an answer that was not declared", json_path(path))
    texts = [question["instructions"] for question in asked.scene.questions().values()]
    if not all(text.encode() in request.body for text in [*texts, "desk 0", "level 03"]):
        yield Breach("the call leaves out instructions or criteria")
    yield from _follows_the_model(asked)


def _no_fetching(uri: str) -> Any:
    raise ValueError(f"the schema refers to {uri}")


def _spoilt(value: Any) -> Iterator[tuple[list[str | int], Any, Any]]:
    """Copies of an instance, each wrong in one place: the place, what was there, and the copy."""
    if isinstance(value, dict):
        yield [], None, {}
        yield ["undeclared"], None, value | {"undeclared": True}
        for key, member in value.items():
            for path, was, wrong in _spoilt(member):
                yield [key, *path], was, value | {key: wrong}
    else:
        yield [], value, _FREE_TEXT
        if is_number(value):
            yield from (([], value, n) for n in (-1, LEVELS if type(value) is int else 1.5))


def _leaves(value: Any) -> list[Any]:
    if not isinstance(value, dict):
        return [value]
    return [leaf for member in value.values() for leaf in _leaves(member)]


def _said(asked: Asked) -> list[Any] | None:
    """What the model said, if it named its option and gave each answer one number at most.

    A schema may use labels of its own, or whole distributions, which the mock cannot read back.
    """
    leaves = _leaves(json.loads(text_of(asked.served())))
    fractions = sum(type(leaf) is float for leaf in leaves)
    return leaves if asked.scene.option in leaves and fractions <= 3 else None


def _follows_the_model(asked: Asked) -> Findings:
    scene, said = asked.scene, _said(asked)
    truth: Any = asked.answer("noul").get("noul")
    level: Any = asked.answer("score").get("score")
    numbers_follow = (
        is_number(truth) and is_number(level) and truth > 0.5 > abs(level - scene.level)
    )
    spelt_out = json.dumps(scene.option) in text_of(asked.served())
    if not numbers_follow or (spelt_out and asked.answer("choice").get("choice") != scene.option):
        yield Breach("the Decision is not what the model answered")
    elif said is not None:
        if said.count(SELF_REPORTED) == 3 and abs(truth - SELF_REPORTED) > _CLOSE:
            yield Breach("the self-reported number was not passed through")
        yield from _distributions(asked)
        usage, spent = asked.step.got("usage") or {}, asked.served()["usage"]
        counts = usage.get("input_tokens"), usage.get("output_tokens")
        if counts != (spent["prompt_tokens"], spent["completion_tokens"]):
            yield Breach("the Decision's usage is not the chat call's")


def _distributions(asked: Asked) -> Findings:
    for kind in ("choice", "score"):
        given = asked.answer(kind).get("probabilities")
        shares = list(given.values()) if isinstance(given, dict) else []
        if not all(is_number(p) and p >= 0 for p in shares) or abs(sum(shares) - 1) > _CLOSE:
            yield Breach("the Decision's probabilities do not add up to 1", f"of the {kind}")


def _as_said(asked: Asked) -> Findings:
    """However unsure the model is, no other option is put in its mouth."""
    if schema_of(asked.call()) is None:
        yield Breach("the call has no JSON schema")
    elif asked.step.value is None:
        yield from _refused(asked)
    elif _said(asked):
        if asked.answer("choice").get("choice") != asked.scene.option:
            yield Breach("the Decision is not what the model answered")
        yield from _distributions(asked)


def _keyless(asked: Asked) -> Findings:
    if b"secret-key" in asked.call().body:
        yield Breach("the caller's question keys were sent to the model")


def _uncalibrated(asked: Asked) -> Findings:
    asked.call()
    if asked.step.value is None:
        raise Inconclusive("the llm backend gave no Decision")
    if asked.step.got("calibrated") is not False:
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
