"""Checks that many cases share."""

from collections.abc import Callable
from typing import Any

from jevparity.cases.framework.case import Breach, Findings
from jevparity.cases.framework.step import Inconclusive, Step
from jevparity.mock.core import Handler
from jevparity.mock.messages import Reply, Request, json_reply
from jevparity.mock.service import shape_fault
from jevparity.wire.limits import budget_fault, cap_fault
from jevparity.wire.values import difference

_ANSWER_MEMBERS = {
    "noul": ("noul",),
    "choice": ("choice", "probabilities", "confidence"),
    "score": ("score", "probabilities", "confidence"),
}


def noul(instructions: Any, **criteria: str) -> dict[str, Any]:
    return {"type": "noul", "instructions": instructions} | (
        {"criteria": criteria} if criteria else {}
    )


def choice(options: Any, instructions: Any = "Pick one.") -> dict[str, Any]:
    criteria = options if isinstance(options, dict) else {o: f"about {o}" for o in options}
    return {"type": "choice", "instructions": instructions, "criteria": criteria}


def score(levels: int, instructions: Any = "Rate it.") -> dict[str, Any]:
    criteria = [f"level {level:02}" for level in range(levels)]
    return {"type": "score", "instructions": instructions, "criteria": criteria}


def failure(status: int, retry_after: str | None = "0", message: str = "scripted") -> Reply:
    """An error reply. By default it asks for no wait, which keeps sweeps quick."""
    kind = "authentication_error" if status in (401, 403) else "api_error"
    headers = {} if retry_after is None else {"Retry-After": retry_after}
    return json_reply({"detail": {"error_type": kind, "message": message}}, status, headers)


def answering(whole: Callable[[dict[str, Any]], Any], each: Callable[..., Any]) -> Handler:
    """A classifier for questions that the port words itself: `each(key, question, state)`."""

    def handler(request: Request) -> Reply:
        body = request.json()
        if shape_fault(body):
            return failure(422, message="not a System One request")
        asked = body["questions"].items()
        return json_reply(whole({key: each(key, q, body["state"]) for key, q in asked}))

    return handler


def questions_of(request: Request) -> dict[str, Any]:
    """The questions of a well-formed request."""
    return {} if shape_fault(request.json()) else dict(request.member("questions"))


def within_limits(step: Step) -> Findings:
    """Each request must fit the service's limits, and still carry the whole state."""
    for request in step.requests:
        questions = questions_of(request)
        if fault := cap_fault(questions) or budget_fault(request.member("state"), questions):
            yield Breach("a request passes the service's limits", fault)
        elif request.member("state") != step.given["state"]:
            yield Breach("a request does not carry the whole state")


def own_error(step: Step, accepted: str) -> Findings:
    """The step must have ended in the SDK's own error."""
    if step.error is None:
        yield Breach(accepted)
    elif not step.refused:
        yield Breach("a stray exception, not the SDK's own error")


def sent_request(step: Step) -> Request:
    """The step's first request, where sending it is some other requirement's business."""
    if not step.requests:
        raise Inconclusive("the port sent nothing")
    if step.value is not None and not step.echoes:
        raise Inconclusive("the Decision did not come from the mock's reply")
    return step.requests[0]


def decision_difference(reply: dict[str, Any], decision: dict[str, Any]) -> str | None:
    """Where a returned Decision is not the reply. An SDK may keep or drop the extras."""
    wanted, got = _essence(reply, reply), _essence(decision, reply)
    usage = decision.get("usage")
    if isinstance(usage, dict) and usage.get("cost") is not None:
        got["usage"]["cost"] = usage["cost"]
        if "cost" in reply["usage"]:
            wanted["usage"]["cost"] = reply["usage"]["cost"]
    return difference(wanted, got)


def decodes(step: Step, reply: dict[str, Any], requirement: str | None = None) -> Findings:
    """The step must have returned this reply as its Decision."""
    if step.value is None:
        yield Breach("a valid reply gave no Decision", requirement=requirement)
    elif place := decision_difference(reply, step.value):
        yield Breach("the Decision differs from the reply", place, requirement)


def _essence(decision: dict[str, Any], reply: dict[str, Any]) -> dict[str, Any]:
    said = decision.get("answers")
    if isinstance(said, dict):
        kinds = {key: answer["type"] for key, answer in reply["answers"].items()}
        said = {k: _picked(a, _ANSWER_MEMBERS.get(kinds.get(k, ""), ())) for k, a in said.items()}
    usage = _picked(decision.get("usage"), ("input_tokens", "output_tokens"))
    return {"model": decision.get("model"), "answers": said, "usage": usage}


def _picked(value: Any, names: tuple[str, ...]) -> Any:
    return (
        {name: value[name] for name in names if name in value} if isinstance(value, dict) else value
    )
