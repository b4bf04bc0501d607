"""The adapter for guideme.

Its Guide names the questions itself and returns verdicts, so the tier below it is judged. Its
traces go nowhere unless the host sets up OpenTelemetry.
"""

from datetime import timedelta
from typing import Any

import calling
import guideme as sdk
import pipe
from calling import named
from guideme import api
from guideme.api.client import AsyncClient, Client, Endpoint, RetryPolicy
from pipe import Json

GUIDES_TIMEOUT = 30
"""In seconds. This tier has no default of its own."""


def hello(_: Json) -> Json:
    return calling.handshake("guideme", sdk, "wire.retries", "wire.timeouts")


def connect(options: Json, is_async: bool) -> Any:
    client = (AsyncClient if is_async else Client)(
        sdk.ApiKey(options["api_key"]),
        Endpoint.parse(options["base_url"]),
        RetryPolicy(**named(options, max_retries="retries")),
        timedelta(seconds=options.get("timeout", GUIDES_TIMEOUT)),
        events="span",
    )
    return lambda state, asked: client.evaluate(api.request_to_wire(state, options["model"], asked))


def question(wire: Json) -> Any:
    return getattr(api, f"{wire['type'].title()}Question")(**wire)


def ask(client: Any, state: Any, questions: Json) -> Any:
    return client(state, questions)


if __name__ == "__main__":
    evaluate = calling.Evaluate(connect, question, ask, calling.from_pydantic)
    pipe.serve({"hello": hello, "evaluate": evaluate}, sdk.GuidemeError)
