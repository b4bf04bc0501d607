"""The adapter for langchain-typesafe. It leaves retries to LangChain's `with_retry`."""

from typing import Any

import calling
import langchain_typesafe as sdk
import pipe
from calling import named
from langchain_typesafe.client import TypeSafeError
from pipe import Json


def hello(_: Json) -> Json:
    return calling.handshake("langchain-typesafe", sdk, "wire.timeouts", "structured")


def connect(options: Json, is_async: bool) -> Any:
    classifier = sdk.TypeSafeClassifier(**named(options, "api_key", "base_url", "model", "timeout"))
    return classifier.ainvoke if is_async else classifier.invoke


def ask(invoke: Any, state: Any, questions: Json) -> Any:
    return invoke({"state": state, "questions": questions})


if __name__ == "__main__":
    evaluate = calling.Evaluate(connect, calling.question_of(sdk), ask, calling.from_pydantic)
    pipe.serve({"hello": hello, "evaluate": evaluate}, TypeSafeError)
