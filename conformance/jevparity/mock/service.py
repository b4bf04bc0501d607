"""The System One service: it checks the key, refuses what the real one refuses, and answers."""

import random
import uuid
from collections.abc import Collection, Iterable
from dataclasses import replace

import msgspec

from jevparity.errors import KitError, unknown
from jevparity.mock import answers
from jevparity.mock.choosing import ChosenAnswers, Misfit
from jevparity.mock.gateways import GATEWAYS
from jevparity.mock.images import BadImage, parsed_body
from jevparity.mock.messages import TOO_LARGE, Reply, Request, json_reply
from jevparity.mock.replaying import Recorded, asked_in
from jevparity.wire import limits
from jevparity.wire.json_data import Json, JsonObject, items, member, members

REQUEST_ID_HEADER = "x-typesafe-request-id"
_FIELDS = ("model", "state", "questions", "assets")
_TEXT = (str, dict, list)
_TEXT_OR_NULL = (*_TEXT, type(None))


class Service:
    """Answers any valid request. With `recordings`, it answers those only.

    Args:
        key: The key to insist on. Without one, any key or none is let in, but not an empty one.
        dialect: Whose paths, wrappers and error shapes to use: a key of `GATEWAYS`.
        recordings: Pairs of a request and its response, matched on state and questions.
        jitter: A seed for the spread that identical calls show on the real service.
        models: The models to serve. By default, that gateway's and those of the recordings.
    """

    def __init__(
        self,
        key: str | None = None,
        dialect: str = "typesafe",
        recordings: Iterable[tuple[JsonObject, JsonObject]] | None = None,
        jitter: int | None = None,
        models: Collection[str] = (),
    ) -> None:
        if dialect not in GATEWAYS:
            raise KitError(unknown("dialect", dialect, GATEWAYS))
        self.key, self.gateway = key, GATEWAYS[dialect]
        self.recorded = None if recordings is None else Recorded(recordings)
        self._jitter = None if jitter is None else random.Random(jitter)
        self._models = [models] if isinstance(models, str) else list(models)
        if not models and self.gateway.models:
            recorded = sorted(self.recorded.models) if self.recorded else []
            self._models = list(dict.fromkeys([*self.gateway.models, *recorded]))

    def __call__(self, request: Request, *chosen: ChosenAnswers) -> Reply:
        """The reply, with these chosen answers in it. The later ones win."""
        path = request.route
        if request.method == "GET" and path == f"{self.gateway.base_path}/models":
            reply = self.key_refusal(request) or self._model_list()
        elif not self.gateway.evaluates_at(path):
            reply = self.gateway.not_found(path)
        else:
            reply = self.key_refusal(request) or self._evaluate(request, chosen)
        return with_request_id(reply)

    def key_refusal(self, request: Request) -> Reply | None:
        """The reply to a request without the right key."""
        scheme, _, token = request.headers.get("authorization", "").strip().partition(" ")
        is_bearer, token = scheme.lower() == "bearer", token.strip()
        if (is_bearer and not token) or (self.key is not None and not scheme):
            return self.gateway.error(403, "no API key")
        if self.key is not None and not (is_bearer and token == self.key):
            return self.gateway.error(401, "wrong API key")
        return None

    def _model_list(self) -> Reply:
        about = {"description": "A mock. Its answers are made up.", "release_date": "2027-01-01"}
        return json_reply({"models": [{"name": name, **about} for name in self._models]})

    def _evaluate(self, request: Request, chosen: Iterable[ChosenAnswers]) -> Reply:
        try:
            body = self._body(request)
            self._check(body, self.gateway.budget(request.headers))
            decision = self._decision(body, chosen)
        except _Refused as refused:
            return self.gateway.error(refused.status, refused.message, refused.detail)
        except (BadImage, Misfit) as fault:
            return self.gateway.error(400, str(fault))
        return Reply(200, msgspec.json.encode(self.gateway.wrapped(decision)))

    def _body(self, request: Request) -> JsonObject:
        """The System One request that was sent, out of any wrapper."""
        if request.method != "POST":
            raise _Refused(405, "use POST")
        if request.problem == TOO_LARGE or len(request.body) > limits.MAX_BODY_BYTES:
            raise _Refused(413, f"the body is over {limits.MAX_BODY_BYTES >> 20} MiB")
        too_deep = _Refused(400, f"the body nests deeper than {limits.MAX_DEPTH} levels")
        try:
            body = parsed_body(request.headers.get("content-type", ""), request.body)
        except (UnicodeDecodeError, msgspec.MsgspecError) as error:
            raise _invalid([], request.problem or str(error)) from None
        except RecursionError:
            raise too_deep from None
        if limits.nests_too_deeply(body):
            raise too_deep
        if wrapper := self.gateway.input_member:
            if not isinstance(member(body, wrapper), dict):
                raise _invalid([wrapper], "must be an object")
            body = {"model": member(body, "model"), **members(member(body, wrapper))}
        if fault := shape_fault(body):
            raise _invalid(*fault)
        return members(body)

    def _check(self, body: JsonObject, budget: limits.Budget) -> None:
        questions, model = members(body["questions"]), str(body["model"])
        if self._models and model not in self._models:
            served = ", ".join(self._models)
            raise _Refused(400, f"unknown model {model!r}; this mock serves {served}")
        for name in body:
            if name not in _FIELDS and not self.gateway.has_own_fields:
                raise _Refused(400, unknown("top-level field", name, _FIELDS))
        if message := question_refusal(questions):
            raise _Refused(400, message)
        if message := limits.cap_fault(questions, fewest_levels=1):
            raise _Refused(400, message, message)
        if message := limits.budget_fault(body["state"], questions, budget):
            raise _Refused(400, message, {"error_type": "max_tokens_exceeded", "message": message})

    def _decision(self, body: JsonObject, chosen: Iterable[ChosenAnswers]) -> JsonObject:
        questions = members(body["questions"])
        given: dict[str, Json] = {}
        for choices in chosen:
            given |= choices.given(body["state"], questions)
        if self.recorded is not None:
            if (reply := self.recorded.reply_to(body)) is not None:
                said = {**members(reply.get("answers")), **given}
                return {**reply, "answers": said} if given else reply
            if len(given) < len(questions):
                raise _Refused(404, "no recording has this state and these questions")
        made_up = answers.arbitrary(*asked_in(body), self._jitter)
        for key, answer in made_up.items():
            if "legend" in answer:  # It repeats the levels as they were sent, with images' names.
                levels = items(member(questions, key, "criteria"))
                answer["legend"] = {str(level): text for level, text in enumerate(levels)}
        spent = limits.tokens(body["state"]) + limits.tokens(questions)
        return answers.decision({**made_up, **given}, input_tokens=spent)


