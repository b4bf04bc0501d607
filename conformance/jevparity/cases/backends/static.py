"""The static backend: a recorded Decision, and no request."""

import json
import random

import msgspec

from jevparity.cases.framework.agent_script import Guard
from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.checks import check_decision, check_refused
from jevparity.cases.framework.controls import control, require
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.fresh import KEY_ENV, UNSET_ENV
from jevparity.cases.framework.guards import call_guard, classifier_at, verdict_of
from jevparity.cases.framework.questions import Questions, choice, noul, plain_answers, score
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.trace import SdkResult
from jevparity.files import FIXTURES
from jevparity.mock.answers import valued
from jevparity.protocol import encode
from jevparity.protocol.messages import Options, Record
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


@cases.add("static/verdicts", "static.verdicts", needs=("guard.hook",))
async def the_adrs_three_commands_get_their_verdicts(scenario: Scenario) -> None:
    text = (FIXTURES / "decisions.json").read_bytes()
    recorded = msgspec.json.decode(text, type=_RecordedRisks).decisions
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
        result = results[entry.command]
        _check_no_request(result, "the static backend made a request")
        if verdict_of(result) != entry.verdict:
            wanted = f"{entry.command}, at risk {entry.risk}, should give {entry.verdict}"
            detail = f"{wanted} and gave {verdict_of(result)}"
            raise Breach("a recorded risk gave the wrong verdict", detail)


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
