"""The adapter for system-one."""

from typing import Any

import calling
import pipe
import system_one as sdk
from calling import named
from pipe import Json


def hello(_: Json) -> Json:
    return calling.handshake("system-one", sdk, "wire.retries", "wire.timeouts", "structured")


def connect(options: Json, is_async: bool) -> Any:
    given = named(options, "api_key", "base_url", "model", "timeout", max_retries="retries")
    return (sdk.AsyncSystemOne if is_async else sdk.SystemOne)(sdk.TypesafeConfig(**given))


def ask(client: Any, state: Any, questions: Json) -> Any:
    return client.ask(state, questions)


if __name__ == "__main__":
    evaluate = calling.Evaluate(connect, calling.question_of(sdk), ask, calling.from_pydantic)
    pipe.serve({"hello": hello, "evaluate": evaluate}, sdk.SystemOneError)
