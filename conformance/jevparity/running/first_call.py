"""Tries a one-function port once, so that a slip in its file is one error and not many failures.

Only what keeps the function from being tried is refused here. All else is left to the cases.
"""

from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.settings import Setting
from jevparity.errors import KitError
from jevparity.ports.process import AdapterFault
from jevparity.protocol import Hello
from jevparity.protocol.replies import AdapterReply, Decision
from jevparity.running.lease import Lease
from jevparity.running.session import Session
from jevparity.wire.json_data import JsonObject

_QUESTIONS: dict[str, JsonObject] = {
    "late": {"type": "noul", "instructions": "Is it late?"},
    "desk": {"type": "choice", "instructions": "Whose is it?", "criteria": {"a": "A", "b": "B"}},
    "harm": {"type": "score", "instructions": "How bad is it?", "criteria": ["Mild", "Grave"]},
}


async def open_and_try(session: Session) -> Hello:
    """As `Session.open`, for a port that is one function."""
    try:
        hello = await session.open()
    except AdapterFault as fault:
        if fault.kind != "crash" or not fault.stderr.strip():
            raise
        output, _, last_line = fault.stderr.strip().rpartition("\n")
        raise KitError(f"{last_line}\n{output}") from None
    lease = Lease(session, "")
    scenario = Scenario("first call", session.seed, hello, Setting(), lease, {})
    try:
        mock = scenario.mock()
        message = scenario.evaluation(mock, scenario.classifier(mock), _QUESTIONS, "A parcel")
        reply, _ = await lease.send(message, None)
    except AdapterFault as fault:
        raise KitError(f"on a first, ordinary call, {fault.cause}\n{fault.stderr}") from None
    finally:
        lease.release()
    assert reply is not None
    _check(reply, [request.route for request in mock.trace.requests])
    return hello


def _check(reply: AdapterReply[Decision], routes: list[str]) -> None:
    if any(route.endswith("/v1/v1/systemone") for route in routes):
        raise KitError("the SDK adds /v1 to base_url itself: set APPENDS_V1 to true in the file")
    if error := reply.error:
        said = " ".join(error.message.split())
        if error.kind == "adapter":
            raise KitError(f"{said}\n{error.detail}")
        if not routes:
            raise KitError(
                f"evaluate failed before any request reached base_url/systemone: {error.type}: "
                f"{said} (if the SDK takes the endpoint's whole URL, set WHOLE_URL to true)"
                f"\n{error.detail}"
            )
    elif reply.ok is not None and not isinstance(reply.ok.answers, dict):
        raise KitError("evaluate must return a System One reply: model, answers by key, and usage")
