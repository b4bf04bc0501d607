"""What comes back: valid replies in every spelling, and invalid ones."""

import gzip
import json
import re
from collections.abc import Mapping
from typing import TypeAlias

from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.checks import (
    check_decision,
    check_refused,
    evaluate_works,
    sent_requests,
)
from jevparity.cases.framework.controls import control, require
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.questions import (
    Questions,
    choice,
    noul,
    plain_answer,
    plain_answers,
    score,
)
from jevparity.cases.framework.scenario import Scenario
from jevparity.mock.messages import Reply, Request, json_reply
from jevparity.wire.json_data import Json, JsonObject, member
from jevparity.wire.values import MISSING

cases = CaseList()

_QUESTIONS = {"n": noul(), "c": choice("bac"), "s": score(3)}
_ANSWERS: JsonObject = {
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
        "legend": {"0": "level 00", "1": "level 01", "2": "level 02"},
        "probabilities": {"0": 0.1, "1": 0.7, "2": 0.2},
        "confidence": 0.55,
    },
}

# A case is a set of edits to that reply, by path. "#x" stands for the bare token x.
Edits: TypeAlias = Mapping[str, object]


def _shares(key: str, *values: object) -> dict[str, object]:
    names = "bac" if key == "c" else "012"
    return {f"{key}.probabilities": dict(zip(names, values, strict=True))}


def _certain(zero: str, one: str, two: str) -> Edits:
    """Every number of the reply is 0, 1 or 2, in these spellings."""
    numbers = {"n.noul": zero, "c.confidence": one, "s.score": two, "s.confidence": one}
    return numbers | _shares("c", one, zero, zero) | _shares("s", zero, zero, one)


_SPELLINGS: dict[str, Edits] = {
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
}
_EXTRA_FIELDS: dict[str, Edits] = {
    "gateway": {"/id": "gen-1", "/provider": "TypeSafe", "/usage.cost": 0.000075},
    "large": {"/trace": "a gateway's notes " * 8000},
    "zero-cost": {"/usage.cost": 0},
    "in-answers": {"n.note": "x", "c.x_rank": [1], "s.x_debug": {"score": 9, "type": "noul"}},
    "nested": {"/meta": {"answers": {}, "model": None}, "/usage.details": {"cached": 0}},
}
_ROUNDINGS: dict[str, Edits] = {
    "sum-0.99": _shares("c", 0.33, 0.33, 0.33),
    "sum-1.01": _shares("c", 0.34, 0.34, 0.33),
    "score-sum-0.99": {"s.score": 1} | _shares("s", 0.33, 0.33, 0.33),
    "score-above": {"s.score": 1.11},
    "score-below": {"s.score": 1.09},
    # The true shares are 0.75, 0.125 and 0.125, and each half went to the even side.
    "score-at-the-limit": {"s.score": 0.38} | _shares("s", 0.75, 0.12, 0.12),
    "any-confidence": {"c.confidence": 0.02, "s.confidence": 1},
}
_MANY = [f"k{at:03}" for at in range(255)]
_ROUNDED: dict[str, tuple[JsonObject, JsonObject]] = {
    # The true shares are 0.096 five times, then 0.104: the score is 4.6, the rounded mean 4.5.
    "10-levels": (score(10), {"probabilities": dict.fromkeys("0123456789", 0.1), "score": 4.6}),
    # 0.125 and 0.875, with both halves rounded up.
    "2-options": (choice("ab"), {"probabilities": {"a": 0.13, "b": 0.88}}),
}
_HUNDRED = _MANY[:100]


def _on_top(share: float, others: float, names: list[str]) -> JsonObject:
    """The last name leads, as it does in a plain answer."""
    return {"probabilities": dict.fromkeys(names, others) | {names[-1]: share}}


