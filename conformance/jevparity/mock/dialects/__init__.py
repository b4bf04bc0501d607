"""The chat APIs that the mock speaks. Nothing outside this package needs to know their shapes.

A request in any dialect is read as a `Conversation`, and a `Turn` is written back in the same one.
To add a dialect, write a module with the members of `_Dialect`, and name it in `DialectName` and
`_DIALECTS`.
"""

from collections.abc import Iterator, Sequence
from typing import Protocol

from jevparity.mock.dialects import anthropic, openai_chat, openai_responses
from jevparity.mock.dialects.reading import string_at
from jevparity.mock.dialects.turns import Conversation, DialectName, Message, ToolCall, Turn
from jevparity.mock.dialects.writing import stream_reply
from jevparity.mock.messages import Handler, Reply, Request, json_reply
from jevparity.wire.json_data import Json, JsonObject, items

__all__ = [
    "Conversation",
    "DialectName",
    "Message",
    "ToolCall",
    "Turn",
    "error_reply",
    "is_chat",
    "read_conversation",
    "reply_with",
    "scripted_model",
]


class _Dialect(Protocol):
    PATH: str
    """How the path of its endpoint ends."""

    def read_messages(self, body: Json) -> list[Message]:
        """What a request says, oldest first."""

    def tool_name(self, tool: Json) -> str:
        """The name in an entry of a request's `tools`, or an empty string."""

    def whole(self, conversation: Conversation, turn: Turn) -> JsonObject:
        """The body of a reply that is not streamed."""

    def events(self, conversation: Conversation, turn: Turn) -> Iterator[bytes]:
        """The server-sent events of a reply that is."""

    def error(self, status: int, message: str) -> JsonObject:
        """The body of a failure."""


_DIALECTS: dict[DialectName, _Dialect] = {
    "openai-chat": openai_chat,
    "anthropic": anthropic,
    "openai-responses": openai_responses,
}
_PATHS = tuple(dialect.PATH for dialect in _DIALECTS.values())


def _dialect_of(request: Request) -> DialectName | None:
    for name, dialect in _DIALECTS.items():
        if request.route.endswith(dialect.PATH):
            return name
    return None


def is_chat(request: Request) -> bool:
    return request.route.endswith(_PATHS)


def read_conversation(request: Request) -> Conversation:
    """Never raises: what cannot be read is left out, and an unknown path is OpenAI's chat."""
    name = _dialect_of(request) or "openai-chat"
    dialect, body = _DIALECTS[name], request.json()
    tools = map(dialect.tool_name, items(request.member("tools")))
    return Conversation(
        dialect=name,
        streamed=request.member("stream") is True,
        model=string_at(body, "model"),
        messages=tuple(dialect.read_messages(body)),
        tools=tuple(tool for tool in tools if tool),
    )


def reply_with(conversation: Conversation, turn: Turn) -> Reply:
    """The turn in the conversation's dialect, streamed if it asked for that."""
    dialect = _DIALECTS[conversation.dialect]
    if conversation.streamed:
        return stream_reply(dialect.events(conversation, turn))
    return json_reply(dialect.whole(conversation, turn))


def error_reply(conversation: Conversation, status: int, message: str) -> Reply:
    """A failure before the model has said anything, which none of the APIs streams."""
    return json_reply(_DIALECTS[conversation.dialect].error(status, message), status)


def scripted_model(turns: Sequence[Turn], last_words: str = "Done.") -> Handler:
    """Says each turn, and then `last_words`.

    It finds its place from the conversation and keeps no count, since a resumed run may ask again.
    """

    def answer(request: Request) -> Reply:
        conversation = read_conversation(request)
        if request.problem:  # It would read as the start, and get the first turn for ever.
            return error_reply(conversation, 400, request.problem)
        taken = conversation.turns_taken
        return reply_with(conversation, turns[taken] if taken < len(turns) else Turn(last_words))

    return answer
