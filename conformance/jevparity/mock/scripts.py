"""A script: what the mock is to do, in one form for a file, for HTTP and for `jev_server`."""

from dataclasses import dataclass
from pathlib import Path

import msgspec

from jevparity.errors import KitError
from jevparity.files import read_json_bytes
from jevparity.mock.dialects import ToolCall, Turn
from jevparity.mock.dialects.turns import Ending
from jevparity.mock.messages import Fault
from jevparity.schemas import violation
from jevparity.wire.canonical import NotJson
from jevparity.wire.json_data import Json, JsonObject, items, member, members
from jevparity.wire.parsing import parse


@dataclass(frozen=True, slots=True)
class ScriptedReply:
    """What one request gets. With no status, body or error, that is the service's own reply."""

    status: int | None
    headers: dict[str, str]
    body: bytes | None
    error: str | None
    fault: Fault | None
    answers: JsonObject


@dataclass(frozen=True, slots=True)
class Script:
    replies: list[ScriptedReply]
    answers: dict[str, JsonObject]
    """Chosen answers, by the text that a state must hold for them. The empty text is in all."""
    chat: list[Turn] | None


def read_script(path: Path) -> Script:
    text = read_json_bytes(path)
    try:
        return script_from(parse(text))
    except (KitError, NotJson) as fault:
        raise KitError(f"{path}: {fault}") from None


def script_from(document: Json) -> Script:
    """A script in the form of fixtures/schemas/script.json. A bare list is its `replies`."""
    if fault := violation("script", document):
        raise KitError(fault)
    parts = {"replies": document} if isinstance(document, list) else members(document)
    answers = {"": parts.get("answers"), **members(parts.get("when"))}
    turns = [_turn(turn, number) for number, turn in enumerate(items(parts.get("chat")), 1)]
    return Script(
        [_reply(members(entry)) for entry in items(parts.get("replies"))],
        {text: members(chosen) for text, chosen in answers.items()},
        turns if "chat" in parts else None,
    )


def _turn(written: Json, number: int) -> Turn:
    """A turn is its text, or one tool call, or both in full."""
    if isinstance(written, str):
        return Turn(written)
    turn = {"calls": [written]} if "tool" in members(written) else members(written)
    calls = tuple(
        ToolCall(
            str(member(call, "id") or f"call_{number}_{place}"),
            str(member(call, "tool")),
            _as_sent(members(call).get("arguments", {})).decode(),
        )
        for place, call in enumerate(items(turn.get("calls")), 1)
    )
    ending: Ending = msgspec.convert(turn.get("ending", "complete"), Ending)
    return Turn(str(turn.get("text", "")), calls, ending)


def _reply(entry: JsonObject) -> ScriptedReply:
    return ScriptedReply(
        status=msgspec.convert(entry.get("status"), int | None, strict=False),
        headers=msgspec.convert(entry.get("headers", {}), dict[str, str]),
        body=_as_sent(entry["body"]) if "body" in entry else None,
        error=msgspec.convert(entry.get("error"), str | None),
        fault=msgspec.convert(entry.get("fault"), Fault | None),
        answers=members(entry.get("answers")),
    )


def _as_sent(value: Json) -> bytes:
    """A string goes as it is, so that a script can send what is not JSON."""
    return value.encode() if isinstance(value, str) else msgspec.json.encode(value)
