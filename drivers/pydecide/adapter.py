"""The adapter for pydecide. Its Client falls back to the next backend, and never retries."""

from typing import Any

import calling
import decide as sdk
import pipe
from calling import named
from decide.backends.typesafe import TypeSafeBackend
from pipe import Json


def hello(_: Json) -> Json:
    return calling.handshake("pydecide", sdk, "wire.timeouts", "structured")


# Its Client keeps the HTTP status one level down, on the error of each backend that failed.
sdk.AllBackendsFailed.status = property(lambda failed: failed.errors[0].status)


def connect(options: Json, is_async: bool) -> Any:
    backend = TypeSafeBackend(**named(options, "api_key", "base_url", "model", "timeout"))
    return (sdk.AsyncClient if is_async else sdk.Client)([backend])


def ask(client: Any, state: Any, questions: Json) -> Any:
    return client.decide(state, questions)


def decision(result: Any) -> Json:
    answers = {key: calling.typed_answer(answer) for key, answer in result.answers.items()}
    for key, score in result.scores.items():
        answers[key]["probabilities"] = dict(enumerate(score.probabilities))
    return {"model": result.meta.model, "answers": answers, "usage": result.meta.raw.get("usage")}


if __name__ == "__main__":
    evaluate = calling.Evaluate(connect, calling.question_of(sdk), ask, decision)
    pipe.serve({"hello": hello, "evaluate": evaluate}, sdk.DecideError)
