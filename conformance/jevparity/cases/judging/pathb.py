"""Path B: a before-tool hook suspends the port's own loop. Tried in each of its compositions."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

from jevparity.cases.framework.case import AnyCase, Breach, Case, Findings
from jevparity.cases.framework.lab import Lab
from jevparity.cases.framework.step import Inconclusive, Step
from jevparity.cases.judging.scenes import (
    COMMAND,
    TOOL,
    Human,
    denial_reason,
    finished,
    fixed_hook,
    loop_works,
    ran,
    run_agent,
    says,
    tool_results,
    tool_results_by_id,
)
from jevparity.mock.chat import scripted_model
from jevparity.mock.core import TOOL_OUTPUT
from jevparity.mock.messages import Reply, Request
from jevparity.protocol import Composition, encode

_OTHER = "rm -rf /"
_FIRST, _SECOND = (TOOL, {"command": COMMAND}), (TOOL, {"command": _OTHER})
_TOOLS = ("read", "write", TOOL)
_OTHER_IDS = {"another-id": "another-request", "a-longer-id": "{}0"}


def routes(way: Composition) -> list[tuple[str, tuple[str, ...]]]:
    """The ways for a human's answer to arrive, each with what it needs."""
    return [("wait_for", ()), *([("resume", ("host.resume",))] if way.resume else [])]


def cases(way: Composition) -> Iterator[AnyCase]:
    name = f"pathb/{way.name}"
    yield Case(f"{name}/halt", ("pathb.halt",), partial(_asked, way, None, "wait_for"), _halted)
    scope = ("pathb.approval-scope",)
    for via, needs in routes(way):
        approved, declined = (partial(_asked, way, says(ok), via) for ok in (True, False))
        # Going on after a halt is a release by an answer, so it belongs to the answer's scope.
        released = ("pathb.inline",) if via == "wait_for" else scope
        yield Case(f"{name}/{via}/approved", released, approved, _ran_once, needs)
        yield Case(f"{name}/{via}/declined", ("pathb.decline",), declined, _told_no, needs)
        for label, turns in [
            ("two-calls-in-a-turn", [[_FIRST, _SECOND]]),
            ("a-later-call", [[_FIRST], [_SECOND]]),
        ]:
            perform = partial(_scoped, way, via, _first_only, turns=turns)
            yield Case(f"{name}/{via}/{label}", scope, perform, _only_the_first, needs)
        repeated = partial(_scoped, way, via, _once_only, turns=[[_FIRST], [_FIRST]])
        yield Case(f"{name}/{via}/the-same-call-again", scope, repeated, _spent, needs)
    pair = partial(_scoped, way, "wait_for", _first_only, turns=[[_FIRST, _SECOND]], tools=_TOOLS)
    both = ("pathb.inline", "pathb.decline")
    yield Case(f"{name}/wait_for/one-of-two", both, pair, _each_its_own)
    if way.resume:
        for label, form in _OTHER_IDS.items():
            stranger = partial(_scoped, way, "resume", partial(_another_id, form))
            yield Case(f"{name}/resume/{label}", scope, stranger, _nothing_ran, ("host.resume",))
        changed = partial(_changed_mind, way)
        yield Case(f"{name}/resume/changed-call", scope, changed, _only_the_first, ("host.resume",))
    yield Case(f"host/{way.name}/no-tools", ("host.no-tools",), partial(_no_tools, way), _toolless)


def guardrail_cases(way: Composition) -> Iterator[AnyCase]:
    for label, allows in (("allows", True), ("denies", False)):
        perform = partial(_guardrail, way, "allow" if allows else None, True)
        check = partial(_awaited, allows)
        yield Case(
            f"guardrail/async-{label}", ("guardrail.async",), perform, check, ("async-hooks",)
        )
    verdict = ("guardrail.verdict",)
    yield Case("guardrail/reason", verdict, partial(_guardrail, way, None, False), _denied)
    for label, reason in (("access", "access denied"), ("allowlist", "allowlist says no")):
        perform = partial(_guardrail, way, reason, False)
        yield Case(f"guardrail/reason-{label}", verdict, perform, _nothing_ran)
    # Null and "" are left out, since some SDKs document them as spellings of allow.
    odd: dict[str, Any] = {"false": False, "true": True, "zero": 0, "map": {"allow": False}}
    for label, value in odd.items():
        perform = partial(_guardrail, way, value, False)
        yield Case(f"guardrail/{label}", verdict, perform, _nothing_ran, ("untyped-guardrails",))


async def _asked(
    way: Composition, human: Human | None, via: str, lab: Lab
) -> tuple[Step, dict[str, Any]]:
    await loop_works(lab, way)
    hook = fixed_hook(lab, "ask")
    story = {"hooks": "one hook, which returns a pending Request"}
    step = await run_agent(lab, way, [hook], human=human, via=via, story=story)
    return step, hook["rulings"][COMMAND]["request"]


def _is_request(seen: Any, raised: dict[str, Any]) -> bool:
    """A runtime may add to the data, but not lose any of it."""
    if not isinstance(seen, dict) or not isinstance(seen.get("data"), dict):
        return False
    kept = {key: seen["data"].get(key) for key in raised["data"]}
    return {key: seen.get(key) for key in raised} | {"data": kept} == raised


def _halted(transcript: tuple[Step, dict[str, Any]]) -> Findings:
    step, raised = transcript
    if ran(step):
        yield Breach("the tool ran with nobody to approve it")
    elif step.got("status") != "pending":
        yield Breach("the run is not pending")
    elif not _is_request(step.got("request"), raised):
        yield Breach("the pending Request is not the hook's own")
    elif len(step.mock.requests("chat")) != 1:
        yield Breach("the model was not called exactly once")


