"""What comes back: valid replies in every spelling, and invalid ones."""

import copy
import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from jevparity.cases.framework.case import AnyCase, Case, Findings
from jevparity.cases.framework.checks import choice, decodes, noul, own_error, score
from jevparity.cases.framework.lab import Lab, plain_answers
from jevparity.cases.framework.step import Step
from jevparity.mock.messages import Reply
from jevparity.wire.values import MISSING

_QUESTIONS = {"n": noul("Is it so?"), "c": choice("bac"), "s": score(3)}
_ANSWERS: dict[str, Any] = {
    "n": {"type": "noul", "noul": 0.25},
    "c": {
        "type": "choice",
        "choice": "b",
        "probabilities": {"b": 0.7, "a": 0.2, "c": 0.1},
        "confidence": 0.55,
    },
    "s": {
        "type": "score",
        "score": 1.1,
        "legend": dict(enumerate(_QUESTIONS["s"]["criteria"])),
        "probabilities": {"0": 0.1, "1": 0.7, "2": 0.2},
        "confidence": 0.55,
    },
}

# A case is a set of edits to that reply, by path. "#x" stands for the bare token x.
Edits = dict[str, Any]


def _shares(key: str, *values: Any) -> Edits:
    names = "bac" if key == "c" else "012"
    return {f"{key}.probabilities": dict(zip(names, values, strict=True))}


def _certain(zero: str, one: str, two: str) -> Edits:
    return (
        {"n.noul": zero, "c.confidence": one, "s.score": two, "s.confidence": one}
        | _shares("c", one, zero, zero)
        | _shares("s", zero, zero, one)
    )


