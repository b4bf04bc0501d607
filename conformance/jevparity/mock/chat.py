"""A scripted chat model. It answers from the transcript, since a resumed run may ask again."""

import json
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from jevparity.mock.messages import Reply, Request, json_reply

Call: TypeAlias = tuple[str, dict[str, Any]]
"""A tool's name and its arguments."""


def completion(
    message: dict[str, Any], model: str = "chat-mock", logprobs: list[Any] | None = None
) -> Reply:
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": None} | message,
        "finish_reason": "tool_calls" if "tool_calls" in message else "stop",
        "logprobs": None if logprobs is None else {"content": logprobs},
    }
    usage = {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}
    head = {"id": "chatcmpl-mock", "object": "chat.completion", "created": 0, "model": model}
    return json_reply(head | {"choices": [choice], "usage": usage})


def messages_of(request: Request) -> list[dict[str, Any]]:
    listed = request.member("messages")
    return [m for m in listed if isinstance(m, dict)] if isinstance(listed, list) else []


def scripted_model(turns: Sequence[Sequence[Call]], text: str = "Done.") -> Callable[..., Reply]:
    """Makes each turn's tool calls, and then says `text`."""

    def answer(request: Request) -> Reply:
        turn = sum(message.get("role") == "assistant" for message in messages_of(request))
        if turn >= len(turns):
            return completion({"content": text})
        calls = [
            {
                "id": f"call_{turn}_{number}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for number, (name, arguments) in enumerate(turns[turn])
        ]
        return completion({"tool_calls": calls})

    return answer
