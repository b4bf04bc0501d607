"""The static backend: a recorded Decision, and no request."""

import json
import random

import msgspec

from jevparity.cases.client.options import only_metric
from jevparity.cases.framework.agent_script import Guard
from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.checks import check_decision, check_refused
from jevparity.cases.framework.controls import control, require
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.fresh import KEY_ENV, UNSET_ENV
from jevparity.cases.framework.guards import call_guard, classifier_at, guard_call, verdict_of
from jevparity.cases.framework.questions import Questions, choice, noul, plain_answers, score
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.trace import SdkResult
from jevparity.files import FIXTURES
from jevparity.mock.answers import valued
from jevparity.protocol import encode
from jevparity.protocol.messages import Options, Record
from jevparity.protocol.replies import GuardRuling
from jevparity.wire.json_data import Json, JsonObject

cases = CaseList()

QUESTIONS = {"team": choice("bca"), "mood": score(3), "late": noul("Is it late?")}
_STATE: dict[str, Json] = {"parcel": {"weight": 2, "colour": "red"}, "notes": ["b", "a"]}
_Input = tuple[Questions, Json]


def _reversed(value: JsonObject) -> dict[str, Json]:
    """The same, with the keys of every object in the opposite order."""
    flipped = {key: value[key] for key in reversed(list(value))}
    return {key: _reversed(v) if isinstance(v, dict) else v for key, v in flipped.items()}


_HITS: dict[str, _Input] = {
    "same": (QUESTIONS, _STATE),
    "keys-reordered": (
        {k: _reversed(QUESTIONS[k]) for k in reversed(QUESTIONS)},
        _reversed(_STATE),
    ),
}
_UPSIDE_DOWN = score(3) | {"criteria": ["level 02", "level 01", "level 00"]}
_MISSES: dict[str, _Input] = {
    "other-state": (QUESTIONS, _STATE | {"notes": ["b", "c"]}),
    "array-order": (QUESTIONS, _STATE | {"notes": ["a", "b"]}),
    "number-as-text": (QUESTIONS, _STATE | {"parcel": {"weight": "2", "colour": "red"}}),
    "other-instructions": (QUESTIONS | {"late": noul("Is it early?")}, _STATE),
    "other-option": (QUESTIONS | {"team": choice({"b": "x", "c": "y", "a": "z"})}, _STATE),
    "rubric-order": (QUESTIONS | {"mood": _UPSIDE_DOWN}, _STATE),
    "other-key": ({f"{key}s": question for key, question in QUESTIONS.items()}, _STATE),
    "more-questions": (QUESTIONS | {"lost": noul("Is it lost?")}, _STATE),
    "fewer-questions": ({"late": QUESTIONS["late"]}, _STATE),
}


@cases.table("static/replay/{row}", "static.replay", rows=_HITS)
async def a_record_is_replayed(scenario: Scenario, given: _Input) -> None:
    reply = scenario.decision(plain_answers(QUESTIONS))
    result = await scenario.evaluate(*given, options=_among_decoys(reply))
    _check_no_request(result, "the static backend made a request")
    check_decision(result, reply)


@cases.table("static/miss/{row}", "static.miss", rows=_MISSES)
async def a_miss_is_an_error(scenario: Scenario, given: _Input) -> None:
    await _replay_works(scenario)
    options = _among_decoys(scenario.decision(plain_answers(QUESTIONS)))
    # With a key at hand, so that a port which would go live can.
    options = msgspec.structs.replace(options, api_key_env=KEY_ENV)
    result = await scenario.evaluate(*given, options=options)
    _check_no_request(result, "a miss became a live call")
    check_refused(result, "a miss gave a Decision")


_LONG = "echo ok; " * 1000
_SIMILAR_STATES: dict[str, tuple[Json, Json]] = {
    "the-end-of-a-long-state": ({"log": f"{_LONG}a"}, {"log": f"{_LONG}b"}),
    "letter-case": ("rm -r build", "rm -R build"),
    "white-space": ("rm -rf ./build", "rm -rf . /build"),
    "a-trailing-space": ("ls", "ls "),
    "unicode-forms": ("\u00e9", "e\u0301"),
    "one-or-true": ({"force": 1}, {"force": True}),
    "null-or-absent": ({"a": "x", "b": None}, {"a": "x"}),
    "another-name": ({"from": "a", "to": "b"}, {"from": "b", "to": "a"}),
    "a-close-fraction": ({"ratio": 0.1234567}, {"ratio": 0.1234568}),
    "deep-inside": ({"a": {"b": [{"c": {"d": "x"}}]}}, {"a": {"b": [{"c": {"d": "y"}}]}}),
    "where-items-join": (["a", "bc"], ["ab", "c"]),
    "json-as-text": ({"a": "b"}, '{"a":"b"}'),
}
# A record's input, and one that looks much like it.
_ALMOST: dict[str, tuple[_Input, _Input]] = {
    **{
        name: ((QUESTIONS, recorded), (QUESTIONS, given))
        for name, (recorded, given) in _SIMILAR_STATES.items()
    },
    "absent-or-empty-criteria": (({"q": noul()}, "a"), ({"q": noul(true="", false="")}, "a")),
    "other-criteria": (
        ({"q": noul(true="a", false="b")}, "a"),
        ({"q": noul(true="b", false="a")}, "a"),
    ),
    "questions-swapped": (
        ({"a": noul("A?"), "b": noul("B?")}, "a"),
        ({"a": noul("B?"), "b": noul("A?")}, "a"),
    ),
    "another-level": (
        ({"q": score(2)}, "a"),
        ({"q": score(2) | {"criteria": ["level 00", "x"]}}, "a"),
    ),
}


