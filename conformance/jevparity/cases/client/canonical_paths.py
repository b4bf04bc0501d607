"""The canonical form holds on every path to the wire, and not only on a plain evaluate.

The canonical monitor judges every request. These cases give it questions that are hard to spell,
on each path where a port might use another encoder.
"""

from collections.abc import Callable

from jevparity.cases.backends.chunking import strict_service
from jevparity.cases.client.reuse import Asked, Reused
from jevparity.cases.framework.case import CaseList, RowDecorator
from jevparity.cases.framework.checks import decline_if_refused, retrying_works, sent_requests
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.questions import Questions, choice, failure, noul, plain_answers
from jevparity.cases.framework.request_checks import canonical_breaches, check_model_and_questions
from jevparity.cases.framework.scenario import MODEL, Scenario
from jevparity.cases.framework.trace import SdkResult
from jevparity.cases.judging.ruling import Ruling, described, options_offered, rule_on
from jevparity.mock.messages import json_reply
from jevparity.protocol import encode
from jevparity.protocol.messages import ItemKind, Options, TopK
from jevparity.wire.json_data import Json, member, members
from jevparity.wire.values import difference

cases = CaseList(since=2)

_BYTES = "canonical.bytes"
_TEXT = "<a href='x'>&/ \"q\" \\ é e\u0301 中 \U0001f600 \u2028 \x7f \x1f\t\n "
_NAMES = ["b", "\U0001f600", "10", "_", "\uff5e", "a", "2", "B", "é", "a b", "a-b", "ab", '"']
_HARD: Questions = {
    "z": noul(_TEXT, true="", false=""),
    "é": noul(_TEXT),
    "B": choice({name: f"{_TEXT}{name}" for name in _NAMES}, _TEXT),
    "10": {"type": "score", "instructions": _TEXT, "criteria": ["z", _TEXT, "a", "a "]},
    "2": noul(_TEXT, true=_TEXT, false="no"),
}
_STATES: dict[str, Json] = {
    "text-state": "plain",
    "array-state": [{"b": 1, "a": 0.5}],
    "a-state-that-holds-questions": {"questions": {"b": _TEXT, "a": 1}, "model": "x"},
    "a-large-state": {"log": "A long log line. " * 2500},
}


@cases.table("canonical/{row}", _BYTES, rows=_STATES)
async def the_state_changes_nothing(scenario: Scenario, state: Json) -> None:
    _check_canonical(await scenario.evaluate(_HARD, state), _HARD)


@cases.add("canonical/a-model-that-needs-no-escapes", _BYTES)
async def the_model_is_spelt_like_any_text(scenario: Scenario) -> None:
    model = "@cf/jev<é>&'1.13'"
    _check_canonical(await scenario.evaluate(_HARD, options=Options(model=model)), _HARD, model)


@cases.add("canonical/many-long-questions", _BYTES)
async def size_changes_nothing(scenario: Scenario) -> None:
    questions = {f"{name}{at}": noul(_TEXT * 2) for at in range(12) for name in _NAMES}
    _check_canonical(await scenario.evaluate(questions), questions)


@cases.add("canonical/nested", _BYTES, needs=("structured",))
async def depth_changes_nothing(scenario: Scenario) -> None:
    nested: Json = {
        "z": [None, {}, [], "", True],
        "criteria": ["b", "a"],
        "state": {"b": "", "a": None},
    }
    for _ in range(6):
        nested = {"\U0001f600": _TEXT, "\uff5e": [["z", nested, "a"]], "a": "x", "B": "y"}
    questions: Questions = {
        "s": {"type": "score", "instructions": nested, "criteria": [nested, ["b", "a"], "c"]},
        "c": choice({"b": nested, "a": ["b", "a", "b"]}),
        "n": {"type": "noul", "instructions": [nested], "criteria": {"true": nested, "false": []}},
    }
    _check_canonical(await scenario.evaluate(questions), questions)


# Text that only looks like escapes, which an encoder that edits its own output would change.
_CODES = [*range(0x20), *map(ord, "\"&'+/<=>\\`\x7fé\u2028\u2029")]
_NOT_ESCAPES = " ".join(
    [
        *(f"\\u{code:04x} \\u{code:04X}" for code in _CODES),
        *(f"\\{letter}" for letter in "bfnrt/"),
        '\\ud83d\\ude00 ", " ": " :null, {} [] 1.0 &amp; %20',
    ]
)


@cases.add("canonical/text-that-looks-like-json", _BYTES)
async def text_is_never_read_as_escapes(scenario: Scenario) -> None:
    questions = {"q": choice({_NOT_ESCAPES: _NOT_ESCAPES, "b": "\\"}, _NOT_ESCAPES)}
    _check_canonical(await scenario.evaluate(questions, _NOT_ESCAPES), questions)


@cases.add(
    "canonical/a-null-side-of-a-noul",
    "canonical.absent-empty",
    needs=("structured",),
    awkward="a noul with a null criterion",
)
async def a_null_description_stays_null(scenario: Scenario) -> None:
    questions: Questions = {"q": {**noul(), "criteria": {"true": "yes", "false": None}}}
    result = await scenario.evaluate(questions)
    decline_if_refused(scenario, result)
    _check_canonical(result, questions)