class _Refused(Exception):
    def __init__(self, status: int, message: str, detail: Json = None) -> None:
        self.status, self.message, self.detail = status, message, detail


def _invalid(place: list[str], message: str) -> _Refused:
    detail: Json = [{"loc": ["body", *place], "msg": message, "type": "value_error"}]
    return _Refused(422, f"{'.'.join(['body', *place])}: {message}", detail)


def with_request_id(reply: Reply) -> Reply:
    """The reply, with the id that the service gives each, unless it has one."""
    if REQUEST_ID_HEADER in map(str.lower, reply.headers):
        return reply
    return replace(reply, headers={**reply.headers, REQUEST_ID_HEADER: f"mock-{uuid.uuid4()}"})


def question_refusal(questions: JsonObject) -> str | None:
    """Why the service refuses questions that are of the right shape."""
    for key, question in questions.items():
        if not key:
            return "a question's key is empty"
        texts = [member(question, "instructions"), *members(member(question, "criteria")).values()]
        if member(question, "type") == "noul" and all(text is None for text in texts):
            return f"the noul {key!r} has neither instructions nor criteria"
    return None


def shape_fault(body: object) -> tuple[list[str], str] | None:
    """Where a request's body is not a System One request at all, and how."""
    if not isinstance(body, dict):
        return [], "must be an object"
    if not isinstance(body.get("model"), str):
        return ["model"], "must be a string"
    if not isinstance(body.get("state"), _TEXT):
        return ["state"], "must be a string, an object or an array"
    if not members(body.get("questions")):
        return ["questions"], "must be an object with at least one question"
    if body.get("assets") is not None and not members(body["assets"]):
        return ["assets"], "must be an object with at least one asset"
    for key, question in body["questions"].items():
        kind = member(question, "type")
        if kind not in ("noul", "choice", "score", "box"):
            return ["questions", key, "type"], "must be noul, choice, score or box"
        if not isinstance(question.get("instructions"), _TEXT_OR_NULL):
            return ["questions", key, "instructions"], "must be a string, an object or an array"
        if message := _criteria_fault(str(kind), question.get("criteria")):
            return ["questions", key, "criteria"], message
    return None


def _criteria_fault(kind: str, criteria: Json) -> str | None:
    if kind == "box" or (kind == "noul" and criteria in (None, {})):
        return None
    if not (items(criteria) if kind == "score" else members(criteria)):
        return f"are not those of a {kind}"
    if not all(isinstance(level, _TEXT) for level in items(criteria)):
        return "must describe every level"
    if not all(isinstance(text, _TEXT_OR_NULL) for text in members(criteria).values()):
        return "must each be a string, an object, an array or null"
    return None
