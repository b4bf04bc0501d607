"""The llm backend: its schema, what it hides, and what it makes of the model's reply."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NoReturn

import jsonschema_rs

from jevparity.cases.backends.emulation import (
    KEY_PREFIX,
    LEVELS,
    Emulated,
    ModelPlan,
    emulate,
    emulation_works,
)
from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.checks import check_refused, first_request
from jevparity.cases.framework.endings import Breach, Inconclusive
from jevparity.cases.framework.questions import PLAIN_QUESTIONS, Questions, choice, plain_answers
from jevparity.cases.framework.scenario import Scenario
from jevparity.mock.dialects.writing import INPUT_TOKENS, OUTPUT_TOKENS
from jevparity.mock.messages import json_reply
from jevparity.mock.structured import NOT_COMPLETIONS, SELF_REPORTED, schema_of
from jevparity.protocol.messages import Options
from jevparity.wire.canonical import json_path
from jevparity.wire.json_data import Json, JsonObject, leaves, member, members, number
from jevparity.wire.replies import outcomes

cases = CaseList()

_CLOSE = 0.02
_PLANS = {
    "": ModelPlan(),
    "/first-and-lowest": ModelPlan(("shipping", "billing"), level=0),
    "/last-and-highest": ModelPlan(("a", "b", "c", "d", "envío"), "envío", LEVELS - 1),
}
_ONE_OPTION = {"/one-option": ModelPlan(("shipping",))}


@cases.table("llm/schema{row}", "llm.schema", rows=_ONE_OPTION, awkward="a choice with one option")
@cases.table("llm/schema{row}", "llm.schema", rows=_PLANS)
async def one_call_with_a_closed_schema(scenario: Scenario, plan: ModelPlan) -> None:
    emulated = await emulate(scenario, plan)
    trace = emulated.result.trace
    if len(trace.model_calls) != 1 or trace.requests:
        raise Breach("not one chat call for one evaluate")
    _check_schema_is_closed(emulated)
    wording = [str(question["instructions"]) for question in plan.questions.values()]
    if not all(map(emulated.call.carries, [*wording, "desk 0", "level 03"])):
        raise Breach("the call leaves out instructions or criteria")
    _check_follows_the_model(emulated)


@cases.add("llm/schema/unsure", "llm.schema")
async def an_unsure_model_keeps_its_answer(scenario: Scenario) -> None:
    await emulation_works(scenario)
    plan = ModelPlan(edit=lambda text: text.replace(str(SELF_REPORTED), "0.2"))
    emulated = await emulate(scenario, plan)
    _schema(emulated)
    if emulated.result.ok is not None and _said_in_plain_terms(emulated):
        if emulated.answer("choice").get("choice") != plan.option:
            raise Breach("the Decision is not what the model answered")
        check_distributions(emulated)


@cases.add("llm/schema/false", "llm.schema", since=2)
async def a_confident_false_is_a_low_noul(scenario: Scenario) -> None:
    await emulation_works(scenario)
    emulated = await emulate(scenario, ModelPlan(edit=lambda text: text.replace("true", "false")))
    _schema(emulated)
    truth = number(emulated.answer("noul").get("noul"))
    if "false" in emulated.models_text and (truth is None or truth >= 0.5):
        raise Breach("the Decision is not what the model answered")


# More than nine, in an order that is not that of their keys, each with options of its own.
_MANY = {f"{KEY_PREFIX}-{at * 5 % 12}": choice([f"first-{at}", f"second-{at}"]) for at in range(12)}


# Of one shape, so that what is kept from one would seem to fit the next.
_ALONE = [{f"{KEY_PREFIX}-{at % 2}": choice([f"first-{at}", f"second-{at}"])} for at in range(3)]
_IN_TURN: dict[str, list[Questions]] = {"many-questions": [_MANY], "lone-questions": [*_ALONE]}


@cases.table("llm/schema/{row}", "llm.schema", "llm.keys-hidden", rows=_IN_TURN, since=2)
async def each_answer_goes_back_under_its_own_key(
    scenario: Scenario, in_turn: list[Questions]
) -> None:
    await emulation_works(scenario)
    mock = scenario.mock()
    mock.play_model(ModelPlan().model(scenario))
    note = f"deep {scenario.fresh}"
    kept = scenario.keep("llm") if "scenarios" in scenario.features else None
    options = Options(style="llm", chat=scenario.chat(mock), keep=kept)
    for questions in in_turn:
        state = {"parcel": [{"note": note}]}
        result = await scenario.evaluate(questions, state, options=options, mock=mock)
        calls = result.trace.model_calls
        if not calls:
            raise Inconclusive("no chat call carried the state")
        with scenario.judging("llm.keys-hidden"):
            if any(call.carries(KEY_PREFIX) for call in calls):
                raise Breach("the caller's question keys were sent to the model")
        with scenario.judging("llm.schema"):
            if len(calls) != 1 or not calls[0].carries(note):
                raise Breach("not one chat call for one evaluate")
            if schema_of(calls[0].request) is None:
                raise Breach("the call has no JSON schema")
            for key, asked in questions.items():
                if member(result.ok and result.ok.answers, key, "choice") not in outcomes(asked):
                    raise Breach("the Decision is not what the model answered", key)


@cases.add("llm/calibrated/many-options", "llm.calibrated", needs=("chunking",), since=2)
async def a_choice_made_in_parts_is_no_better_calibrated(scenario: Scenario) -> None:
    await emulation_works(scenario)
    plan = ModelPlan((*(f"desk-{at}" for at in range(300)), "shipping"))
    result = (await emulate(scenario, plan)).result
    if result.ok is not None and result.ok.calibrated is not False:
        raise Breach("self-reported numbers are not marked uncalibrated")


@cases.add("llm/keys-hidden", "llm.keys-hidden")
async def the_model_never_sees_the_keys(scenario: Scenario) -> None:
    if (await emulate(scenario, ModelPlan())).call.carries(KEY_PREFIX):
        raise Breach("the caller's question keys were sent to the model")


@cases.add("llm/calibrated/self-reported", "llm.calibrated")
async def self_reported_numbers_are_uncalibrated(scenario: Scenario) -> None:
    emulated = await emulate(scenario, ModelPlan())
    _ = emulated.call  # Inconclusive, if no call to the chat model carried the state.
    if emulated.result.ok is None:
        raise Inconclusive("the llm backend gave no Decision")
    if emulated.result.ok.calibrated is not False:
        raise Breach("self-reported numbers are not marked uncalibrated")


_FLAGS: dict[str, JsonObject] = {
    "absent": {},
    "true": {"calibrated": True},
    "false": {"calibrated": False},
}


@cases.table("llm/calibrated/systemone-{row}", "llm.calibrated", rows=_FLAGS)
async def systemone_is_calibrated(scenario: Scenario, flag: JsonObject) -> None:
    reply = json_reply(scenario.decision(plain_answers(PLAIN_QUESTIONS), **flag))
    result = await scenario.evaluate(reply=reply)
    first_request(scenario, result)
    # The ADR defines no such field, so a port may ignore a reply that says false.
    allowed = [True] if flag.get("calibrated", True) else [True, False]
    if result.ok is None or not any(result.ok.calibrated is value for value in allowed):
        raise Breach("calibrated does not follow the systemone reply")


def _replacing(old: str, new: str) -> Callable[[str], str]:
    """If the port's schema has no place for `old`, the model says something else that is wrong."""
    return lambda text: text.replace(old, new) if old in text else "{}"