_LEVELS = list("0123456789")
_BARELY_EXPLAINED: dict[str, tuple[JsonObject, JsonObject]] = {
    # Ninety-nine true shares of 0.004 round to nothing, and of 0.006 to 0.01.
    "100-options-sum-0.6": (choice(_HUNDRED), _on_top(0.6, 0, _HUNDRED)),
    "100-options-sum-1.4": (choice(_HUNDRED), _on_top(0.41, 0.01, _HUNDRED)),
    # Level 0 truly holds 0.004, which takes 0.036 off the score.
    "10-levels-nearly-certain": (score(10), {**_on_top(1, 0, _LEVELS), "score": 8.96}),
    "a-tie-after-rounding": (choice("ab"), {"probabilities": {"a": 0.5, "b": 0.5}}),
}
# No true share is below zero, so a zero cannot explain a sum that is too high.
_UNEXPLAINED: dict[str, tuple[JsonObject, JsonObject]] = {
    "2-options-at-zero": (choice("ab"), {"probabilities": {"a": 0, "b": 0}}),
    "100-options-sum-1.5": (
        choice(_HUNDRED),
        {"probabilities": dict.fromkeys(_HUNDRED, 0) | {"k000": 0.5, "k099": 1}},
    ),
    "100-options-sum-1.1": (
        choice(_HUNDRED),
        {"probabilities": dict.fromkeys(_HUNDRED, 0) | {"k000": 0.1, "k099": 1}},
    ),
    "10-levels-at-8.8": (score(10), {**_on_top(1, 0, _LEVELS), "score": 8.8}),
    "an-option-left-out": (choice("abc"), {"probabilities": {"b": 0.3, "c": 0.7}}),
    "an-option-added": (choice("ab"), {"probabilities": {"a": 0.3, "b": 0.7, "z": 0}}),
    "a-level-left-out": (score(3), {"probabilities": {"1": 0.5, "2": 0.5}, "score": 1.5}),
    "the-choice-in-another-case": (choice("ab"), {"choice": "B"}),
    "a-scores-sum": (score(3), {"probabilities": {"0": 0.5, "1": 0.5, "2": 0.5}, "score": 1.5}),
    "a-scores-confidence": (score(3), {"confidence": -0.5}),
    "a-probability-that-is-true": (choice("ab"), {"probabilities": {"a": False, "b": True}}),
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
_AWKWARD_NAMES = ["__proto__", "constructor", "10", "2", "é\U0001f600", 'a"b', "a.b", "nil"]
_WIDE: dict[str, Questions] = {
    **{f"{count}-options": {"c": choice(_MANY[:count])} for count in (9, 33, 255)},
    "awkward-names": {"c": choice(_AWKWARD_NAMES)} | dict.fromkeys(_AWKWARD_NAMES, noul()),
    "10-levels": {"s": score(10)},
}
# With all of the mass on the top level: how many levels, and the score.
_OFF_THE_TOP = {
    # So little above the top level that only its range shows the fault.
    "above-2-levels": (2, 1.01),
    "above-4-levels": (4, 3.01),
    "against-10-levels": (10, 8.5),
}


@cases.table("decode/rounding/{row}", "decode.rounding", rows=_ROUNDINGS)
@cases.table("decode/extra-fields/{row}", "decode.extra-fields", rows=_EXTRA_FIELDS)
@cases.table("decode/values/{row}", "decode.values", rows=_SPELLINGS)
async def a_valid_reply_comes_back_equal(scenario: Scenario, edits: Edits) -> None:
    await _check_decoded(scenario, _QUESTIONS, _edited(scenario, edits))


@cases.add("decode/values/white-space", "decode.values")
async def layout_and_order_change_nothing(scenario: Scenario) -> None:
    body = json.dumps(scenario.decision(_ANSWERS), indent="\t", sort_keys=True)
    await _check_decoded(scenario, _QUESTIONS, body.encode())


@cases.table("decode/values/{row}", "decode.values", rows=_WIDE)
async def wide_answers_stay_whole(scenario: Scenario, questions: Questions) -> None:
    body = json.dumps(scenario.decision(plain_answers(questions)), ensure_ascii=False)
    await _check_decoded(scenario, questions, body.encode())


@cases.table("decode/rounding/{row}", "decode.rounding", rows=_BARELY_EXPLAINED, since=2)
@cases.table("decode/rounding/{row}", "decode.rounding", rows=_ROUNDED)
async def what_rounding_explains_is_accepted(
    scenario: Scenario, row: tuple[JsonObject, JsonObject]
) -> None:
    question, rounded = row
    reply = scenario.decision({"q": {**plain_answer(question), **rounded}})
    await _check_decoded(scenario, {"q": question}, json.dumps(reply).encode())


@cases.table("decode/invalid/{row}", "decode.rejects-invalid", rows=_INVALID)
async def an_invalid_reply_is_refused(scenario: Scenario, edits: Edits) -> None:
    await _the_unedited_reply_is_accepted(scenario)
    result = await scenario.evaluate(_QUESTIONS, reply=Reply(200, _edited(scenario, edits)))
    check_refused(result, "an invalid reply became a Decision")


@cases.table("decode/invalid/{row}", "decode.rejects-invalid", rows=_NOT_REPLIES)
async def what_is_no_reply_is_refused(scenario: Scenario, body: bytes) -> None:
    await _the_unedited_reply_is_accepted(scenario)
    headers = {"Content-Type": "text/html"} if body.startswith(b"<") else {}
    result = await scenario.evaluate(_QUESTIONS, reply=Reply(200, body, headers))
    check_refused(result, "what is no reply became a Decision")


@cases.table("decode/invalid/score-{row}", "decode.rejects-invalid", rows=_OFF_THE_TOP)
async def a_score_off_its_certain_level_is_refused(
    scenario: Scenario, row: tuple[int, float]
) -> None:
    levels, said = row
    questions = {"s": score(levels)}
    await evaluate_works(scenario, questions)
    shares = {str(level): int(level == levels - 1) for level in range(levels)}
    answer = {**plain_answer(questions["s"]), "probabilities": shares, "score": said}
    result = await scenario.evaluate(questions, reply=json_reply(scenario.decision({"s": answer})))
    check_refused(result, "an invalid reply became a Decision")


@cases.table("decode/invalid/{row}", "decode.rejects-invalid", rows=_UNEXPLAINED, since=2)
async def what_it_does_not_explain_is_refused(
    scenario: Scenario, row: tuple[JsonObject, JsonObject]
) -> None:
    question, wrong = row
    await evaluate_works(scenario, {"q": question})
    reply = json_reply(scenario.decision({"q": {**plain_answer(question), **wrong}}))
    check_refused(
        await scenario.evaluate({"q": question}, reply=reply), "an invalid reply became a Decision"
    )


@cases.add("decode/rounding/255-zeros", "decode.rounding")
async def all_zeros_are_returned_as_they_are_or_refused(scenario: Scenario) -> None:
    """Each of 255 equal options rounds to zero. Such a reply is valid, and of no use."""
    question = choice(_MANY)
    reply = scenario.decision(
        {"q": {**plain_answer(question), "probabilities": dict.fromkeys(_MANY, 0)}}
    )
    result = await scenario.evaluate({"q": question}, reply=json_reply(reply))
    sent_requests(result)
    if result.error is None:
        check_decision(result, reply)


@cases.add("decode/values/structured-legend", "decode.values", needs=("structured",), since=2)
async def a_legend_keeps_its_structure(scenario: Scenario) -> None:
    levels: Json = [{"name": "low", "signs": ["a", "b"]}, ["mid", {"z": "y"}], "high"]
    await wide_answers_stay_whole(scenario, {"s": score(3) | {"criteria": levels}})


@cases.add("decode/values/compressed", "decode.values", since=2)
async def a_reply_may_come_in_any_coding_that_was_asked_for(scenario: Scenario) -> None:
    body = _edited(scenario, {})

    def classifier(request: Request) -> Reply:
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return Reply(200, body, {"Content-Type": "application/json; charset=utf-8"})
        return Reply(200, gzip.compress(body), {"Content-Encoding": "gzip"})

    check_decision(await scenario.evaluate(_QUESTIONS, reply=classifier), json.loads(body))


@cases.add("decode/absent-cost", "decode.absent-cost", since=2)
async def no_cost_is_not_a_cost_of_zero(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    result = await scenario.evaluate()
    if result.ok is not None and member(result.ok.usage, "cost") is not None:
        raise Breach("the usage has a cost, and no reply gave one")


@control
async def _the_unedited_reply_is_accepted(scenario: Scenario) -> None:
    result = await scenario.evaluate(_QUESTIONS, reply=Reply(200, _edited(scenario, {})))
    works = result.trace.requests and scenario.echoes(result)
    require(works, "a plain evaluate returns the mock's reply")


async def _check_decoded(scenario: Scenario, questions: Questions, body: bytes) -> None:
    check_decision(await scenario.evaluate(questions, reply=Reply(200, body)), json.loads(body))


def _edited(scenario: Scenario, edits: Edits) -> bytes:
    """The body of the usual reply, with these edits."""
    reply = json.loads(json.dumps(scenario.decision(_ANSWERS)))
    for path, value in edits.items():
        *parents, last = path[1:].split(".") if path[0] == "/" else ["answers", *path.split(".")]
        owner = reply
        for parent in parents:
            owner = owner[parent]
        if value is MISSING:
            del owner[last]
        else:
            owner[last] = value
    return re.sub(r'"#([^"]+)"', r"\1", json.dumps(reply)).encode()
