"""The adapter for jev-lite. It exports traces only after `instrument`, which is never called."""

from typing import Any

import calling
import jev_lite as sdk
import pipe
from calling import named
from pipe import Json


def hello(_: Json) -> Json:
    return calling.handshake("jev-lite", sdk, "wire.retries", "wire.timeouts", "structured")


def connect(options: Json, is_async: bool) -> Any:
    client = sdk.AsyncTypeSafe if is_async else sdk.TypeSafe
    return client(
        **named(options, "api_key", "base_url", "model", "timeout", max_retries="retries")
    )


def ask(client: Any, state: Any, questions: Json) -> Any:
    return client.system_one.create(state=state, questions=questions)


if __name__ == "__main__":
    evaluate = calling.Evaluate(connect, calling.question_of(sdk), ask, calling.from_pydantic)
    pipe.serve({"hello": hello, "evaluate": evaluate}, sdk.TypeSafeError)