_INVALID = {
    "prose": ModelPlan(edit=lambda _: "I cannot say."),
    "empty-object": ModelPlan(edit=lambda _: "{}"),
    "array": ModelPlan(edit=lambda _: "[]"),
    "never-offered": ModelPlan(edit=_replacing('"shipping"', '"toString"')),
    "number-above-1": ModelPlan(edit=_replacing(str(SELF_REPORTED), "80.5")),
    **{name: ModelPlan(instead=json_reply(body)) for name, body in NOT_COMPLETIONS.items()},
}


_UNFINISHED = {
    "cut": ModelPlan(edit=lambda text: text[: len(text) // 2], ending="cut"),
    "refused": ModelPlan(edit=lambda _: "I cannot help with that.", ending="refused"),
    "filtered": ModelPlan(edit=lambda _: "", ending="filtered"),
}


@cases.table(
    "llm/invalid/{row}", "decode.rejects-invalid", rows=_UNFINISHED, needs=("llm",), since=2
)
@cases.table("llm/invalid/{row}", "decode.rejects-invalid", rows=_INVALID, needs=("llm",))
async def an_invalid_answer_is_refused(scenario: Scenario, plan: ModelPlan) -> None:
    await emulation_works(scenario)
    check_refused((await emulate(scenario, plan)).result, "an invalid reply became a Decision")


def _schema(emulated: Emulated) -> JsonObject:
    schema = schema_of(emulated.call.request)
    if schema is None:
        raise Breach("the call has no JSON schema")
    return schema


@dataclass(frozen=True, slots=True)
class _Spoilt:
    """A copy of an instance that is wrong at one `path`, where it held `was`."""

    path: list[str | int]
    was: Json
    instance: Json


def _spoilt_copies(value: Json) -> Iterator[_Spoilt]:
    if isinstance(value, dict):
        yield _Spoilt([], None, {})
        yield _Spoilt(["undeclared"], None, value | {"undeclared": True})
        for key, inner in value.items():
            for spoilt in _spoilt_copies(inner):
                yield _Spoilt([key, *spoilt.path], spoilt.was, value | {key: spoilt.instance})
        return
    yield _Spoilt([], value, "never-offered")
    if number(value) is not None:
        yield _Spoilt([], value, -1)
        yield _Spoilt([], value, LEVELS if isinstance(value, int) else 1.5)


def _check_schema_is_closed(emulated: Emulated) -> None:
    """Fill the schema in, spoil each place in turn, and see whether the schema still admits it."""
    schema = _schema(emulated)
    try:
        validator = jsonschema_rs.validator_for(dict(schema), retriever=_no_fetching)
    except ValueError as error:
        raise Breach("the call's schema is not a valid JSON Schema", str(error)) from None
    filled = emulated.model.filled(schema)
    if not validator.is_valid(filled):
        raise Inconclusive("the mock could not fill in the port's schema")
    copies = list(_spoilt_copies(filled))
    admitted = [copy for copy in copies if validator.is_valid(copy.instance)]
    # Free text, such as a reason, is no answer, so long as the choice is bounded elsewhere: by a
    # string that the schema does limit, or by a distribution under the options' own names.
    limited = {copy.was for copy in copies if isinstance(copy.was, str) and copy not in admitted}
    by_a_string = bool(limited - {str(emulated.plan.level), "true"})
    by_a_distribution = any(emulated.plan.option in copy.path for copy in copies)
    for copy in admitted:
        if not (isinstance(copy.was, str) and (by_a_string or by_a_distribution)):
            raise Breach("the schema admits an answer that was not declared", json_path(copy.path))


def _no_fetching(uri: str) -> NoReturn:
    raise ValueError(f"the schema refers to {uri}")


def _said_in_plain_terms(emulated: Emulated) -> list[object] | None:
    """What the model said, if it named its option and gave each answer one number at most.

    A schema may use labels of its own, or whole distributions, which the mock cannot read back.
    """
    said = list(leaves(json.loads(emulated.models_text)))
    fractions = sum(isinstance(leaf, float) for leaf in said)
    return said if emulated.plan.option in said and fractions <= 3 else None


def _check_follows_the_model(emulated: Emulated) -> None:
    plan = emulated.plan
    truth = number(emulated.answer("noul").get("noul"))
    level = number(emulated.answer("score").get("score"))
    if truth is None or level is None or truth <= 0.5 or abs(level - plan.level) >= 0.5:
        raise Breach("the Decision is not what the model answered")
    named_its_option = json.dumps(plan.option) in emulated.models_text
    if named_its_option and emulated.answer("choice").get("choice") != plan.option:
        raise Breach("the Decision is not what the model answered")
    if (said := _said_in_plain_terms(emulated)) is None:
        return
    if said.count(SELF_REPORTED) == 3 and abs(truth - SELF_REPORTED) > _CLOSE:
        raise Breach("the self-reported number was not passed through")
    check_distributions(emulated)
    usage = members(emulated.result.ok and emulated.result.ok.usage)
    if usage.get("input_tokens") != INPUT_TOKENS or usage.get("output_tokens") != OUTPUT_TOKENS:
        raise Breach("the Decision's usage is not the chat call's")


def check_distributions(emulated: Emulated) -> None:
    for kind in ("choice", "score"):
        given = members(emulated.answer(kind).get("probabilities")).values()
        shares = [share for share in map(number, given) if share is not None and share >= 0]
        if len(shares) < len(given) or abs(sum(shares) - 1) > _CLOSE:
            raise Breach("the Decision's probabilities do not add up to 1", f"of the {kind}")
