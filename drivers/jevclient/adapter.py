"""The adapter for jevclient. It is async only, and leaves retries to its caller."""

from typing import Any

import calling
import jevclient as sdk
import pipe
from calling import named
from pipe import Json


def hello(_: Json) -> Json:
    return calling.handshake(
        "jevclient", sdk, "wire.timeouts", "structured", "limits", has_both=False
    )


def connect(options: Json, _is_async: bool) -> Any:
    return sdk.JevClient(**named(options, "api_key", "base_url", "model", "timeout"))


def question(wire: Json) -> Any:
    if wire["type"] == "noul":
        return sdk.Noul(wire["instructions"], **wire.get("criteria", {}))
    return calling.question_of(sdk)(wire)


if __name__ == "__main__":
    evaluate = calling.Evaluate(
        connect, question, sdk.JevClient.ask, calling.from_dataclasses, async_only=True
    )
    pipe.serve({"hello": hello, "evaluate": evaluate}, sdk.JevError)
