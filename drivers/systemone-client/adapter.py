"""The adapter for systemone-client. It leaves retries to its caller."""

from typing import Any

import calling
import pipe
import systemone as sdk
from calling import named
from pipe import Json


def hello(_: Json) -> Json:
    return calling.handshake("systemone-client", sdk, "wire.timeouts", "limits")


def connect(options: Json, is_async: bool) -> Any:
    client = sdk.AsyncClient if is_async else sdk.Client
    return client(**named(options, "api_key", "base_url", "model", "timeout"))


def ask(client: Any, state: Any, questions: Json) -> Any:
    return client.system_one(state, questions)


def decision(result: Any) -> Json:
    return calling.from_dataclasses(result, result.nouls | result.choices | result.scores)


if __name__ == "__main__":
    evaluate = calling.Evaluate(connect, calling.question_of(sdk), ask, decision)
    pipe.serve({"hello": hello, "evaluate": evaluate}, sdk.SystemOneError)
