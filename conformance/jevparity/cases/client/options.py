"""The options in section D3 of ADR 0020, each by what it does."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from jevparity.cases.framework import fresh
from jevparity.cases.framework.case import CaseList
from jevparity.cases.framework.checks import (
    CLOCK_ERROR,
    evaluate_works,
    first_request,
    retrying_works,
    sent_requests,
)
from jevparity.cases.framework.endings import Breach
from jevparity.cases.framework.questions import PLAIN_QUESTIONS, choice, failure, plain_answers
from jevparity.cases.framework.scenario import MODEL, Scenario
from jevparity.cases.framework.trace import SdkResult
from jevparity.mock.messages import Reply, json_reply
from jevparity.protocol import encode
from jevparity.protocol.messages import Defaults, Options
from jevparity.protocol.replies import Callback, Decision
from jevparity.wire.json_data import JsonObject
from jevparity.wire.values import difference

cases = CaseList()

D3_OPTIONS = (
    *("style", "baseUrl", "model", "apiKeyEnv", "headers", "transport", "timeout", "retries"),
    *("onError", "requestParams", "bodyTransform", "onMetric", "client", "evaluate"),
)
_D3_DEFAULTS = {
    "style": "systemone",
    "base_url": "https://api.typesafe.ai/v1",
    "model": "jev-latest",
    "api_key_env": "TYPESAFE_API_KEY",
    "timeout": 10,
}


@cases.add("options/surface", "options.parity")
async def every_option_is_there(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    if missing := [name for name in D3_OPTIONS if name not in scenario.hello.options]:
        raise Breach("an option of D3 is missing", ", ".join(missing))


@cases.add("options/defaults", "options.parity")
async def the_defaults_are_d3s(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    result = await scenario.send(scenario.mock(), Defaults())
    seen = msgspec.structs.asdict(result.ok) if result.ok else {}
    if place := difference(_D3_DEFAULTS, seen):
        raise Breach("a default is not D3's", place)


_ROTATED = "JEVPARITY_ROTATED"
_ROTATES = ("changeable-environment",)


@cases.add("options/key-env/named", "options.key-env")
async def the_named_variable_holds_the_key(scenario: Scenario) -> None:
    result = await scenario.evaluate(options=Options(api_key_env=fresh.OTHER_KEY_ENV))
    _check_header(scenario, result, "authorization", [scenario.canary(fresh.OTHER_KEY_ENV)])


@cases.add("options/key-env/rotated", "options.key-env", needs=_ROTATES)
async def the_key_is_read_at_each_call(scenario: Scenario) -> None:
    await _check_rotation(scenario, Options(api_key_env=_ROTATED), "authorization")


@cases.add("options/headers/rotated", "options.headers", needs=_ROTATES)
async def a_header_expands_at_each_call(scenario: Scenario) -> None:
    await _check_rotation(scenario, Options(headers={"X-Gateway": f"${{{_ROTATED}}}"}), "x-gateway")


@cases.add("options/key-env/withdrawn", "options.key-env", needs=_ROTATES, since=2)
async def a_key_that_is_gone_is_not_sent_again(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    mock = scenario.mock()
    mock.monitored = False
    rounds = [{_ROTATED: scenario.fresh}, {_ROTATED: ""}]
    options = Options(api_key_env=_ROTATED)
    _, *later = sent_requests(await scenario.evaluate(options=options, mock=mock, rounds=rounds))
    if any(scenario.fresh in request.headers.get("authorization", "") for request in later):
        raise Breach("a key was sent after its variable had been emptied")


@cases.add("options/headers/expanded-once", "options.headers", needs=_ROTATES, since=2)
async def a_variables_value_is_only_text(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    value = f"${{{fresh.HEADER_ENV}}} $& $1 \\1"
    options = Options(headers={"X-Gateway": f"${{{_ROTATED}}}"})
    result = await scenario.evaluate(options=options, rounds=[{_ROTATED: value}])
    _check_header(scenario, result, "x-gateway", [value])


async def _check_rotation(scenario: Scenario, options: Options, header: str) -> None:
    await evaluate_works(scenario)
    values = [f"{scenario.fresh}-old", f"{scenario.fresh}-new"]
    result = await scenario.evaluate(options=options, rounds=[{_ROTATED: v} for v in values])
    _check_header(scenario, result, header, values)


@cases.add("options/headers/expanded", "options.headers")
async def every_reference_in_a_header_expands(scenario: Scenario) -> None:
    template = f"a ${{{fresh.HEADER_ENV}}}:${{{fresh.OTHER_KEY_ENV}}} $5"
    expanded = f"a {scenario.canary(fresh.HEADER_ENV)}:{scenario.canary(fresh.OTHER_KEY_ENV)} $5"
    headers = {"X-Title": "plain", "X_Gateway": template}
    result = await scenario.evaluate(options=Options(headers=headers))
    _check_header(scenario, result, "x_gateway", [expanded])


@cases.add("options/headers/beside-the-key", "options.headers", since=2)
async def a_header_displaces_nothing(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    headers = {"X-Twice": f"${{{fresh.HEADER_ENV}}}-${{{fresh.HEADER_ENV}}}"}
    result = await scenario.evaluate(options=Options(headers=headers))
    value = scenario.canary(fresh.HEADER_ENV)
    _check_header(scenario, result, "x-twice", [f"{value}-{value}"])
    _check_header(scenario, result, "authorization", [scenario.canary(fresh.KEY_ENV)])


@cases.add("options/headers/plain", "options.headers")
async def a_header_goes_with_every_attempt(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    title = f"Parcels, {scenario.fresh}"
    options = Options(headers={"X-Title": title}, retries=1)
    result = await scenario.evaluate(script=[failure(503)], options=options)
    _check_header(scenario, result, "x-title", [title] * max(1, len(result.trace.requests)))


@cases.add("options/transport", "options.transport")
async def a_transport_carries_its_own_classifier_alone(scenario: Scenario) -> None:
    options = Options(transport={"X-Via": scenario.fresh}, retries=1)
    through = await scenario.evaluate(script=[failure(503)], options=options)
    attempts = max(1, len(through.trace.requests))
    _check_header(scenario, through, "x-via", [scenario.fresh] * attempts)
    beside = await scenario.evaluate()
    _check_header(scenario, beside, "x-via", [None])


def _check_header(
    scenario: Scenario, result: SdkResult[Decision], name: str, expected: Sequence[str | None]
) -> None:
    """Each request in turn must carry the header with the expected value."""
    if result.trace.requests:
        first_request(scenario, result)
    seen = [request.headers.get(name) for request in result.trace.requests]
    if name == "authorization":  # Its scheme is the business of request.auth.
        seen = [value and value.rpartition(" ")[2] for value in seen]
    if seen != expected:
        raise Breach(f"the requests' {name} header is wrong", f"expected {expected}, got {seen}")


# The request parameters, and the key under which a transform then wraps the body.
_BODIES: dict[str, tuple[JsonObject, str | None]] = {
    "params": ({"provider": {"order": ["b", "a"]}, "seed": 0}, None),
    "transform": ({}, "input"),
    "params-then-transform": ({"user": "u"}, "input"),
}


@cases.table("options/body/{row}", "options.body", rows=_BODIES)
async def the_body_is_merged_then_transformed(
    scenario: Scenario, row: tuple[JsonObject, str | None]
) -> None:
    params, wrapper = row
    questions = {"team": choice("ab")}
    state = f"Parcel {scenario.fresh}"
    options = Options(request_params=encode(params) if params else None, wrap_body=wrapper)
    reply = json_reply(scenario.decision(plain_answers(questions)))
    result = await scenario.evaluate(questions, state, options=options, reply=reply)
    merged = {"state": state, "questions": questions, **params}
    expected = {"model": MODEL, **({wrapper: merged} if wrapper else merged)}
    if place := difference(expected, first_request(scenario, result).json()):
        raise Breach("the body is not the merged and transformed one", place)


# Each failure, and what the host's onError says to it.
_OnError = list[tuple[Reply, Literal["retry", "fail"]]]
_ON_ERROR: dict[str, _OnError] = {
    "retries-a-400": [(failure(400), "retry")],
    "fails-a-503": [(failure(503), "fail")],
    "each-attempt": [(failure(429), "retry"), (failure(404), "retry"), (failure(500), "fail")],
    "fails-a-reset": [(Reply(fault="reset"), "fail")],
}


@cases.table("options/on-error/{row}", "options.on-error", rows=_ON_ERROR)
async def on_error_decides_each_attempt(scenario: Scenario, row: _OnError) -> None:
    failures = [reply for reply, _ in row]
    tiers = tuple(tier for _, tier in row)
    await evaluate_works(scenario)
    result = await scenario.evaluate(script=failures, options=Options(retries=4, on_error=tiers))
    tried_as_told = len(result.trace.requests) == 1 + tiers.count("retry")
    ended_as_told = scenario.echoes(result) == (tiers[-1] == "retry")
    if not (tried_as_told and ended_as_told):
        raise Breach("the port did not do as onError said")
    told = [callback.status or None for callback in result.callbacks_of("on_error")]
    statuses = [None if reply.fault else reply.status for reply in failures]
    if told != statuses:
        raise Breach("onError was not told of each failure", f"expected {statuses}, got {told}")


@cases.add("options/body/on-a-retry", "options.body", needs=("wire.retries",), since=2)
async def a_retry_is_not_transformed_twice(scenario: Scenario) -> None:
    await retrying_works(scenario)
    options = Options(request_params=encode({"user": "u"}), wrap_body="input")
    reply = json_reply(scenario.decision(plain_answers(PLAIN_QUESTIONS)))
    first, *later = sent_requests(
        await scenario.evaluate(script=[failure(429)], reply=reply, options=options)
    )
    if [request.body for request in later] != [first.body]:
        raise Breach("the body is not the merged and transformed one", "the retry had another")


@cases.add("options/on-error/retries-every-refusal", "options.on-error", since=2)
async def on_error_overrules_every_default(scenario: Scenario) -> None:
    """It says "retry" to a status that is final by default, as often as the retries allow."""
    await on_error_decides_each_attempt(
        scenario,
        [
            (failure(401), "retry"),
            (failure(403), "retry"),
            (failure(422), "retry"),
            (failure(429), "retry"),
        ],
    )


_OUTPUT_TOKENS = 5
_METRIC = "options/metrics/{row}", "options.metrics"


@cases.table(*_METRIC, rows={"after-a-wait": [failure(429, "1")]}, waits=1)
@cases.table(
    *_METRIC, rows={"success": [], "after-a-retry": [failure(503)], "failure": [failure(400)]}
)
async def one_event_measures_one_evaluate(scenario: Scenario, failures: list[Reply]) -> None:
    await evaluate_works(scenario)
    usage = {"input_tokens": scenario.tokens, "output_tokens": _OUTPUT_TOKENS}
    reply = json_reply(scenario.decision(plain_answers(PLAIN_QUESTIONS), usage=usage))
    options = Options(retries=1, on_metric=True)
    result = await scenario.evaluate(script=failures, reply=reply, options=options)
    event = only_metric(result)
    _check_latency(result, event)
    if result.ok is None:
        _check_facts(event, [MODEL], input_tokens=0, output_tokens=0)
    else:
        _check_facts(event, [MODEL, f"jev-{scenario.fresh}"], **usage)


@cases.add("options/metrics/an-invalid-reply", "options.metrics", since=2)
async def tokens_that_were_spent_are_counted(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    reply = json_reply(scenario.decision({"late": {"type": "noul", "noul": 1.5}}))
    result = await scenario.evaluate(reply=reply, options=Options(on_metric=True))
    spent = scenario.tokens * len(sent_requests(result))
    if only_metric(result).input_tokens != spent:
        raise Breach("the event leaves out the tokens of a reply that was refused")


@cases.add("options/metrics/a-lost-connection", "options.metrics", waits=0.3, since=2)
async def so_is_a_call_that_got_no_reply(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    only_metric(await scenario.evaluate(reply=Reply(fault="cut"), options=Options(on_metric=True)))


def only_metric(result: SdkResult[Decision]) -> Callback:
    events = [e for e in result.callbacks_of("metric") if e.name == "classifier.evaluate"]
    if len(events) != 1:
        raise Breach("not one event for one evaluate", f"{len(events)} events")
    return events[0]


def _check_latency(result: SdkResult[Decision], event: Callback) -> None:
    """It spans at least the attempts that the mock saw, and at most the kit's own wait."""
    arrivals = [request.arrived for request in result.trace.requests] or [0]
    shortest = max(0, arrivals[-1] - arrivals[0] - CLOCK_ERROR)
    longest = result.ended - result.started + CLOCK_ERROR
    if event.ms is None or not shortest <= event.ms / 1000 <= longest:
        raise Breach("the event's latency is missing or impossible")


def _check_facts(event: Callback, models: list[str], input_tokens: int, output_tokens: int) -> None:
    if event.model not in models:
        raise Breach("the event does not name the model")
    if (event.input_tokens or 0) != input_tokens or (event.output_tokens or 0) != output_tokens:
        raise Breach("the event's tokens are not the reply's")
