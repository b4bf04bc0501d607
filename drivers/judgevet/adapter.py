"""The adapter for judgevet."""

from typing import Any

import calling
import judgevet as sdk
import pipe
from calling import named
from pipe import Json


def hello(_: Json) -> Json:
    return calling.handshake("judgevet", sdk, "wire.retries", "wire.timeouts", "structured")


def connect(options: Json, is_async: bool) -> Any:
    client = sdk.AsyncHTTPSystemOneAdapter if is_async else sdk.HTTPSystemOneAdapter
    given = named(options, "api_key", "base_url", default_model="model", timeout_seconds="timeout")
    if "retries" in options:
        given["retry"] = sdk.RetryPolicy(max_attempts=options["retries"] + 1)
    return client(**given)


def ask(client: Any, state: Any, questions: Json) -> Any:
    return client.system_one(state, questions)


if __name__ == "__main__":
    evaluate = calling.Evaluate(connect, calling.question_of(sdk), ask, calling.from_dataclasses)
    pipe.serve({"hello": hello, "evaluate": evaluate}, sdk.JudgevetError)