_VALID: dict[str, dict[str, Edits]] = {
    "decode.values": {
        "plain": {},
        "integers": _certain("#0", "#1", "#2"),
        "points": _certain("#0.0", "#1.0", "#2.00"),
        "exponents": _certain("#0e0", "#10E-1", "#0.2e+1"),
        "zero-score": {"s.score": 0, "s.confidence": 0, "n.noul": 1} | _shares("s", 1, 0, 0),
        "tiny": {"n.noul": "#1.6716E-5"},
        "long-fraction": {"n.noul": "#0.12345678901234568"},
        "large-usage": {"/usage.output_tokens": 2**31 + 7},
        "chosen-is-not-first": {"c.choice": "c"} | _shares("c", 0.1, 0.2, 0.7),
        "chosen-among-equals": {"c.choice": "c"} | _shares("c", 0.4, 0.2, 0.4),
    },
    "decode.extra-fields": {
        "gateway": {"/id": "gen-1", "/provider": "TypeSafe", "/usage.cost": 0.000075},
        "large": {"/trace": "a gateway's notes " * 8000},
        "zero-cost": {"/usage.cost": 0},
        "in-answers": {"n.note": "x", "c.x_rank": [1], "s.x_debug": {"score": 9, "type": "noul"}},
        "nested": {"/meta": {"answers": {}, "model": None}, "/usage.details": {"cached": 0}},
    },
    "decode.rounding": {
        "sum-0.99": _shares("c", 0.33, 0.33, 0.33),
        "sum-1.01": _shares("c", 0.34, 0.34, 0.33),
        "score-sum-0.99": {"s.score": 1} | _shares("s", 0.33, 0.33, 0.33),
        "score-above": {"s.score": 1.11},
        "score-below": {"s.score": 1.09},
        # The true shares are 0.75, 0.125 and 0.125, and each half went to the even side.
        "score-at-the-limit": {"s.score": 0.38} | _shares("s", 0.75, 0.12, 0.12),
        "any-confidence": {"c.confidence": 0.02, "s.confidence": 1},
    },
}
_MANY = [f"k{at:03}" for at in range(255)]
_ROUNDED: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    # Each of 255 equal options rounds to zero.
    "255-zeros": (choice(_MANY), {"probabilities": dict.fromkeys(_MANY, 0)}),
    # The true shares are 0.096 five times, then 0.104: the score is 4.6, the rounded mean 4.5.
    "10-levels": (score(10), {"probabilities": dict.fromkeys("0123456789", 0.1), "score": 4.6}),
    # 0.125 and 0.875, with both halves rounded up.
    "2-options": (choice("ab"), {"probabilities": {"a": 0.13, "b": 0.88}}),
}
_INVALID: dict[str, Edits] = {
    "no-answers": {"/answers": MISSING},
    "empty-answers": {"/answers": {}},
    "null-answers": {"/answers": None},
    "answers-array": {"/answers": [0.5]},
    "answer-missing": {"/answers.s": MISSING},
    "answer-not-asked": {"/answers.stranger": _ANSWERS["n"]},
    "answer-null": {"/answers.n": None},
    "answer-bare-number": {"/answers.n": 0.5},
    "answer-of-another-type": {"/answers.s": _ANSWERS["n"]},
    "unknown-type": {"n.type": "essay"},
    "choice-typed-as-score": {"c.type": "score"},
    "score-typed-as-choice": {"s.type": "choice"},
    "noul-above-1": {"n.noul": 1.5},
    "noul-negative": {"n.noul": -0.1},
    "noul-text": {"n.noul": "0.5"},
    "noul-boolean": {"n.noul": True},
    "noul-null": {"n.noul": None},
    "noul-missing": {"n.noul": MISSING},
    "noul-nan": {"n.noul": "#NaN"},
    "noul-overflow": {"n.noul": "#1e999"},
    "score-negative": {"s.score": -1},
    "score-above-rubric": {"s.score": 3},
    "score-just-above-rubric": {"s.score": 2.01} | _shares("s", 0, 0, 1),
    "score-text": {"s.score": "0"} | _shares("s", 1, 0, 0),
    "score-missing": {"s.score": MISSING} | _shares("s", 1, 0, 0),
    "score-against-probabilities": {"s.score": 0.2},
    "score-just-against-probabilities": {"s.score": 1.16},
    "score-level-unknown": {"s.probabilities": {"0": 0.1, "1": 0.7, "3": 0.2}, "s.score": 1.3},
    "choice-never-offered": {"c.choice": "toString"},
    "choice-missing": {"c.choice": MISSING},
    "choice-array": {"c.choice": ["b"]},
    "choice-not-most-probable": {"c.choice": "c"},
    "choice-just-behind": {"c.choice": "c"} | _shares("c", 0.41, 0.2, 0.39),
    "probabilities-missing": {"c.probabilities": MISSING},
    "probability-never-offered": {"c.probabilities": {"b": 0.7, "a": 0.2, "z": 0.1}},
    "probability-negative": _shares("c", 0.9, 0.2, -0.1),
    "probability-above-1": _shares("c", 1.01, 0, 0),
    "probability-text": _shares("c", 0.7, "0.2", 0.1),
    "probability-nan": _shares("c", 0.7, "#NaN", 0.1),
    "sum-too-low": _shares("c", 0.6, 0.2, 0.1),
    "sum-too-high": _shares("c", 0.8, 0.2, 0.1),
    "sum-just-too-low": _shares("c", 0.67, 0.2, 0.1),
    "sum-just-too-high": _shares("c", 0.73, 0.2, 0.1),
    "confidence-above-1": {"c.confidence": 1.5},
    "confidence-missing": {"s.confidence": MISSING},
    "tokens-text": {"/usage.output_tokens": "many"},
    "tokens-negative": {"/usage.output_tokens": -1},
}
_NOT_REPLIES = {
    "html": b"<html><body>Sign in to the network</body></html>",
    "empty-body": b"",
    "null": b"null",
    "array": b"[]",
    "error-object": b'{"error":{"message":"upstream failed","code":502}}',
    "json-cut-short": b'{"model":"jev","answers":{"n":{"type":"noul","noul":0.',
    "not-utf-8": b"\xff\xfe\xfa",
    "endless-nesting": b"[" * 20_000,
}


