"""The static and custom backends: a Decision, and no request."""

import json
import random
from collections.abc import Iterator
from functools import partial
from typing import Any

from jevparity.cases.framework.case import AnyCase, Breach, Case, Findings
from jevparity.cases.framework.checks import choice, decodes, noul, own_error, questions_of, score
from jevparity.cases.framework.fresh import UNSET_ENV
from jevparity.cases.framework.lab import Lab, plain_answers
from jevparity.cases.framework.step import Step
from jevparity.cases.judging.scenes import call_guard, risk_of
from jevparity.files import FIXTURES
from jevparity.mock.answers import valued
from jevparity.mock.core import Mock
from jevparity.mock.messages import Reply, json_reply
from jevparity.protocol import encode

_QUESTIONS = {"team": choice("bca"), "mood": score(3), "late": noul("Is it late?")}
_STATE = {"parcel": {"weight": 2, "colour": "red"}, "notes": ["b", "a"]}
_UPSIDE_DOWN = score(3)["criteria"][::-1]
_MISSES: dict[str, tuple[Any, dict[str, Any]]] = {
    "other-state": (_STATE | {"notes": ["b", "c"]}, _QUESTIONS),
    "array-order": (_STATE | {"notes": ["a", "b"]}, _QUESTIONS),
    "number-as-text": (_STATE | {"parcel": {"weight": "2", "colour": "red"}}, _QUESTIONS),
    "other-instructions": (_STATE, _QUESTIONS | {"late": noul("Is it early?")}),
    "other-option": (_STATE, _QUESTIONS | {"team": choice({"b": "x", "c": "y", "a": "z"})}),
    "rubric-order": (_STATE, _QUESTIONS | {"mood": score(3) | {"criteria": _UPSIDE_DOWN}}),
    "other-key": (_STATE, {f"{key}s": question for key, question in _QUESTIONS.items()}),
    "more-questions": (_STATE, _QUESTIONS | {"lost": noul("Is it lost?")}),
    "fewer-questions": (_STATE, {"late": _QUESTIONS["late"]}),
}


def cases() -> Iterator[AnyCase]:
    replay = ("static.replay",)
    yield Case("static/replay/same", replay, partial(_replay, _STATE, _QUESTIONS), _replayed)
    reordered = partial(_replay, _reversed(_STATE), _reversed(_QUESTIONS))
    yield Case("static/replay/keys-reordered", replay, reordered, _replayed)
    for name, (state, questions) in _MISSES.items():
        yield Case(
            f"static/miss/{name}", ("static.miss",), partial(_miss, state, questions), _missed
        )
    recorded = json.loads((FIXTURES / "decisions.json").read_bytes())["decisions"]
    verdicts = partial(_verdicts, recorded)
    yield Case("static/verdicts", ("static.verdicts",), verdicts, _as_recorded, ("guard.hook",))
    for name, style in (("by-style", {"style": "custom"}), ("by-evaluate-alone", {})):
        yield Case(f"custom/{name}", ("custom.evaluate",), partial(_custom, style), _consulted)
    yield Case("custom/failure", ("custom.evaluate",), _custom_fails, _no_fallback)


def _reversed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _reversed(value[key]) for key in reversed(value)}
    return value


def _record(state: Any, questions: dict[str, Any], reply: dict[str, Any]) -> dict[str, Any]:
    return {"state": encode(state), "questions": encode(questions), "response": json.dumps(reply)}


async def _replay(
    state: Any, questions: dict[str, Any], lab: Lab, **options: Any
) -> tuple[Step, dict[str, Any]]:
    reply = lab.decision(plain_answers(_QUESTIONS))
    decoy = reply | {"model": "decoy"}
    records = [
        _record({"parcel": "before"}, _QUESTIONS, decoy),
        _record(_STATE, _QUESTIONS, reply),
        _record({"parcel": "after"}, _QUESTIONS, decoy),
    ]
    options = {"style": "static", "records": records, "api_key_env": UNSET_ENV} | options
    return await lab.evaluate(questions, state, **options), reply