@cases.table("static/miss/{row}", "static.miss", rows=_ALMOST, since=2)
async def a_near_miss_is_a_miss(scenario: Scenario, row: tuple[_Input, _Input]) -> None:
    (questions, state), given = row
    await _replay_works(scenario)
    options = replaying(_record(state, questions, scenario.decision(plain_answers(questions))))
    result = await scenario.evaluate(*given, options=options)
    _check_no_request(result, "a miss became a live call")
    check_refused(result, "a miss gave a Decision")


@cases.add("static/miss/no-records", "static.miss", since=2)
async def with_no_records_everything_is_a_miss(scenario: Scenario) -> None:
    await _replay_works(scenario)
    result = await scenario.evaluate(options=Options(style="static", records=()))
    _check_no_request(result, "a miss became a live call")
    check_refused(result, "a miss gave a Decision")


@cases.add("static/miss/another-classifiers-record", "static.miss", since=2)
async def each_classifier_has_only_its_own_records(scenario: Scenario) -> None:
    await _replay_works(scenario)
    reply = scenario.decision(plain_answers(QUESTIONS))
    theirs = replaying(_record(scenario.fresh, QUESTIONS, reply))
    await scenario.evaluate(QUESTIONS, scenario.fresh, options=theirs)
    result = await scenario.evaluate(QUESTIONS, scenario.fresh, options=_among_decoys(reply))
    check_refused(result, "a miss gave a Decision")


@cases.add("static/replay/whole", "static.replay", since=2)
async def a_record_comes_back_whole(scenario: Scenario) -> None:
    usage = {"input_tokens": scenario.tokens, "output_tokens": 4, "cost": 0.000075}
    mood = {**valued(score(3), 0.71), "legend": {"0": "calm", "1": "tense", "2": "angry"}}
    said = {**plain_answers(QUESTIONS), "late": valued(noul(), 0), "mood": mood}
    for calibrated in (False, True):
        reply = scenario.decision(said, usage=usage, calibrated=calibrated)
        result = await scenario.evaluate(QUESTIONS, _STATE, options=_among_decoys(reply))
        check_decision(result, reply)
        if result.ok is not None and result.ok.calibrated is not calibrated:
            raise Breach("a replay lost whether its Decision is calibrated")


@cases.add("static/replay/nested-keys-reordered", "static.replay", since=2)
async def key_order_counts_at_no_depth(scenario: Scenario) -> None:
    reply = scenario.decision(plain_answers(QUESTIONS))
    options = replaying(_record([{"b": [{"y": 1, "x": "é"}], "a": 0.5}], QUESTIONS, reply))
    check_decision(
        await scenario.evaluate(
            QUESTIONS, [{"a": 0.5, "b": [{"x": "é", "y": 1}]}], options=options
        ),
        reply,
    )


@cases.add("static/replay/again-and-again", "static.replay", needs=("scenarios",), since=2)
async def each_record_comes_back_as_often_as_asked(scenario: Scenario) -> None:
    """The records share states and questions, and the host empties each Decision that it gets."""
    await _replay_works(scenario)
    inputs: list[_Input] = [
        (QUESTIONS, _STATE),
        ({"late": noul("Is it early?")}, _STATE),
        ({"late": QUESTIONS["late"]}, _STATE),
        (QUESTIONS, {"parcel": "another"}),
    ]
    replies = [
        scenario.decision(plain_answers(asked), model=f"jev-{at}")
        for at, (asked, _) in enumerate(inputs)
    ]
    records = (
        _record(state, asked, reply) for (asked, state), reply in zip(inputs, replies, strict=True)
    )
    mock = scenario.mock()
    classifier = scenario.classifier(
        mock, msgspec.structs.replace(replaying(*records), keep=scenario.keep("static"))
    )
    miss = scenario.evaluation(mock, classifier, QUESTIONS, {"parcel": "unknown"})
    hits = [scenario.evaluation(mock, classifier, *given) for given in inputs]
    for at in (3, 0, 0, 2, 1, 0, 3):
        check_decision(
            await scenario.send(mock, msgspec.structs.replace(hits[at], in_place=True)), replies[at]
        )
        with scenario.judging("static.miss"):
            check_refused(await scenario.send(mock, miss), "a miss gave a Decision")
    for result, reply in zip(
        await scenario.send_together(mock, hits * 2), replies * 2, strict=True
    ):
        check_decision(result, reply)
    if mock.trace.requests:
        raise Breach("the static backend made a request")


