"""Questions for cases to ask, and replies for the mock to give."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from jevparity.mock import answers
from jevparity.mock.messages import Reply, json_reply
from jevparity.wire.json_data import Json, JsonObject
from jevparity.wire.replies import outcomes

Questions: TypeAlias = Mapping[str, JsonObject]


def noul(instructions: Json = "Is it so?", **criteria: str) -> dict[str, Json]:
    question: dict[str, Json] = {"type": "noul", "instructions": instructions}
    if criteria:
        question["criteria"] = criteria
    return question


def choice(options: JsonObject | Iterable[str], instructions: Json = "Pick one.") -> JsonObject:
    """Among options with their descriptions, or among bare names."""
    criteria = options if isinstance(options, dict) else {name: f"about {name}" for name in options}
    return {"type": "choice", "instructions": instructions, "criteria": criteria}


def score(levels: int, instructions: Json = "Rate it.") -> dict[str, Json]:
    criteria = [f"level {level:02}" for level in range(levels)]
    return {"type": "score", "instructions": instructions, "criteria": criteria}


PLAIN_QUESTIONS: Questions = {"late": noul("Is the parcel late?")}


def plain_answer(question: JsonObject) -> JsonObject:
    """A valid answer, in which the last option or level leads."""
    count = 2 if question["type"] == "noul" else len(outcomes(question))
    return answers.weighted(question, [1] * (count - 1) + [3 * count])


def plain_answers(questions: Questions) -> dict[str, JsonObject]:
    return {key: plain_answer(question) for key, question in questions.items()}


def failure(status: int, retry_after: str | None = "0", message: str = "scripted") -> Reply:
    """An error reply. By default it asks for no wait, which keeps sweeps quick."""
    kind = "authentication_error" if status in (401, 403) else "api_error"
    headers = {} if retry_after is None else {"Retry-After": retry_after}
    return json_reply({"detail": {"error_type": kind, "message": message}}, status, headers)


def over_the_budget() -> Reply:
    """The service's refusal of a request with too many tokens."""
    detail = {"error_type": "max_tokens_exceeded", "message": "too many tokens"}
    return json_reply({"detail": detail}, 400)


GARBLED = Reply(200, b"<html>Bad gateway</html>")
