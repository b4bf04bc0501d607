"""The adapter for typesafe-sdk."""

from typing import Any

import calling
import pipe
import typesafe_sdk as sdk
from calling import named
from pipe import Json


def hello(_: Json) -> Json:
    return calling.handshake("typesafe-sdk", sdk, "wire.retries", "wire.timeouts", "structured")


def connect(options: Json, is_async: bool) -> Any:
    client = sdk.AsyncTypeSafeClient if is_async else sdk.TypeSafeClient
    retry = sdk.RetryPolicy(**named(options, max_retries="retries"))
    return client(**named(options, "api_key", "base_url", "model", "timeout"), retry=retry)


def ask(client: Any, state: Any, questions: Json) -> Any:
    return client.system_one(state, questions)


if __name__ == "__main__":
    evaluate = calling.Evaluate(connect, calling.question_of(sdk), ask, calling.from_pydantic)
    pipe.serve({"hello": hello, "evaluate": evaluate}, sdk.TypeSafeError)
