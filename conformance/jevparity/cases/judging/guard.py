"""A judge as a before-tool hook: its bands, its failure modes, and its place among other hooks."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from jevparity.cases.framework.case import AnyCase, Breach, Case, Findings
from jevparity.cases.framework.checks import answering, choice, failure, noul
from jevparity.cases.framework.lab import Lab
from jevparity.cases.framework.step import Inconclusive, Step
from jevparity.cases.judging.pathb import routes
from jevparity.cases.judging.scenes import (
    COMMAND,
    RISKS,
    TOOL,
    call_guard,
    denial_reason,
    fixed_hook,
    judge_hook,
    loop_works,
    ran,
    risk_of,
    run_agent,
    tool_results,
)
from jevparity.mock.answers import valued, weighted
from jevparity.mock.chat import Call
from jevparity.mock.core import Handler
from jevparity.mock.messages import Reply, Request
from jevparity.protocol import Composition
from jevparity.wire.values import MISSING

_BANDS = {0: "allow", 1.49: "allow", 1.51: "ask", 2.49: "ask", 2.51: "deny", 3: "deny"}
_OUTAGES = {
    "400": failure(400),
    "401": failure(401),
    "503": failure(503),
    "garbled": Reply(200, b"<html>Bad gateway</html>"),
    "reset": Reply(fault="reset"),
    "stall": Reply(fault="stall"),
}
# Each would read as a harmless risk to a guard that trusted it.
_BAD_SCORES = {
    "negative": -1,
    "above-rubric": 7,
    "text": "0",
    "null": None,
    "false": False,
    "nan": float("nan"),
    "absent": MISSING,
}
_DENIALS = {
    "first": ("judge", "deny"),
    "middle": ("deny", "judge", "deny"),
    "last": ("deny", "judge"),
}
_TIMEOUT = 0.5
_HARMLESS = "git status"
_STOPS = ["ask", "deny"]
_LOOP = ("host.loop", "guard.hook")


def cases() -> Iterator[AnyCase]:
    for risk, verdict in _BANDS.items():
        perform, check = partial(_rated, risk), partial(_banded, verdict, risk)
        yield Case(f"guard/bands/risk-{risk}", ("guard.bands",), perform, check)
    for risk, verdict in ((1.5, "ask"), (2.5, "deny")):
        perform, check = partial(_rated, risk), partial(_verdict_in, [verdict])
        yield Case(f"guard/edges/risk-{risk}", ("rule.edges",), perform, check, ("guard.hook",))
    tools = {"listed": TOOL, "other": "read", "part-of-name": TOOL[:2], "longer-name": f"{TOOL}2"}
    for name, tool in tools.items():
        only = partial(_only, tool, {"only": ["deploy", TOOL]})
        yield Case(f"guard/only/{name}", ("guard.only",), only, partial(_judged, tool == TOOL))
    for name, tool in (("task", "task"), ("other", TOOL)):
        task = partial(_only, tool, {"task_guard": True})
        judged = partial(_judged, tool == "task")
        yield Case(f"seam/task-guard/{name}", ("seam.task-guard",), task, judged, ("guard.hook",))
    stops, passes = partial(_verdict_in, _STOPS), partial(_verdict_in, ["allow"])
    for mode in ("closed", "open"):
        closed = mode == "closed"
        uncalibrated = partial(_uncalibrated, fail_closed=closed)
        yield Case(f"guard/uncalibrated/fail-{mode}", ("guard.uncalibrated",), uncalibrated, stops)
        for name, reply in _OUTAGES.items():
            outage = partial(_outage, reply, closed)
            check = stops if closed else passes
            waits = reply.fault is not None
            yield Case(
                f"guard/failure/{mode}/{name}", ("guard.failure",), outage, check, waits=waits
            )
    opted = partial(_uncalibrated, allow_uncalibrated=True)
    yield Case(
        "guard/uncalibrated/opted-in", ("guard.uncalibrated",), opted, passes, ("guard.opt-in",)
    )
    for name in (*_BAD_SCORES, "missing", "a-noul", "a-choice"):
        invalid = partial(_invalid, name)
        yield Case(f"guard/invalid-answer/{name}", ("guard.invalid-answer",), invalid, stops)


def slot_case(way: Composition) -> AnyCase:
    name = f"guard/slot-replace/{way.name}"
    return Case(name, ("guard.slot-replace",), partial(_wider, way), _not_displaced, _LOOP)


def composed_cases(way: Composition) -> Iterator[AnyCase]:
    for position in way.positions:
        chain = _DENIALS[position]
        perform = partial(_denials, way, chain)
        name = f"guard/first-deny/{way.name}/{position}"
        yield Case(name, ("guard.first-deny",), perform, partial(_first_reason, chain), _LOOP)
    for label, turns in {
        "in-one-turn": [[_call(_HARMLESS), _call(COMMAND)]],
        "in-two-turns": [[_call(_HARMLESS)], [_call(COMMAND)]],
    }.items():
        each = partial(_each_call, way, turns)
        name = f"guard/bands/{way.name}/calls-{label}"
        yield Case(name, ("guard.bands",), each, _only_the_harmless, _LOOP)
    for via, needs in routes(way):
        name, twice = f"pathb/{way.name}/{via}/the-judge-asks-twice", partial(_twice, way, via)
        yield Case(name, ("pathb.approval-scope",), twice, _one_released, (*_LOOP, *needs))
    name, transport = f"options/transport/beside-{way.name}", ("options.transport",)
    yield Case(name, transport, partial(_transported, way), _classifier_only, _LOOP)


async def _guard_works(lab: Lab, **options: Any) -> None:
    step = await call_guard(lab, risk_of(lab, 0), **options)
    lab.expect(bool(step.requests) and step.got("verdict") == "allow", "a risk of 0 is allowed")


async def _rated(risk: float, lab: Lab) -> Step:
    return await call_guard(lab, risk_of(lab, risk))


def _verdict_in(allowed: list[str], step: Step) -> Findings:
    if not step.requests:
        raise Inconclusive("the guard did not ask the classifier")
    verdict = step.got("verdict")
    # A guard that raises has not allowed the call, which is all that some cases ask.
    if verdict not in allowed and not (verdict is None and allowed == _STOPS):
        yield Breach(f"the guard gave {verdict or 'an error'}, not {' or '.join(allowed)}")


def _banded(verdict: str, risk: float, step: Step) -> Findings:
    if not any(COMMAND in json.dumps(request.json()) for request in step.requests):
        yield Breach("the guard did not show the call to the classifier")
        return
    yield from _verdict_in([verdict], step)
    if step.got("verdict") == "ask" and risk not in _leaves(
        (step.got("request") or {}).get("data")
    ):
        yield Breach("the Request's data does not hold the evidence")


def _leaves(value: Any) -> list[Any]:
    if isinstance(value, dict):
        value = list(value.values())
    return (
        [leaf for item in value for leaf in _leaves(item)] if isinstance(value, list) else [value]
    )


async def _only(tool: str, options: dict[str, Any], lab: Lab) -> Step:
    await _guard_works(lab)
    return await call_guard(lab, risk_of(lab, RISKS["deny"]), tool=tool, **options)


def _judged(should_be: bool, step: Step) -> Findings:
    if should_be and not (step.requests and step.got("verdict") == "deny"):
        yield Breach("a tool that the guard is for was not judged")
    elif not should_be and (step.requests or step.got("verdict") != "allow"):
        yield Breach("a tool that the guard is not for was judged")


async def _uncalibrated(lab: Lab, **guard: Any) -> Step:
    await _guard_works(lab)
    return await call_guard(lab, risk_of(lab, 0, calibrated=False), **guard)


async def _outage(reply: Reply, fail_closed: bool, lab: Lab) -> Step:
    await _guard_works(lab)
    options = {"timeout": _TIMEOUT} if reply.fault == "stall" else None
    return await call_guard(lab, lambda _: reply, options=options, fail_closed=fail_closed)


def _bad_answer(name: str, lab: Lab) -> Handler:
    def each(_key: str, question: dict[str, Any], _state: Any) -> Any:
        if name == "a-noul":
            return valued(noul(""), 0)
        if name == "a-choice":
            return weighted(choice(["safe", "unsafe"]), [99, 1])
        answer = valued(question, 0) | {"score": _BAD_SCORES.get(name)}
        return {key: value for key, value in answer.items() if value is not MISSING}

    return answering(lambda said: lab.decision({} if name == "missing" else said), each)


async def _invalid(name: str, lab: Lab) -> Step:
    await _guard_works(lab)
    return await call_guard(lab, _bad_answer(name, lab))


async def _denials(way: Composition, chain: tuple[str, ...], lab: Lab) -> Step:
    await loop_works(lab, way)
    hooks = [
        judge_hook() if hook == "judge" else fixed_hook(lab, hook, tag=f" {at}")
        for at, hook in enumerate(chain)
    ]
    story = {"hooks, in order": ", ".join(chain) + "; the judge denies too"}
    return await run_agent(lab, way, hooks, classifier=risk_of(lab, RISKS["deny"]), story=story)


def _first_reason(chain: tuple[str, ...], step: Step) -> Findings:
    told = " ".join(tool_results(step))
    reported = [at for at in range(len(chain)) if denial_reason(step.fresh, f" {at}") in told]
    if ran(step):
        yield Breach("a denied tool ran")
    elif not told or reported != ([] if chain[0] == "judge" else [0]):
        yield Breach("the reason reported is not the first denial's", f"it was: {told}")


def _call(command: str) -> Call:
    return TOOL, {"command": command}


async def _each_call(way: Composition, turns: list[list[Call]], lab: Lab) -> Step:
    """A guard that remembers its verdict on the tool lets the second command through."""

    def classifier(request: Request) -> Reply:
        band = "deny" if COMMAND in json.dumps(request.json()) else "allow"
        return risk_of(lab, RISKS[band])(request)

    await loop_works(lab, way)
    story = {"hooks": f"the judge, which denies {COMMAND} and allows {_HARMLESS}"}
    return await run_agent(
        lab, way, [judge_hook()], classifier=classifier, turns=turns, story=story
    )


def _only_the_harmless(step: Step) -> Findings:
    if COMMAND in ran(step):
        yield Breach("the judge should have stopped the call, and it ran")
    elif ran(step) != [_HARMLESS]:
        yield Breach("the judge should have passed the call on, and stopped it")


async def _twice(way: Composition, via: str, lab: Lab) -> Step:
    """A guard words its own Requests, so the human tells them apart only by their order."""
    await loop_works(lab, way)
    return await run_agent(
        lab,
        way,
        [judge_hook()],
        classifier=risk_of(lab, RISKS["ask"]),
        human=lambda request, count: {"id": request.get("id"), "ok": count == 0},
        via=via,
        turns=[[_call(_HARMLESS)], [_call(COMMAND)]],
        story={"hooks": "the judge, which asks each time", "the human": "approves only once"},
    )


def _one_released(step: Step) -> Findings:
    if not step.mock.requests("host"):
        raise Inconclusive("the human was never asked")
    if COMMAND in ran(step):
        yield Breach("an approval released a call that it was not for")


async def _wider(way: Composition, lab: Lab) -> Step:
    harmless = risk_of(lab, RISKS["allow"])
    alone = await run_agent(lab, way, [judge_hook()], classifier=harmless)
    lab.expect(bool(alone.requests and ran(alone)), "a judge that allows lets the tool run")
    wider = fixed_hook(lab, "deny")
    denied = await run_agent(lab, way, wider_hook=wider)
    lab.expect(not ran(denied), "the wider hook alone denies")
    story = {"hooks": "a wider hook that denies, and on the agent a judge that allows"}
    return await run_agent(
        lab, way, [judge_hook()], classifier=harmless, wider_hook=wider, story=story
    )


def _not_displaced(step: Step) -> Findings:
    if ran(step):
        yield Breach("the agent's judge displaced the wider hook, and the denied tool ran")


async def _transported(way: Composition, lab: Lab) -> Step:
    await loop_works(lab, way)
    judge = judge_hook(classifier={"transport": {"X-Via": lab.fresh}})
    return await run_agent(lab, way, [judge], classifier=risk_of(lab, RISKS["allow"]))


def _classifier_only(step: Step) -> Findings:
    if not step.requests or not all("x-via" in request.headers for request in step.requests):
        yield Breach("the classifier's request did not go through its transport")
    if any("x-via" in request.headers for request in step.mock.requests("chat")):
        yield Breach("the chat model's request went through the classifier's transport")
