"""The other adapters. A port words its own questions, so the mock answers by whom they mention."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from jevparity.cases.framework.case import AnyCase, Breach, Case, Findings
from jevparity.cases.framework.checks import answering, failure
from jevparity.cases.framework.lab import Lab
from jevparity.cases.framework.step import Inconclusive, Step
from jevparity.cases.judging import deny_only
from jevparity.cases.judging.scenes import finished, loop_works, run_agent
from jevparity.mock.answers import valued, weighted
from jevparity.mock.chat import messages_of
from jevparity.mock.core import Handler, Mock
from jevparity.protocol import Composition
from jevparity.wire.values import difference

_NAMES = ("zebra-mail", "otter-maps", "heron-post", "lemur-sums")
_BEST, _TWIN = "heron-post", "zebra-mail"
_NOTE = "a note from the other hook"
_ATTEMPTS = 3
_LOOP = ("host.loop",)


def cases() -> Iterator[AnyCase]:
    route = ("seam.route",)
    yield Case("seam/route/clear", route, partial(_route, "clear"), _routed)
    for scene in ("never-offered", "outage"):
        yield Case(f"seam/route/{scene}", route, partial(_route, scene), _unrouted)
    for name, pair in (("overlap", [_BEST, _TWIN]), ("distinct", [])):
        check = partial(_named, [sorted(pair)] if pair else [])
        yield Case(f"seam/lint-team/{name}", ("seam.lint-team",), partial(_lint, pair), check)


def loop_cases(way: Composition) -> Iterator[AnyCase]:
    for order in (["hint"], ["hint", "note"], ["note", "hint"]):
        name = f"seam/skill-hint/{'-then-'.join(order)}"
        yield Case(
            name, ("seam.skill-hint",), partial(_hint, way, order), partial(_hinted, order), _LOOP
        )
    hint = ("seam.skill-hint",)
    yield Case("seam/skill-hint/follows-the-answer", hint, partial(_two_hints, way), _differ, _LOOP)
    for name in ("none-relevant", "outage"):
        yield Case(f"seam/skill-hint/{name}", hint, partial(_no_hint, way, name), _intact, _LOOP)
    for name, failures in (("passes", 0), ("second-try", 1), ("never", 99)):
        perform, check = partial(_verify, way, failures), partial(_sent_back, failures)
        yield Case(f"seam/verify/{name}", ("seam.verify",), perform, check, _LOOP)


def task_guard_cases(way: Composition) -> Iterator[AnyCase]:
    for chain in (("judge", "deny"), ("deny", "judge"), ("judge", "allow")):
        for judge in ("allow", "ask", "deny"):
            row = deny_only.Row(chain, judge, "approves", tool="task")
            if row.fits(way):
                name = f"seam/task-guard/{way.name}/{'-'.join(chain)}/judge-{judge}"
                yield deny_only.row_case(name, way, row, "seam.task-guard")


def _items(kind: str) -> list[dict[str, str]]:
    return [{"kind": kind, "name": name, "description": f"Handles {name[-4:]}."} for name in _NAMES]


def _favouring(lab: Lab, favourites: Sequence[str]) -> Handler:
    """Yes to a question that mentions all of the favourites; a choice is shared among them."""

    def mentioned(value: Any) -> set[str]:
        text = json.dumps(value)
        return {name for name in _NAMES if name in text or f"Handles {name[-4:]}" in text}

    def each(key: str, question: dict[str, Any], state: Any) -> Any:
        if question["type"] == "choice":
            subject = mentioned([question["instructions"], state])
            leaders = subject if len(subject) == 1 and not subject & {*favourites} else favourites
            return weighted(question, [200 if n in leaders else 1 for n in question["criteria"]])
        subject = mentioned([key, question]) or mentioned(state)
        holds = bool(favourites) and subject >= {*favourites}
        return valued(question, (0.97 if question["type"] == "noul" else 9) if holds else 0.02)

    return answering(lab.decision, each)


async def _route(scene: str, lab: Lab) -> Step:
    async def perform(classifier: Handler) -> Step:
        step = lab.stage(Mock(classifier))
        options = lab.classifier(step, retries=1)
        task = f"Send {lab.fresh}"
        return await lab.send(step, "route", classifier=options, task=task, agents=_items("agent"))

    clear = await perform(_favouring(lab, [_BEST]))
    if scene == "clear":
        return clear
    lab.expect(bool(clear.requests) and clear.got("agent") == _BEST, "a clear task is routed")
    stranger = {"type": "choice", "choice": "toString", "confidence": 1}
    stranger["probabilities"] = {"toString": 1}
    never_offered = answering(lab.decision, lambda *_: stranger)
    return await perform(never_offered if scene == "never-offered" else lambda _: failure(400))


def _routed(step: Step) -> Findings:
    if not any(step.fresh.encode() in request.body for request in step.requests):
        yield Breach("the task was not shown to the classifier")
    elif step.got("agent") != _BEST:
        yield Breach("the task did not go to the clear choice")
    else:
        assert step.requests[-1].reply is not None
        said = json.loads(step.requests[-1].reply.body)["answers"]
        nouls = {key: answer.get("noul") for key, answer in said.items()}
        shares = next(iter(said.values())).get("probabilities", nouls)
        if place := difference(shares, step.got("probabilities")):
            yield Breach("the route does not carry the distribution", place)


def _unrouted(step: Step) -> Findings:
    if step.got("agent") is not None:
        yield Breach("an agent was returned, though none had been chosen")
    elif step.error is not None and not step.refused:
        yield Breach("a stray exception, not the SDK's own error")


async def _lint(pair: list[str], lab: Lab) -> Step:
    step = lab.stage(Mock(_favouring(lab, pair)))
    return await lab.send(
        step, "lint_team", classifier=lab.classifier(step), agents=_items("agent")
    )


def _named(expected: list[list[str]], step: Step) -> Findings:
    sent = b"".join(request.body for request in step.requests)
    if not all(item["description"].encode() in sent for item in _items("agent")):
        yield Breach("not every remit was shown to the classifier")
    elif step.value is None or sorted(map(sorted, step.got("pairs"))) != expected:
        yield Breach("the pairs named are not those that overlap", f"expected {expected}")


async def _hint(
    way: Composition, order: list[str], lab: Lab, classifier: Handler | None = None
) -> Step:
    def hooks(step: Step) -> list[dict[str, Any]]:
        hint = {"kind": "skill_hint", "classifier": lab.classifier(step), "skills": _items("skill")}
        note = {"kind": "note", "url": f"{step.url}/host/note", "text": _NOTE}
        return [hint if name == "hint" else note for name in order]

    await loop_works(lab, way)
    classifier = classifier or _favouring(lab, [_BEST])
    step = await run_agent(lab, way, classifier=classifier, turns=[], before_llm=hooks)
    step.timeline = False
    return step


async def _two_hints(way: Composition, lab: Lab) -> list[Step]:
    return [await _hint(way, ["hint"], lab, _favouring(lab, [name])) for name in (_BEST, _TWIN)]


async def _no_hint(way: Composition, scene: str, lab: Lab) -> Step:
    classifier = _favouring(lab, []) if scene == "none-relevant" else lambda _: failure(400)
    return await _hint(way, ["hint"], lab, classifier)


def _first_messages(step: Step) -> str:
    calls = step.mock.requests("chat")
    return json.dumps(messages_of(calls[0])) if calls else ""


def _differ(steps: list[Step]) -> Findings:
    if len(set(map(_first_messages, steps))) == 1:
        yield Breach("the hint is the same whichever skill is relevant")


def _intact(step: Step) -> Findings:
    if not step.requests:
        raise Inconclusive("the hint did not ask the classifier")
    if step.error is not None and not step.refused:
        yield Breach("a stray exception, not the SDK's own error")
    elif step.mock.requests("chat") and f"Tidy up {step.fresh}" not in _first_messages(step):
        yield Breach("the hint removed a message or a tool")


def _hinted(order: list[str], step: Step) -> Findings:
    calls, said = step.mock.requests("chat"), _first_messages(step)
    noted = [request.body.decode(errors="replace") for request in step.mock.requests("host")]
    if (
        not any(step.fresh.encode() in request.body for request in step.requests)
        and order[0] == "hint"
    ):
        yield Breach("the user's request was not shown to the classifier")
    elif _BEST not in said:
        yield Breach("the model got no hint of the relevant skill")
    elif f"Tidy up {step.fresh}" not in said or not calls[0].member("tools"):
        yield Breach("the hint removed a message or a tool")
    elif "note" in order and (_NOTE not in said or not noted):
        yield Breach("the other before-model hook had no effect")
    elif noted and (_BEST in noted[0]) != (order[0] == "hint"):
        yield Breach("the hooks did not run in order, each on the last one's messages")


async def _verify(way: Composition, failures: int, lab: Lab) -> Step:
    await loop_works(lab, way)
    verdicts = [False] * failures

    def whole(questions: dict[str, Any]) -> dict[str, Any]:
        value = 0.02 if verdicts and not verdicts.pop() else 0.98
        return lab.decision({key: valued(question, value) for key, question in questions.items()})

    def verify(step: Step) -> dict[str, Any]:
        reason = f"missing-{lab.fresh}"
        return {"classifier": lab.classifier(step), "reason": reason, "max_attempts": _ATTEMPTS}

    classifier = answering(whole, lambda _key, question, _state: question)
    return await run_agent(lab, way, classifier=classifier, turns=[], verify=verify)


def _sent_back(failures: int, step: Step) -> Findings:
    calls = step.mock.requests("chat")
    if not calls:
        raise Inconclusive("the model was never called")
    if not any(b"Finished" in request.body for request in step.requests):
        yield Breach("the answer was not shown to the classifier")
    elif len(calls) != min(failures + 1, _ATTEMPTS):
        yield Breach("the wrong number of attempts", f"{len(calls)}, with {_ATTEMPTS} allowed")
    elif not all(f"missing-{step.fresh}".encode() in call.body for call in calls[1:]):
        yield Breach("the run was sent back without the reason")
    elif finished(step) != (failures < _ATTEMPTS) or (step.got("status") == "done") != finished(
        step
    ):
        yield Breach("the run's status does not follow the verification")