def cases() -> Iterator[AnyCase]:
    for requirement, variants in _VALID.items():
        for name, edits in variants.items():
            perform = partial(_valid, edits, {})
            yield Case(f"{requirement.replace('.', '/')}/{name}", (requirement,), perform, _same)
    spaced = partial(_valid, {}, {"indent": "\t", "sort_keys": True})
    yield Case("decode/values/white-space", ("decode.values",), spaced, _same)
    for name, questions in _wide().items():
        yield Case(f"decode/values/{name}", ("decode.values",), partial(_whole, questions), _same)
    for name, (question, changes) in _ROUNDED.items():
        rounded = partial(_whole, {"q": question}, **changes)
        yield Case(f"decode/rounding/{name}", ("decode.rounding",), rounded, _same)
    rejects = partial(own_error, accepted="an invalid reply became a Decision")
    for name, levels, said in [
        # So little above the top level that only its range shows the fault.
        ("above-2-levels", 2, 1.01),
        ("above-4-levels", 4, 3.01),
        ("against-10-levels", 10, 8.5),
    ]:
        wrong = partial(_top_level, levels, said)
        yield Case(f"decode/invalid/score-{name}", ("decode.rejects-invalid",), wrong, rejects)
    for name, fault in (_INVALID | _NOT_REPLIES).items():
        kind = "what is no reply" if isinstance(fault, bytes) else "an invalid reply"
        check = partial(own_error, accepted=f"{kind} became a Decision")
        refusal = partial(_invalid, fault)
        yield Case(f"decode/invalid/{name}", ("decode.rejects-invalid",), refusal, check)


def _wide() -> dict[str, dict[str, Any]]:
    names = ["__proto__", "constructor", "10", "2", "é\U0001f600", 'a"b', "a.b", "nil"]
    return {
        f"{count}-options": {"c": choice(f"k{at:03}" for at in range(count))}
        for count in (9, 33, 255)
    } | {
        "awkward-names": {"c": choice(names)} | {name: noul("Is it so?") for name in names},
        "10-levels": {"s": score(10)},
    }


def _edited(lab: Lab, edits: Edits, **style: Any) -> bytes:
    reply = lab.decision(copy.deepcopy(_ANSWERS))
    tokens: list[Any] = []
    for path, value in edits.items():
        *parents, last = path[1:].split(".") if path[0] == "/" else ["answers", *path.split(".")]
        owner = reply
        for parent in parents:
            owner = owner[parent]
        owner[last] = value
        if value is MISSING:
            del owner[last]
        tokens += value.values() if isinstance(value, dict) else [value]
    text = json.dumps(reply, **style)
    for token in tokens:
        if isinstance(token, str) and token.startswith("#"):
            text = text.replace(f'"{token}"', token[1:])
    return text.encode()


async def _served(lab: Lab, questions: dict[str, Any], body: bytes) -> tuple[Step, Any]:
    return await lab.evaluate(questions, reply=Reply(200, body)), json.loads(body)


async def _valid(edits: Edits, style: dict[str, Any], lab: Lab) -> tuple[Step, Any]:
    return await _served(lab, _QUESTIONS, _edited(lab, edits, **style))


async def _whole(questions: dict[str, Any], lab: Lab, **changes: Any) -> tuple[Step, Any]:
    said = {key: answer | changes for key, answer in plain_answers(questions).items()}
    return await _served(
        lab, questions, json.dumps(lab.decision(said), ensure_ascii=False).encode()
    )


async def _top_level(levels: int, said: float, lab: Lab) -> Step:
    questions = {"s": score(levels)}
    await lab.control(questions=questions)
    shares = {str(level): int(level == levels - 1) for level in range(levels)}
    return (await _whole(questions, lab, probabilities=shares, score=said))[0]


async def _invalid(fault: Edits | bytes, lab: Lab) -> Step:
    await lab.control(questions=_QUESTIONS, reply=Reply(200, _edited(lab, {})))
    body = fault if isinstance(fault, bytes) else _edited(lab, fault)
    headers = {"Content-Type": "text/html"} if body.startswith(b"<") else {}
    return await lab.evaluate(_QUESTIONS, reply=Reply(200, body, headers))


def _same(transcript: tuple[Step, Any]) -> Findings:
    return decodes(*transcript)
