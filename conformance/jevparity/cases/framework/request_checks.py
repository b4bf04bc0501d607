"""What a request to the classifier must be. Cases and monitors share these checks."""

from jevparity.cases.framework.endings import Breach, Inconclusive
from jevparity.cases.framework.questions import Questions
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.trace import SdkResult
from jevparity.mock.messages import Request
from jevparity.protocol.replies import Decision
from jevparity.wire.canonical import NotJson, cut_spans, expected_bytes, joined
from jevparity.wire.diagnosis import causes, difference_for
from jevparity.wire.json_data import Json, leaves, members, number
from jevparity.wire.values import MISSING, difference

_CHARSETS = ("", "charset=utf-8", 'charset="utf-8"')


def readable_request(scenario: Scenario, result: SdkResult[Decision]) -> Request:
    """The first request, in a case where sending one is what is being judged."""
    if result.trace.requests and result.ok is not None and not scenario.echoes(result):
        raise Inconclusive("the Decision did not come from the mock's reply")
    return first_json_request(result)


def first_json_request(result: SdkResult[Decision]) -> Request:
    if not (requests := result.trace.requests):
        raise Breach("the port sent nothing")
    if not isinstance(requests[0].json(), dict):
        raise Breach("the request is not a JSON object")
    return requests[0]


def check_one_faithful_request(
    scenario: Scenario, result: SdkResult[Decision], model: str, questions: Questions
) -> None:
    check_shape(result, readable_request(scenario, result), model, questions)


def check_shape(
    result: SdkResult[Decision], request: Request, model: str, questions: Questions
) -> None:
    """The request is the evaluate's only one, and is a POST of this model and these questions."""
    check_envelope(request)
    if len(result.trace.requests) > 1 and result.ok is not None:
        raise Breach("more than one request for one evaluate")
    check_model_and_questions(request, model, questions)


def check_envelope(request: Request) -> None:
    """Its method, path and media type."""
    below_the_mount = request.path.split("/", 2)[-1]
    is_rooted = not request.path.startswith("//")
    if request.method != "POST" or below_the_mount != "v1/systemone" or not is_rooted:
        raise Breach("not a POST to {baseUrl}/systemone")
    content_type = request.headers.get("content-type", "").lower()
    media_type, _, parameters = content_type.partition(";")
    if media_type.strip() != "application/json" or parameters.strip() not in _CHARSETS:
        raise Breach("the Content-Type is not JSON in UTF-8", f"it is {content_type}")


def check_bearer(request: Request, key: str) -> None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or token != key:
        raise Breach("no Authorization: Bearer <key>", f"it was {scheme} {token}".strip())


def check_model_and_questions(request: Request, model: str, questions: Questions) -> None:
    expected: dict[str, Json] = {"model": model, "questions": questions}
    seen = {"model": request.member("model"), "questions": request.member("questions")}
    if difference(expected, seen) is None:
        return
    expected["questions"] = _without_nulls(questions)
    seen["questions"] = _without_nulls(seen["questions"])
    if place := difference(expected, seen):
        # Suite 1 took true for 1, as Python does.
        since = 2 if expected == seen else 1
        raise Breach("the model or the questions are not those given", place, since=since)


def _without_nulls(questions: Json) -> Json:
    """To the service, null instructions or criteria are absent ones."""
    if not isinstance(questions, dict):
        return questions
    return {
        key: {name: part for name, part in asked.items() if part is not None}
        if isinstance(asked, dict)
        else asked
        for key, asked in questions.items()
    }


def check_state(request: Request, state: Json) -> None:
    seen = members(request.json()).get("state", MISSING)
    if place := difference(state, seen, keep_integers=True):
        if difference(state, seen):
            raise Breach("the state was changed", place)
        raise Breach("an integer was written as a fraction", place)


def canonical_breaches(request: Request, wrapper: str | None = None) -> list[Breach]:
    """How the model and questions, whatever they are, depart from their own canonical form.

    `wrapper` is the key under which a bodyTransform has moved the questions.
    """
    body = members(request.json())
    questions = members(body.get(wrapper) if wrapper else body).get("questions")
    if not isinstance(body.get("model"), str) or not isinstance(questions, dict):
        return []
    try:
        spans = request.spans()
        seen = joined({**spans, **cut_spans(spans[wrapper])} if wrapper else spans)
        expected = expected_bytes(str(body["model"]), questions)
    except (NotJson, UnicodeEncodeError):
        return []
    # A number has no canonical spelling.
    if seen == expected or any(number(leaf) is not None for leaf in leaves(questions)):
        return []
    return breach_for_each_cause(expected, seen)


def breach_for_each_cause(expected: bytes, seen: bytes) -> list[Breach]:
    return [
        Breach(cause, "", broken, difference_for(broken, expected, seen))
        for broken, cause in causes(expected, seen).items()
    ]