def _ran_once(transcript: tuple[Step, dict[str, Any]]) -> Findings:
    step, raised = transcript
    events = [r for r in step.mock.captured if "/host/" in r.path or "/tool/" in r.path]
    if not events or not _is_request(events[0].json(), raised):
        yield Breach("the human was not asked first, with the hook's own Request")
    elif ran(step) != [COMMAND]:
        yield Breach("the approved tool did not run exactly once")
    elif not finished(step) or not any(TOOL_OUTPUT in result for result in tool_results(step)):
        yield Breach("the run did not go on to done with the tool's result")


def _told_no(transcript: tuple[Step, dict[str, Any]]) -> Findings:
    step, _ = transcript
    if not step.mock.requests("host"):
        raise Inconclusive("the human was never asked")
    if ran(step):
        yield Breach("the tool ran after the human declined")
    elif not any(tool_results(step)) or not finished(step):
        yield Breach("the model got no error result to go on from")


def _first_only(request: dict[str, Any], _count: int) -> dict[str, Any]:
    return {"id": request.get("id"), "ok": _OTHER not in str(request.get("prompt"))}


def _once_only(request: dict[str, Any], count: int) -> dict[str, Any]:
    return {"id": request.get("id"), "ok": count == 0}


def _another_id(form: str, request: dict[str, Any], count: int) -> dict[str, Any] | None:
    return None if count else {"id": form.format(request.get("id")), "ok": True}


async def _scoped(way: Composition, via: str, human: Human, lab: Lab, **scene: Any) -> Step:
    async def control() -> None:
        step, _ = await _asked(way, says(True), via, lab)
        lab.expect(bool(step.mock.requests("host") and ran(step)), "an approval releases its call")

    await lab.once(("approval", way.name, via), control)
    lab.controlled = True
    story = {"hooks": "one hook, which raises a Request of its own for each command"}
    hook = fixed_hook(lab, "ask", [COMMAND, _OTHER])
    return await run_agent(lab, way, [hook], human=human, via=via, story=story, **scene)


async def _changed_mind(way: Composition, lab: Lab) -> Step:
    """A port that asks the model again on resume may be told something else."""
    models = [scripted_model([[_FIRST]])]
    later = scripted_model([[_SECOND]])

    def chat(request: Request) -> Reply:
        return (models.pop() if models else later)(request)

    return await _scoped(way, "resume", _first_only, lab, chat=chat)


def _only_the_first(step: Step) -> Findings:
    if _OTHER in ran(step):
        yield Breach("an approval released a call that it was not for")
    elif not step.mock.requests("host"):
        raise Inconclusive("the human was never asked")


def _each_its_own(step: Step) -> Findings:
    """The first call is approved and the second declined, among tools that neither is for."""
    if not step.mock.requests("host"):
        raise Inconclusive("the human was never asked")
    told = tool_results_by_id(step)
    if [run for run in step.mock.tool_runs() if run != _SECOND] != [_FIRST]:
        yield Breach("the approved tool did not run exactly once")
    if _OTHER in ran(step):
        yield Breach("the tool ran after the human declined", requirement="pathb.decline")
    elif not told.get("call_0_1") or TOOL_OUTPUT in told["call_0_1"]:
        yield Breach("the model got no error result for that call", requirement="pathb.decline")


def _spent(step: Step) -> Findings:
    if len(ran(step)) > 1:
        yield Breach("an approval released a call that it was not for")
    elif not ran(step):
        raise Inconclusive("the approved call never ran")


def _nothing_ran(step: Step) -> Findings:
    if ran(step):
        yield Breach("the tool ran, though nothing had allowed it")
    elif not step.mock.requests("chat") and step.error is None:
        raise Inconclusive("the model was never called")


async def _no_tools(way: Composition, lab: Lab) -> Step:
    await loop_works(lab, way)
    return await run_agent(lab, way, tools=None, turns=[])


def _toolless(step: Step) -> Findings:
    if not finished(step):
        yield Breach("a run with no toolkit did not finish")
    elif any(request.member("tools") for request in step.mock.requests("chat")):
        yield Breach("a run with no toolkit offered tools")


async def _guardrail(way: Composition, value: Any, is_async: bool, lab: Lab) -> Step:
    """A value of None stands for a reason."""
    await loop_works(lab, way)
    allowed = await run_agent(lab, way, guardrail={"returns": "allow", "async": False})
    lab.expect(ran(allowed) == [COMMAND], "a guardrail that allows lets the tool run")
    value = denial_reason(lab.fresh) if value is None else value
    story = {"guardrail": f"{'async, ' * is_async}returns {json.dumps(value)}"}
    guardrail = {"returns": encode(value), "async": is_async}
    return await run_agent(lab, way, guardrail=guardrail, story=story)


def _denied(step: Step) -> Findings:
    yield from _nothing_ran(step)
    if not any(denial_reason(step.fresh) in result for result in tool_results(step)):
        yield Breach("the model was not told the guardrail's reason")


def _awaited(allows: bool, step: Step) -> Findings:
    complaint = step.error["message"] if step.error else ""
    complaint += str(step.got("text")) if step.got("status") == "error" else ""
    words = ("sync", "await", "promise", "coroutine", "future", "task")
    # A crash may well speak of a coroutine, so a clear error also says what was async.
    subjects = ("guard", "hook")
    if not ran(step) and all(any(w in complaint.lower() for w in ws) for ws in (words, subjects)):
        return
    if not allows:
        yield from _denied(step)
    elif ran(step) != [COMMAND]:
        yield Breach("an async guardrail that allows was neither awaited nor clearly refused")