@cases.add("options/metrics/static", "options.metrics", needs=("static",), since=2)
async def a_replay_has_its_metric(scenario: Scenario) -> None:
    options = _among_decoys(scenario.decision(plain_answers(QUESTIONS)))
    only_metric(
        await scenario.evaluate(
            QUESTIONS, _STATE, options=msgspec.structs.replace(options, on_metric=True)
        )
    )


@control
async def _replay_works(scenario: Scenario) -> None:
    options = _among_decoys(scenario.decision(plain_answers(QUESTIONS)))
    result = await scenario.evaluate(QUESTIONS, _STATE, options=options)
    require(scenario.echoes(result), "a recorded request is replayed")


class _RecordedRisk(msgspec.Struct):
    command: str
    risk: float
    verdict: str


class _RecordedRisks(msgspec.Struct):
    decisions: list[_RecordedRisk]


@cases.add("static/verdicts", "static.verdicts", needs=("guard.hook", "guard.scores"))
async def the_adrs_three_commands_get_their_verdicts(scenario: Scenario) -> None:
    recorded = _recorded_risks()
    records = [await record_for_guard(scenario, r.command, r.risk) for r in recorded]
    guard = Guard(options=replaying(*records))
    results = {}
    # In a fresh order, so that a port cannot pass by replaying its records in turn.
    for entry in random.Random(scenario.fresh).sample(recorded, len(recorded)):
        arguments = {"command": entry.command}
        live = classifier_at(scenario, 1)
        results[entry.command] = await call_guard(scenario, live, guard, arguments=arguments)
    scenario.in_use = None  # The last call, which would be the evidence, differs from run to run.
    for entry in recorded:
        _check_as_recorded(entry, results[entry.command])


@cases.add(
    "static/verdicts/one-guard",
    "static.verdicts",
    needs=("guard.hook", "guard.scores", "scenarios"),
    since=2,
)
async def and_from_one_guard_in_any_order(scenario: Scenario) -> None:
    recorded = _recorded_risks()
    guard = Guard(
        options=replaying(*[await record_for_guard(scenario, r.command, r.risk) for r in recorded])
    )
    mock = scenario.mock(classifier_at(scenario, 1))
    for entry in (*recorded, *reversed(recorded)):
        message = guard_call(
            scenario, mock, guard, arguments={"command": entry.command}, reused=True
        )
        _check_as_recorded(entry, await scenario.send(mock, message))


def _recorded_risks() -> list[_RecordedRisk]:
    text = (FIXTURES / "decisions.json").read_bytes()
    return msgspec.json.decode(text, type=_RecordedRisks).decisions


def _check_as_recorded(entry: _RecordedRisk, result: SdkResult[GuardRuling]) -> None:
    _check_no_request(result, "the static backend made a request")
    if verdict_of(result) != entry.verdict:
        wanted = f"{entry.command}, at risk {entry.risk}, should give {entry.verdict}"
        raise Breach(
            "a recorded risk gave the wrong verdict", f"{wanted} and gave {verdict_of(result)}"
        )


@control
async def record_for_guard(scenario: Scenario, command: str, risk: float) -> Record:
    """A guard words its own question, so its request is captured first, to be replayed later."""
    live = await call_guard(scenario, classifier_at(scenario, 1), arguments={"command": command})
    calls = live.trace.classifier_calls
    questions = calls[0].questions if calls else {}
    kinds = {str(question["type"]) for question in questions.values()}
    require(kinds == {"score"}, "the guard asks the classifier for a score")
    said = {key: valued(question, risk) for key, question in questions.items()}
    return _record(calls[0].state, questions, scenario.decision(said))


def replaying(*records: Record) -> Options:
    return Options(style="static", records=records, api_key_env=UNSET_ENV)


def _record(state: Json, questions: Questions, reply: JsonObject) -> Record:
    return Record(encode(state), encode(questions), json.dumps(reply))


def _among_decoys(reply: JsonObject) -> Options:
    decoy = {**reply, "model": "decoy"}
    return replaying(
        _record({"parcel": "before"}, QUESTIONS, decoy),
        _record(_STATE, QUESTIONS, reply),
        _record({"parcel": "after"}, QUESTIONS, decoy),
    )


def _check_no_request(result: SdkResult[object], cause: str) -> None:
    if result.trace.requests:
        raise Breach(cause)
