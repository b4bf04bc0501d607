"""The System One service: authentication, validation, limits and answers, in three dialects."""

import random
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import msgspec

from jevparity.mock import answers
from jevparity.mock.messages import Reply, Request, json_reply
from jevparity.wire import limits
from jevparity.wire.canonical import canonical

Dialect: TypeAlias = Literal["typesafe", "openrouter", "cloudflare"]
BASE_PATHS: dict[Dialect, str] = {
    "typesafe": "/v1",
    "openrouter": "/api/v1",
    "cloudflare": "/client/v4/accounts/mock/ai",
}
_MODELS = {
    "models": [
        {
            "name": name,
            "description": "A mock. Its answers are made up.",
            "release_date": "2027-01-01",
        }
        for name in ("jev-latest", answers.MODEL)
    ]
}
_CRITERIA: dict[str, Any] = {"noul": dict | None, "choice": dict, "score": list}
_TEXT = (str, dict, list)


class Service:
    """Answers any valid request. With `recordings`, it answers those only.

    Args:
        key: The key to insist on. Without one, any request is let in.
        dialect: Whose paths, wrappers and error shapes to use.
        recordings: Pairs of a request and its response, matched on state and questions.
        jitter: A seed for the spread that identical calls show on the real service.
    """

    def __init__(
        self,
        key: str | None = None,
        dialect: Dialect = "typesafe",
        recordings: Iterable[tuple[dict[str, Any], Any]] | None = None,
        jitter: int | None = None,
    ) -> None:
        self.key, self.dialect = key, dialect
        self._jitter = None if jitter is None else random.Random(jitter)
        self._recorded = (
            None if recordings is None else {_key(asked): said for asked, said in recordings}
        )

    def __call__(self, request: Request) -> Reply:
        path = request.path.partition("?")[0]
        route = "/ai/run" if self.dialect == "cloudflare" else "/v1/systemone"
        lists_models = request.method == "GET" and path.endswith("/v1/models")
        if not (lists_models or path.endswith(route)):
            return self.error(404, f"no such path; POST to one that ends in {route}")
        if refusal := self.refusal(request):
            return refusal
        if lists_models:
            return json_reply(_MODELS)
        return self._evaluate(request) if request.method == "POST" else self.error(405, "use POST")

    def refusal(self, request: Request) -> Reply | None:
        """The reply to a request without the right key."""
        given = request.headers.get("authorization")
        if self.key is None or given == f"Bearer {self.key}":
            return None
        return self.error(401, "wrong API key") if given else self.error(403, "no API key")

    def error(self, status: int, message: str, detail: Any = None) -> Reply:
        """A refusal in this dialect's shape."""
        if self.dialect == "openrouter":
            return json_reply({"error": {"message": message, "code": status}}, status)
        if self.dialect == "cloudflare":
            errors = [{"code": status, "message": message}]
            return json_reply({"success": False, "errors": errors, "result": None}, status)
        kind = "authentication_error" if status in (401, 403) else "api_error"
        return json_reply({"detail": detail or {"error_type": kind, "message": message}}, status)

    def _evaluate(self, request: Request) -> Reply:
        try:
            body = msgspec.json.decode(request.body)
        except (ValueError, msgspec.MsgspecError, RecursionError) as error:
            return self._invalid([], request.problem or str(error))
        if self.dialect == "cloudflare" and isinstance(body, dict):
            if not isinstance(body.get("input"), dict):
                return self._invalid(["input"], "must be an object")
            body = {"model": body.get("model"), **body["input"]}
        if fault := shape_fault(body):
            return self._invalid(*fault)
        state, questions = body["state"], body["questions"]
        if message := limits.cap_fault(questions):
            return self.error(400, message, message)
        spent = round(len(request.body) / limits.BYTES_PER_TOKEN)
        if spent > limits.QUESTION_TOKENS and (message := limits.budget_fault(state, questions)):
            return self.error(
                400, message, {"error_type": "max_tokens_exceeded", "message": message}
            )
        if self._recorded is None:
            said = answers.arbitrary(state, questions, self._jitter)
            return self._wrapped(answers.decision(said, input_tokens=spent))
        if _key(body) not in self._recorded:
            return self.error(404, "no recording has this state and these questions")
        return self._wrapped(self._recorded[_key(body)])

    def _invalid(self, place: list[str], message: str) -> Reply:
        detail = [{"loc": ["body", *place], "msg": message, "type": "value_error"}]
        return self.error(422, f"{'.'.join(['body', *place])}: {message}", detail)

    def _wrapped(self, reply: dict[str, Any]) -> Reply:
        if self.dialect == "openrouter":
            usage = {"cost": 0} | reply.get("usage", {})
            reply = {"id": "mock", "provider": "mock"} | reply | {"usage": usage}
        elif self.dialect == "cloudflare":
            reply = {"success": True, "errors": [], "result": reply}
        return Reply(200, msgspec.json.encode(reply))


def shape_fault(body: Any) -> tuple[list[str], str] | None:
    """Where a request's body is not a System One request, and how."""
    if not isinstance(body, dict):
        return [], "must be an object"
    if not isinstance(body.get("model"), str):
        return ["model"], "must be a string"
    if not isinstance(body.get("state"), _TEXT):
        return ["state"], "must be a string, an object or an array"
    if not isinstance(body.get("questions"), dict) or not body["questions"]:
        return ["questions"], "must be an object with at least one question"
    for key, question in body["questions"].items():
        if not isinstance(question, dict) or str(question.get("type")) not in _CRITERIA:
            return ["questions", key, "type"], "must be noul, choice or score"
        if not isinstance(question.get("instructions"), (*_TEXT, type(None))):
            return ["questions", key, "instructions"], "must be a string, an object or an array"
        kind, criteria = question["type"], question.get("criteria")
        if not isinstance(criteria, _CRITERIA[kind]) or not (criteria or kind == "noul"):
            return ["questions", key, "criteria"], f"are not those of a {kind}"
        if kind == "score" and not all(isinstance(level, _TEXT) for level in question["criteria"]):
            return ["questions", key, "criteria"], "must describe every level"
    return None


def _key(request: dict[str, Any]) -> bytes:
    # One official SDK writes an absent member as null.
    questions = {
        key: {name: value for name, value in question.items() if value is not None}
        for key, question in request["questions"].items()
    }
    return canonical([request["state"], questions])
