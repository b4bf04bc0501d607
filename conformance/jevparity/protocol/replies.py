"""What an adapter answers. A field typed `object` holds what the SDK gave, however wrong."""

import json
from functools import cache
from typing import Generic, Literal, TypeVar

import msgspec

from jevparity.wire.json_data import items, member, members

Value_co = TypeVar("Value_co", covariant=True)
Ok = TypeVar("Ok")


class _Closed(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class _Open(msgspec.Struct, frozen=True, omit_defaults=True):
    """An SDK's own object, whose further members are ignored."""


class Error(_Closed, frozen=True):
    """What was raised.

    kind: `sdk` for the SDK's own error type, and `stray` for any other that it raised. `adapter`
        for the adapter's own bug, or what it cannot do. `unrepresentable` if the SDK's types
        cannot hold an awkward input, such as a lone surrogate.
    detail: The error as a log would print it, with its causes.
    status: The HTTP status, if a caller can read it from the error.
    """

    kind: Literal["sdk", "stray", "adapter", "unrepresentable"]
    message: str
    type: str = ""
    detail: str = ""
    status: int | None = None


class Callback(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a host's callback received. Further members are searched for secrets too.

    event: `inputs-changed` says that a call altered the state or questions that it was given.
    text: The whole of it, printed.
    """

    event: Literal["metric", "on_error", "warning", "inputs-changed"]
    name: str = ""
    model: str | None = None
    ms: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    status: int | None = None
    text: str = ""


class Decision(_Open, frozen=True):
    """In the shape of a System One reply, with `calibrated` if the SDK has it."""

    model: object = None
    answers: object = None
    usage: object = None
    calibrated: object = None


class DefaultOptions(_Open, frozen=True):
    """timeout: In seconds."""

    style: object = None
    base_url: object = None
    model: object = None
    api_key_env: object = None
    timeout: object = None


class Verdict(_Open, frozen=True):
    """kept: For bands, a list of the one band that won."""

    kept: object = None
    evidence: object = None
    model: object = None
    calibrated: object = None


class ShownCall(_Closed, frozen=True):
    """A tool call, as the host shows it to a human."""

    name: str
    arguments: object


class PendingRequest(_Open, frozen=True):
    """A question for a human, as plain JSON.

    id: Absent if the host's Requests have none.
    call: The call that it is about, where the host attaches that to its Requests.
    """

    id: str | None = None
    kind: str | None = None
    prompt: str | None = None
    data: object = None
    call: ShownCall | None = None


class GuardRuling(_Closed, frozen=True):
    verdict: Literal["allow", "ask", "deny"]
    reason: str = ""
    request: PendingRequest | None = None


class RunEnd(_Closed, frozen=True):
    """How a run stands when the SDK returns.

    status: `done`, `pending`, or the SDK's word for another end.
    request: What a pending run waits on. A host that raises several lists them in `requests`.
    saved: The halt as text, if the message asked for it.
    """

    status: str
    text: str = ""
    request: PendingRequest | None = None
    requests: tuple[PendingRequest, ...] = ()
    saved: str | None = None

    @property
    def pending(self) -> tuple[PendingRequest, ...]:
        return self.requests or ((self.request,) if self.request else ())


class Routing(_Closed, frozen=True):
    agent: str | None
    probabilities: dict[str, object] | None = None


class Overlaps(_Closed, frozen=True):
    pairs: tuple[tuple[str, str], ...]


class Ending(_Closed, Generic[Value_co], frozen=True):
    """How one operation ended. `ok` is what the SDK returned."""

    ok: Value_co | None = None
    error: Error | None = None

    def __post_init__(self) -> None:
        if (self.ok is None) == (self.error is None):
            raise ValueError("a reply has either `ok` or `error`")


class Endings(_Closed, Generic[Value_co], frozen=True):
    """One for each of the messages sent together, in their order."""

    replies: tuple[Ending[Value_co], ...]


class AdapterReply(Ending[Value_co], frozen=True, kw_only=True):
    """One line from the adapter, for each message."""

    id: int
    events: tuple[Callback, ...] = ()


def read_reply(parsed: object, ok_type: type[Ok]) -> AdapterReply[Ok]:
    """Raises msgspec.ValidationError if it does not follow the protocol."""
    reply: AdapterReply[Ok] = msgspec.convert(parsed, _reply_type(ok_type))  # type: ignore[arg-type]
    if not reply.events:
        return reply
    # A callback's further members are lost in converting it, and could hold a secret.
    whole = (json.dumps(members(event)) for event in items(member(parsed, "events")))
    events = (msgspec.structs.replace(e, text=t) for e, t in zip(reply.events, whole, strict=True))
    return msgspec.structs.replace(reply, events=tuple(events))


@cache
def _reply_type(ok_type: type) -> type:
    return AdapterReply[ok_type]  # type: ignore[valid-type]
