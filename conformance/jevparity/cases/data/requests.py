"""A request fixture as a case: its bytes, its shape, its state, and the decoding of its reply."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec

from jevparity.cases.data.loading import Fixture
from jevparity.cases.framework.case import AnyCase, Breach, Case, Findings, Observation
from jevparity.cases.framework.checks import answering, decodes, own_error, within_limits
from jevparity.cases.framework.lab import Lab, plain_answers
from jevparity.cases.framework.step import Inconclusive, Step
from jevparity.mock.messages import Reply, Request
from jevparity.wire.canonical import NotJson, cut_spans, digest, expected_bytes, joined
from jevparity.wire.diagnosis import causes, first_difference
from jevparity.wire.values import MISSING, difference

_MEMBERS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_CHARSETS = ("", "charset=utf-8", 'charset="utf-8"')


@dataclass(frozen=True, slots=True)
class _Replayed:
    step: Step
    model: str
    reply: dict[str, Any] | None
    requirements: tuple[str, ...]


def request_case(name: str, fixture: Fixture, port_chunks: bool) -> AnyCase:
    needs = ("structured",) if fixture.structured else ()
    if fixture.oversized and port_chunks:
        return Case(name, ("chunk.budget",), partial(_oversized, fixture), _chunked, needs)
    if fixture.rejects:
        requirements: tuple[str, ...] = ("decode.rejects-invalid",)
        check = partial(own_error, accepted="an invalid reply became a Decision")
        return Case(name, requirements, partial(_refuse, fixture), check, needs)
    requirements = _requirements(fixture)
    return Case(name, requirements, partial(_replay, fixture), _check, needs, since=fixture.since)


def _requirements(fixture: Fixture) -> tuple[str, ...]:
    always = (fixture.requirement, "request.shape", "state.values")
    return (*always, "decode.values") if fixture.has_response else always


async def _oversized(fixture: Fixture, lab: Lab) -> Step:
    request = fixture.parsed()["request"]
    await lab.control()
    reply = answering(lab.decision, lambda key, question, _: plain_answers({key: question})[key])
    return await lab.evaluate(request["questions"], request["state"], reply=reply)


def _chunked(step: Step) -> Findings:
    yield from within_limits(step)
    if step.error is not None or not step.requests:
        yield from own_error(step, "a request that was never sent gave a Decision")


async def _refuse(fixture: Fixture, lab: Lab) -> Step:
    entry = fixture.parsed()
    request = entry["request"]
    await lab.control(questions=request["questions"], state=request["state"])
    served = Reply(200, bytes(_MEMBERS.decode(fixture.text)["response"]))
    return await lab.evaluate(request["questions"], request["state"], reply=served)


async def _replay(fixture: Fixture, lab: Lab) -> _Replayed:
    entry = fixture.parsed()
    request, reply, served = entry["request"], None, None
    if fixture.has_response:
        reply = entry["response"] | {"model": f"{entry['response']['model']}-{lab.fresh}"}
        # From the file's own bytes, so that each number is served as it is spelt there.
        members: dict[str, Any] = _MEMBERS.decode(_MEMBERS.decode(fixture.text)["response"])
        served = Reply(200, msgspec.json.encode(members | {"model": reply["model"]}))
    state = _freshened(request["state"], lab.fresh)
    step = await lab.evaluate(request["questions"], state, reply=served, model=request["model"])
    return _Replayed(step, request["model"], reply, _requirements(fixture))


def _freshened(state: Any, fresh: str) -> Any:
    if isinstance(state, dict):
        return state | {f"~{fresh}": True}
    return [*state, fresh] if isinstance(state, list) else f"{state} {fresh}"


def _check(replayed: _Replayed) -> Findings:
    step = replayed.step
    requests = step.requests
    if not requests or not isinstance(requests[0].json(), dict):
        cause = "the port sent nothing" if not requests else "the request is not a JSON object"
        yield from (Breach(cause, requirement=broken) for broken in replayed.requirements)
        return
    yield from shape(step, replayed.model)
    yield from state_arrives(step, "state.values")
    expected = expected_bytes(replayed.model, step.given["questions"])
    yield from _bytes(requests[0], expected, replayed.requirements[0])
    if replayed.reply is not None:
        yield from decodes(step, replayed.reply, "decode.values")
    if step.value is not None and not step.echoes:
        raise Inconclusive("the Decision did not come from the mock's reply")


def shape(step: Step, model: str) -> Findings:
    """Check request.shape on a step that sent a JSON object."""
    breach = partial(Breach, requirement="request.shape")
    first, *others = step.requests
    path = "/" + step.url.rpartition("/")[2] + "/v1/systemone"
    media_type, _, parameters = first.headers.get("content-type", "").lower().partition(";")
    if (first.method, first.path) != ("POST", path):
        yield breach("not a POST to {baseUrl}/systemone")
    if media_type.strip() != "application/json" or parameters.strip() not in _CHARSETS:
        yield breach("the Content-Type is not JSON in UTF-8", f"it is {media_type};{parameters}")
    if others and step.value is not None:
        yield breach("more than one request for one evaluate")
    expected = {"model": model, "questions": step.given["questions"]}
    seen = {"model": first.member("model"), "questions": first.member("questions")}
    if place := expected != seen and difference(_nullless(expected), _nullless(seen)):
        yield breach("the model or the questions are not those given", place)


def _nullless(body: dict[str, Any]) -> dict[str, Any]:
    """Without null instructions and criteria: to the service, they are absent ones."""
    if not isinstance(body["questions"], dict):
        return body
    questions = {
        key: {k: v for k, v in asked.items() if v is not None} if isinstance(asked, dict) else asked
        for key, asked in body["questions"].items()
    }
    return body | {"questions": questions}


def state_arrives(step: Step, requirement: str | None = None) -> Findings:
    body = step.requests[0].json()
    seen = body.get("state", MISSING) if isinstance(body, dict) else MISSING
    if place := difference(step.given["state"], seen, keep_integers=True):
        retyped = not difference(step.given["state"], seen)
        cause = "an integer was written as a fraction" if retyped else "the state was changed"
        yield Breach(cause, place, requirement)


def _bytes(request: Request, expected: bytes, own: str) -> Findings:
    try:
        spans = cut_spans(request.body)
    except NotJson as error:
        yield Breach("the request is not valid JSON", str(error))
        return
    seen = joined(spans)
    yield Observation(digest=digest(seen))
    if seen == expected:
        return
    diff = first_difference(expected, seen)
    if not {"model", "questions"} <= spans.keys():
        yield Breach("the request lacks model or questions", diff=diff)
        return
    found = causes(expected, seen)
    if own == "canonical.bytes":
        found = {own: ", and ".join(found.values())}
    # A fixture for one ruling charges each cause to the requirement that it breaks.
    for requirement, cause in found.items():
        yield Breach(cause, requirement=requirement, diff=diff)
