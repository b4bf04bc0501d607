"""The options of D3, each by what it does."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from jevparity.cases.framework import fresh
from jevparity.cases.framework.case import AnyCase, Breach, Case, Findings
from jevparity.cases.framework.checks import choice, failure, sent_request
from jevparity.cases.framework.lab import MODEL, PLAIN_QUESTIONS, Lab, plain_answers
from jevparity.cases.framework.step import Step
from jevparity.mock.core import Mock
from jevparity.mock.messages import Reply, json_reply
from jevparity.protocol import encode
from jevparity.wire.values import difference, is_number

D3_OPTIONS = (
    *("style", "baseUrl", "model", "apiKeyEnv", "headers", "transport", "timeout", "retries"),
    *("onError", "requestParams", "bodyTransform", "onMetric", "client", "evaluate"),
)
_DEFAULTS = {
    "style": "systemone",
    "base_url": "https://api.typesafe.ai/v1",
    "model": "jev-latest",
    "api_key_env": "TYPESAFE_API_KEY",
    "timeout": 10,
}
_ROTATED = "JEVPARITY_ROTATED"
_CHANGES = ("changeable-environment",)
_OUTPUT_TOKENS = 5
# Clocks are rounded, and each process reads its own.
_CLOCK_ERROR = 0.03
_Expected = tuple[Step, Any]


def cases() -> Iterator[AnyCase]:
    yield Case("options/surface", ("options.parity",), _surface, _has_all)
    yield Case("options/defaults", ("options.parity",), _defaults, _are_d3)
    yield Case("options/key-env/named", ("options.key-env",), _named_key, _headers)
    yield Case("options/key-env/rotated", ("options.key-env",), _rotated_key, _headers, _CHANGES)
    yield Case("options/headers/expanded", ("options.headers",), _expanded, _headers)
    yield Case("options/headers/plain", ("options.headers",), _plain_header, _headers)
    yield Case("options/headers/rotated", ("options.headers",), _rotated_header, _headers, _CHANGES)
    yield Case("options/transport", ("options.transport",), _transport, _headers)
    for name, params, wrap in [
        ("params", {"provider": {"order": ["b", "a"]}, "seed": 0}, None),
        ("transform", None, "input"),
        ("params-then-transform", {"user": "u"}, "input"),
    ]:
        yield Case(f"options/body/{name}", ("options.body",), partial(_body, params, wrap), _sent)
    for name, script, tiers in [
        ("retries-a-400", [failure(400)], ["retry"]),
        ("fails-a-503", [failure(503)], ["fail"]),
        ("each-attempt", [failure(429), failure(404), failure(500)], ["retry", "retry", "fail"]),
        ("fails-a-reset", [Reply(fault="reset")], ["fail"]),
    ]:
        perform = partial(_on_error, script, tiers)
        yield Case(f"options/on-error/{name}", ("options.on-error",), perform, _obeyed)
    for name, script in [
        ("success", []),
        ("after-a-retry", [failure(503)]),
        ("after-a-wait", [failure(429, "1")]),
        ("failure", [failure(400)]),
    ]:
        measured, waits = partial(_metrics, script), name == "after-a-wait"
        yield Case(
            f"options/metrics/{name}", ("options.metrics",), measured, _one_event, waits=waits
        )


async def _surface(lab: Lab) -> dict[str, str]:
    await lab.control()
    lab.steps.clear()
    return lab.hello.options


def _has_all(options: dict[str, str]) -> Findings:
    if missing := [name for name in D3_OPTIONS if name not in options]:
        yield Breach("an option of D3 is missing", ", ".join(missing))


async def _defaults(lab: Lab) -> Step:
    await lab.control()
    return await lab.send(lab.stage(Mock()), "defaults")


def _are_d3(step: Step) -> Findings:
    if place := difference(_DEFAULTS, {name: step.got(name) for name in _DEFAULTS}):
        yield Breach("a default is not D3's", place)


async def _named_key(lab: Lab) -> _Expected:
    step = await lab.evaluate(api_key_env=fresh.OTHER_KEY_ENV)
    return step, ([step], "authorization", [lab.canary(fresh.OTHER_KEY_ENV)])


async def _rotated(lab: Lab, header: str, **options: Any) -> _Expected:
    await lab.control()
    values = [f"{lab.fresh}-old", f"{lab.fresh}-new"]
    step = await lab.evaluate(rounds=[{_ROTATED: value} for value in values], **options)
    return step, ([step], header, values)


async def _rotated_key(lab: Lab) -> _Expected:
    return await _rotated(lab, "authorization", api_key_env=_ROTATED)


async def _rotated_header(lab: Lab) -> _Expected:
    return await _rotated(lab, "x-gateway", headers={"X-Gateway": f"${{{_ROTATED}}}"})


async def _plain_header(lab: Lab) -> _Expected:
    await lab.control()
    title = f"Parcels, {lab.fresh}"
    step = await lab.evaluate(headers={"X-Title": title}, script=[failure(503)], retries=1)
    return step, ([step], "x-title", [title] * max(1, len(step.requests)))


async def _expanded(lab: Lab) -> _Expected:
    variables = fresh.HEADER_ENV, fresh.OTHER_KEY_ENV
    template = "a ${{{}}}:${{{}}} $5".format(*variables)
    step = await lab.evaluate(headers={"X-Title": "plain", "X_Gateway": template})
    return step, ([step], "x_gateway", ["a {}:{} $5".format(*map(lab.canary, variables))])


async def _transport(lab: Lab) -> _Expected:
    through = await lab.evaluate(transport={"X-Via": lab.fresh}, script=[failure(503)], retries=1)
    beside = await lab.evaluate()
    carried = [lab.fresh] * max(1, len(through.requests))
    return beside, ([through, beside], "x-via", [*carried, None])


def _headers(transcript: _Expected) -> Findings:
    last, (steps, name, expected) = transcript
    if last.requests:
        sent_request(last)
    seen = [request.headers.get(name) for step in steps for request in step.requests]
    if name == "authorization":  # Its scheme is the business of request.auth.
        seen = [value and value.rpartition(" ")[2] for value in seen]
    if seen != expected:
        yield Breach(f"the requests' {name} header is wrong", f"expected {expected}, got {seen}")


async def _body(params: dict[str, Any] | None, wrap: str | None, lab: Lab) -> _Expected:
    options: dict[str, Any] = {"request_params": encode(params)} if params else {}
    options |= {"wrap_body": wrap} if wrap else {}
    step = await lab.evaluate({"team": choice("ab")}, **options)
    rest = {"state": step.given["state"], "questions": step.given["questions"], **(params or {})}
    return step, {"model": MODEL} | ({wrap: rest} if wrap else rest)


def _sent(transcript: _Expected) -> Findings:
    step, expected = transcript
    if place := difference(expected, sent_request(step).json()):
        yield Breach("the body is not the merged and transformed one", place)


async def _on_error(script: list[Reply], tiers: list[str], lab: Lab) -> _Expected:
    await lab.control()
    return await lab.evaluate(script=script, retries=4, on_error=tiers), (script, tiers)


def _obeyed(transcript: _Expected) -> Findings:
    step, (script, tiers) = transcript
    told = [event.get("status") or None for event in step.events_of("on_error")]
    statuses = [None if reply.fault else reply.status for reply in script]
    if len(step.requests) != 1 + tiers.count("retry") or step.echoes != (tiers[-1] == "retry"):
        yield Breach("the port did not do as onError said")
    elif told != statuses:
        yield Breach("onError was not told of each failure", f"expected {statuses}, got {told}")


async def _metrics(script: list[Reply], lab: Lab) -> Step:
    await lab.control()
    reply = lab.decision(plain_answers(PLAIN_QUESTIONS))
    reply["usage"]["output_tokens"] = _OUTPUT_TOKENS
    return await lab.evaluate(script=script, reply=json_reply(reply), retries=1, on_metric=True)


def _one_event(step: Step) -> Findings:
    events = [e for e in step.events_of("metric") if e.get("name") == "classifier.evaluate"]
    if len(events) != 1:
        yield Breach("not one event for one evaluate", f"{len(events)} events")
        return
    [event] = events
    arrivals = [request.arrived for request in step.requests] or [0]
    shortest = max(0, arrivals[-1] - arrivals[0] - _CLOCK_ERROR) * 1000
    longest = (step.ended - step.started + _CLOCK_ERROR) * 1000
    if not is_number(event.get("ms")) or not shortest <= event["ms"] <= longest:
        yield Breach("the event's latency is missing or impossible")
    if step.value is None:
        if event.get("model") != MODEL:
            yield Breach("the event does not name the model")
        elif event.get("input_tokens") or event.get("output_tokens"):
            yield Breach("the event's tokens are not the reply's")
    elif event.get("model") not in (MODEL, f"jev-{step.fresh}"):
        yield Breach("the event does not name the model")
    elif (event.get("input_tokens"), event.get("output_tokens")) != (step.tokens, _OUTPUT_TOKENS):
        yield Breach("the event's tokens are not the reply's")
