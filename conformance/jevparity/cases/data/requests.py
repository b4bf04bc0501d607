"""A request fixture as a case: its bytes, its shape, its state, and the decoding of its reply."""

from typing import Any

import msgspec

from jevparity.cases.backends.chunking import check_each_part, strict_service
from jevparity.cases.data.loading import Fixture
from jevparity.cases.framework.case import Case, with_row
from jevparity.cases.framework.checks import (
    check_decision,
    check_refused,
    decline_if_refused,
    evaluate_works,
)
from jevparity.cases.framework.endings import Breach, Inconclusive
from jevparity.cases.framework.request_checks import (
    breach_for_each_cause,
    check_shape,
    check_state,
    first_json_request,
)
from jevparity.cases.framework.scenario import Scenario
from jevparity.mock.messages import Reply, Request
from jevparity.protocol.messages import Options
from jevparity.wire.canonical import NotJson, digest, expected_bytes, joined
from jevparity.wire.diagnosis import causes, first_difference
from jevparity.wire.json_data import Json, members

MANDATED = ("fixture/base", "fixture/hardened", "fixture/numbers", "fixture/wide")


class _Asked(msgspec.Struct):
    model: str
    state: Any
    questions: Any


class _Entry(msgspec.Struct):
    request: _Asked
    response: dict[str, msgspec.Raw] | None = None
    """Unparsed, so that each number is served as it is spelt in the file."""


_read = msgspec.json.Decoder(_Entry).decode


def request_case(name: str, fixture: Fixture, port_chunks: bool) -> Case:
    requirements: tuple[str, ...]
    if fixture.oversized and port_chunks:
        requirements, play = ("chunk.budget",), a_large_request_is_split_or_refused
    elif fixture.rejects:
        requirements, play = ("decode.rejects-invalid",), its_invalid_response_is_refused
    else:
        requirements, play = _requirements(fixture), it_is_sent_and_decoded_exactly
    return Case(
        name,
        requirements,
        with_row(play, fixture),
        needs=("structured",) if fixture.structured else (),
        since=fixture.since,
        awkward=fixture.awkward,
    )


def _requirements(fixture: Fixture) -> tuple[str, ...]:
    always = (fixture.requirement, "request.shape", "state.values")
    return (*always, "decode.values") if fixture.has_response else always


async def a_large_request_is_split_or_refused(scenario: Scenario, fixture: Fixture) -> None:
    asked = _read(fixture.text).request
    await evaluate_works(scenario)
    result = await scenario.evaluate(asked.questions, asked.state, reply=strict_service(scenario))
    check_each_part(scenario, result)
    if not result.trace.requests:
        check_refused(result, "a request that was never sent gave a Decision")


async def its_invalid_response_is_refused(scenario: Scenario, fixture: Fixture) -> None:
    entry = _read(fixture.text)
    asked = entry.request
    await evaluate_works(scenario, asked.questions, asked.state)
    served = Reply(200, msgspec.json.encode(entry.response or {}))
    result = await scenario.evaluate(asked.questions, asked.state, reply=served)
    check_refused(result, "an invalid reply became a Decision")


async def it_is_sent_and_decoded_exactly(scenario: Scenario, fixture: Fixture) -> None:
    entry = _read(fixture.text)
    asked = entry.request
    state = _freshened(asked.state, scenario.fresh)
    served = None
    if fixture.has_response and entry.response:
        model = f"{msgspec.json.decode(entry.response['model'])}-{scenario.fresh}"
        served = Reply(200, msgspec.json.encode({**entry.response, "model": model}))
    options = Options(model=asked.model)
    result = await scenario.evaluate(asked.questions, state, reply=served, options=options)

    if fixture.awkward:
        decline_if_refused(scenario, result)
    request = first_json_request(result)
    with scenario.judging("request.shape"):
        check_shape(result, request, asked.model, asked.questions)
    with scenario.judging("state.values"):
        check_state(request, state)
    for breach in _byte_breaches(scenario, request, asked, fixture.requirement):
        scenario.charge(breach)
    if served is not None:
        with scenario.judging("decode.values"):
            check_decision(result, members(msgspec.json.decode(served.body)))
    if result.ok is not None and not scenario.echoes(result):
        raise Inconclusive("the Decision did not come from the mock's reply")


def _freshened(state: Json, fresh: str) -> Json:
    if isinstance(state, dict):
        return state | {f"~{fresh}": True}
    return [*state, fresh] if isinstance(state, list) else f"{state} {fresh}"


def _byte_breaches(scenario: Scenario, request: Request, asked: _Asked, own: str) -> list[Breach]:
    try:
        spans = request.spans()
    except NotJson as error:
        return [Breach("the request is not valid JSON", str(error), own)]
    expected, seen = expected_bytes(asked.model, asked.questions), joined(spans)
    # Ports are compared on the one route that they all have.
    if not (scenario.setting.client or scenario.setting.with_options):
        scenario.digest = digest(seen)
    if seen == expected:
        return []
    diff = first_difference(expected, seen)
    if not {"model", "questions"} <= spans.keys():
        return [Breach("the request lacks model or questions", requirement=own, diff=diff)]
    if own == "canonical.bytes":
        return [Breach(", and ".join(causes(expected, seen).values()), requirement=own, diff=diff)]
    # A fixture for one ruling charges each cause to the requirement that it breaks.
    return breach_for_each_cause(expected, seen)