def _replayed(transcript: tuple[Step, dict[str, Any]]) -> Findings:
    step, reply = transcript
    if step.requests:
        yield Breach("the static backend made a request")
    yield from decodes(step, reply)


async def _miss(state: Any, questions: dict[str, Any], lab: Lab) -> Step:
    hit, _ = await _replay(_STATE, _QUESTIONS, lab)
    lab.expect(hit.echoes, "a recorded request is replayed")
    # With a key at hand, so that a port which would go live can.
    key = lab.classifier(hit)["api_key_env"]
    return (await _replay(state, questions, lab, api_key_env=key))[0]


def _missed(step: Step) -> Findings:
    if step.requests:
        yield Breach("a miss became a live call")
    yield from own_error(step, "a miss gave a Decision")


async def _verdicts(recorded: list[dict[str, Any]], lab: Lab) -> list[tuple[dict[str, Any], Step]]:
    """The guard words its own question, so its request is captured first, and then replayed."""
    records = []
    for entry in recorded:
        live = await call_guard(lab, risk_of(lab, 1), command=entry["command"])
        questions = questions_of(live.requests[0]) if live.requests else {}
        is_score = bool(questions) and all(q["type"] == "score" for q in questions.values())
        lab.expect(is_score, "the guard asks the classifier for a score")
        said = {key: valued(question, entry["risk"]) for key, question in questions.items()}
        records.append(_record(live.requests[0].member("state"), questions, lab.decision(said)))
    static = {"style": "static", "records": records, "api_key_env": UNSET_ENV}
    order = random.Random(lab.fresh).sample(recorded, len(recorded))
    steps = {
        entry["command"]: await call_guard(lab, risk_of(lab, 1), entry["command"], static)
        for entry in order
    }
    lab.steps.clear()
    return [(entry, steps[entry["command"]]) for entry in recorded]


def _as_recorded(transcript: list[tuple[dict[str, Any], Step]]) -> Findings:
    for entry, step in transcript:
        if step.requests:
            yield Breach("the static backend made a request", entry["command"])
        elif step.got("verdict") != entry["verdict"]:
            got = step.got("verdict") or step.outcome()
            detail = "{command}, at risk {risk}, should give {verdict}".format(**entry)
            yield Breach("a recorded risk gave the wrong verdict", f"{detail} and gave {got}")


async def _custom(style: dict[str, Any], lab: Lab) -> tuple[Step, dict[str, Any]]:
    reply = lab.decision(plain_answers(_QUESTIONS))
    step = lab.stage(Mock(host=lambda _: json_reply(reply)))
    url = f"{step.url}/host/evaluate"
    return await lab.evaluate(_QUESTIONS, step=step, evaluate=url, **style), reply


async def _custom_fails(lab: Lab) -> Step:
    control, _ = await _custom({"style": "custom"}, lab)
    lab.expect(bool(control.mock.requests("host")) and control.echoes, "evaluate is consulted")
    step = lab.stage(Mock(host=lambda _: Reply(500, b"the host's evaluate fails")))
    url = f"{step.url}/host/evaluate"
    return await lab.evaluate(_QUESTIONS, step=step, evaluate=url, style="custom")


def _no_fallback(step: Step) -> Findings:
    if step.requests:
        yield Breach("evaluate failed, and the state went to the service")
    elif step.value is not None:
        yield Breach("evaluate failed, and there was a Decision")


def _consulted(transcript: tuple[Step, dict[str, Any]]) -> Findings:
    step, reply = transcript
    calls = step.mock.requests("host")
    if step.requests:
        yield Breach("evaluate was supplied, and the state went to the service all the same")
    elif len(calls) != 1 or calls[0].member("state") != step.given["state"]:
        yield Breach("evaluate was not called once with the state")
    elif sorted(calls[0].member("keys") or []) != sorted(_QUESTIONS):
        yield Breach("evaluate was not given the questions")
    else:
        yield from decodes(step, reply)