@cases.add("canonical/on-a-retry", _BYTES, needs=("wire.retries",))
async def a_retry_changes_nothing(scenario: Scenario) -> None:
    await retrying_works(scenario)
    _check_canonical(await scenario.evaluate(_HARD, script=[failure(429)]), _HARD)


def _with_option(name: str, capability: str, options: Options) -> RowDecorator[Options]:
    return cases.table("canonical/with-{row}", _BYTES, rows={name: options}, needs=(capability,))


_PARAMS = encode({"user": _TEXT, "provider": {"z": 1, "a": 0.5}})


@_with_option("headers", "options.headers", Options(headers={"X-Title": "plain"}))
@_with_option("a-transport", "options.transport", Options(transport={"X-Via": "plain"}))
@_with_option("metrics", "options.metrics", Options(on_metric=True, verbose=True))
@_with_option("request-params", "options.body", Options(request_params=_PARAMS))
@cases.table(
    "canonical/with-{row}",
    _BYTES,
    rows={"a-transform": Options(mark_body="marked")},
    needs=("options.body", "scenarios"),
)
async def an_option_changes_nothing(scenario: Scenario, options: Options) -> None:
    _check_canonical(await scenario.evaluate(_HARD, options=options), _HARD)


@cases.add("canonical/in-a-wrapper", _BYTES, needs=("options.body",))
async def nor_does_a_wrapper(scenario: Scenario) -> None:
    reply = json_reply(scenario.decision(plain_answers(_HARD)))
    result = await scenario.evaluate(_HARD, reply=reply, options=Options(wrap_body="input"))
    _check_canonical(result, wrapper="input")
    for request in result.trace.requests:
        if place := difference(_HARD, member(request.json(), "input", "questions")):
            raise Breach("the model or the questions are not those given", place)


_CHUNKED: dict[str, Callable[[], Questions]] = {
    "questions": lambda: {
        f"{n}{at}": noul(_TEXT + "word " * 2500) for at in range(3) for n in _NAMES
    },
    "options": lambda: {
        "c": choice({f"{n}{at}": _TEXT for at in range(24) for n in _NAMES}, _TEXT)
    },
}


@cases.table("canonical/in-chunks/{row}", _BYTES, rows=_CHUNKED, needs=("chunking",))
async def each_chunk_is_canonical(scenario: Scenario, questions: Callable[[], Questions]) -> None:
    _check_canonical(await scenario.evaluate(questions(), reply=strict_service(scenario)))


@cases.add("canonical/in-chunks/descriptions", _BYTES, needs=("chunking", "structured"))
async def a_chunk_keeps_each_description(scenario: Scenario) -> None:
    kinds: list[Json] = [None, "", _TEXT, {"b": None, "a": [_TEXT]}]
    options = {f"option {at}": kinds[at % len(kinds)] for at in range(300)}
    result = await scenario.evaluate({"c": choice(options)}, reply=strict_service(scenario))
    _check_canonical(result)
    for call in result.trace.classifier_calls:
        for question in call.questions.values():
            if not members(question.get("criteria")).items() <= options.items():
                raise Breach("a chunk changed an option's description")


_FROM_A_JUDGE: dict[str, ItemKind | None] = {"questions": None, "items": "skill"}


@cases.table(
    "canonical/from-a-judge/{row}",
    _BYTES,
    rows=_FROM_A_JUDGE,
    needs=("rules.top-k", "rules.choice-over"),
)
async def a_judges_request_is_canonical(scenario: Scenario, kind: ItemKind | None) -> None:
    shares = dict.fromkeys([*_NAMES, _TEXT], 0.0) | {"a": 1.0}
    result = await rule_on(scenario, Ruling([TopK(1)], shares, ask=kind))
    _check_canonical(result)
    if place := difference([described(shares)], options_offered(result)):
        raise Breach("the judge changed the text that it was given", place)


_LOOKALIKES: list[Questions] = [
    {"q": noul("x")},
    {"q": noul("x", true="", false="")},
    {"q": {"type": "score", "instructions": "x", "criteria": ["a", "b"]}},
    {"q": {"type": "score", "instructions": "x", "criteria": ["b", "a"]}},
    {"q": choice({"a": "\u00e9", "b": ""})},
    {"q": choice({"a": "e\u0301", "b": ""})},
]


@cases.add("canonical/on-later-calls", _BYTES, needs=("scenarios", "reuse"))
async def no_call_is_spelt_from_an_earlier_one(scenario: Scenario) -> None:
    classifier = Reused(scenario)
    for questions in (_HARD, *_LOOKALIKES, _HARD):
        _check_canonical(await classifier.evaluate(Asked("parcel", questions)), questions)


def _check_canonical(
    result: SdkResult[object],
    questions: Questions | None = None,
    model: str = MODEL,
    wrapper: str | None = None,
) -> None:
    """Each request is in canonical form; and holds these questions, where they are known."""
    for request in sent_requests(result):
        if breaches := canonical_breaches(request, wrapper):
            raise Breach(", and ".join(breach.cause for breach in breaches), diff=breaches[0].diff)
        if questions is not None:
            check_model_and_questions(request, model, questions)
