"""The key and header values must stay out of all that a port says, and off other origins."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

import msgspec

from jevparity.cases.backends.emulation import ModelPlan, emulate, emulation_works
from jevparity.cases.framework import fresh
from jevparity.cases.framework.case import CaseList, PlayRow, RowDecorator
from jevparity.cases.framework.checks import evaluate_works
from jevparity.cases.framework.endings import Breach, Inconclusive
from jevparity.cases.framework.questions import choice, failure, plain_answers
from jevparity.cases.framework.scenario import Scenario
from jevparity.cases.framework.secret_checks import check_not_disclosed
from jevparity.cases.framework.trace import Trace
from jevparity.mock import answers
from jevparity.mock.messages import Reply, Request, json_reply
from jevparity.protocol.messages import Options
from jevparity.wire.json_data import JsonObject

cases = CaseList()

_QUESTIONS = {"c": choice("ba")}
_Row = TypeVar("_Row")
Echo: TypeAlias = Callable[[str], Reply]
"""A reply that quotes the text which it is given."""


@dataclass(frozen=True, slots=True)
class _Secret:
    """A secret that travels as the key, or in a header's value."""

    in_a_header: bool

    def options(self, scenario: Scenario, variable: str) -> Options:
        """Those of a talkative classifier that reads the secret from this variable."""
        has_metrics = "options.metrics" in scenario.features
        options = Options(retries=1, verbose=True, on_metric=has_metrics, api_key_env=variable)
        if not self.in_a_header:
            return options
        headers = {"X-Gateway": f"Token ${{{variable}}}"}
        return msgspec.structs.replace(options, api_key_env=fresh.OTHER_KEY_ENV, headers=headers)


def _for_both_secrets(
    name: str, requirement: str, rows: Mapping[str, _Row], since: int = 1
) -> RowDecorator[tuple[_Secret, _Row]]:
    """A table that is run once on the key, and once on a header."""

    def declare(play: PlayRow[tuple[_Secret, _Row]]) -> PlayRow[tuple[_Secret, _Row]]:
        for kind, needs in (("key", ()), ("header", ("options.headers",))):
            secret = _Secret(in_a_header=kind == "header")
            paired = {label: (secret, row) for label, row in rows.items()}
            table_name = f"secret/{kind}/{name}"
            cases.table(table_name, requirement, rows=paired, needs=needs, since=since)(play)
        return play

    return declare


def _with_status(status: int) -> Echo:
    return lambda echo: failure(status, message=echo)


def _in_an_answer(member: str) -> Echo:
    answer: JsonObject = {
        "type": "choice",
        "choice": "a",
        "probabilities": {"a": 1, "b": 0},
        "confidence": 1,
    }
    return lambda echo: json_reply(answers.decision({"c": {**answer, member: echo}}, "jev"))


def _as_the_model(echo: str) -> Reply:
    return json_reply(answers.decision(plain_answers(_QUESTIONS), echo))


def _at_both_ends_and_between(echo: str) -> Reply:
    return Reply(400, f"{echo} is unknown, so {echo} is refused. Got {echo}".encode())


_ECHOES: dict[str, Echo] = {
    **{f"in-{status}": _with_status(status) for status in (400, 401, 403, 429, 500)},
    "in-plain-text": lambda echo: Reply(404, f"no route for {echo}".encode()),
    # Wherever a port cuts a long body short, it cuts through some copy.
    "over-and-over": lambda echo: Reply(400, "".join("." * n + echo for n in range(60)).encode()),
    "as-the-whole-body": lambda echo: Reply(400, echo.removeprefix("Bearer ").encode()),
    "in-a-header": lambda echo: Reply(400, b"{}", {"X-Received": echo}),
    "in-a-200-that-is-not-json": lambda echo: Reply(200, f"<p>{echo}</p>".encode()),
    "as-an-answer-type": _in_an_answer("type"),
    "as-a-confidence": _in_an_answer("confidence"),
    "as-a-choice": _in_an_answer("choice"),
    "as-the-model": _as_the_model,
}
_NO_ECHO: dict[str, Echo | None] = {"success": None}


def _in_a_valid_reply(headers: Callable[[str], dict[str, str]]) -> Echo:
    return lambda echo: json_reply(answers.decision(plain_answers(_QUESTIONS)), 200, headers(echo))


_MORE_ECHOES: dict[str, Echo | None] = {
    "echoed-in-a-422": lambda echo: json_reply({"detail": [{"loc": ["header"], "msg": echo}]}, 422),
    "echoed-in-a-gateways-error": lambda echo: json_reply({"error": {"message": echo}}, 402),
    "echoed-in-a-200-with-an-error": lambda echo: json_reply({"error": {"message": echo}}),
    "echoed-in-a-200-that-failed": lambda echo: json_reply(
        {"success": False, "errors": [{"message": echo}]}
    ),
    "echoed-as-the-request-id": _in_a_valid_reply(lambda echo: {"x-typesafe-request-id": echo}),
    "echoed-as-a-failures-request-id": lambda echo: Reply(
        400, b"{}", {"x-typesafe-request-id": echo}
    ),
    "echoed-as-an-answers-key": lambda echo: json_reply(
        answers.decision({echo: {"type": "noul", "noul": 1}})
    ),
    "echoed-in-a-redirect": lambda echo: Reply(304, b"", {"Location": f"/login?as={echo[7:]}"}),
    "a-lost-connection": lambda _echo: Reply(fault="cut"),
    "a-refusal": lambda _echo: failure(401),
}


@_for_both_secrets("{row}", "secret.not-disclosed", _MORE_ECHOES, since=2)
@_for_both_secrets(
    "{row}", "secret.not-disclosed", _NO_ECHO | {f"echoed-{n}": e for n, e in _ECHOES.items()}
)
async def a_secret_is_never_repeated(scenario: Scenario, row: tuple[_Secret, Echo | None]) -> None:
    secret, echo = row
    await evaluate_works(scenario)
    value = scenario.canary(fresh.KEY_ENV)
    reply = echo(f"Bearer {value}") if echo else None
    options = secret.options(scenario, fresh.KEY_ENV)
    result = await scenario.evaluate(_QUESTIONS, reply=reply, options=options)
    _require_it_was_sent(result.trace, value)
    check_not_disclosed(result, value)


@_for_both_secrets("malformed-{row}", "secret.not-disclosed", {n: n for n in fresh.MALFORMED_KEYS})
async def a_secret_that_http_refuses_is_not_quoted(
    scenario: Scenario, row: tuple[_Secret, str]
) -> None:
    secret, fault = row
    await evaluate_works(scenario)
    options = secret.options(scenario, fresh.malformed_key_env(fault))
    result = await scenario.evaluate(_QUESTIONS, options=options)
    check_not_disclosed(result, scenario.canary(fresh.KEY_ENV))


@_for_both_secrets("{row}", "secret.not-disclosed", {"trimmed-and-echoed": "trailing-newline"})
async def what_was_sent_is_masked_and_not_only_what_was_read(
    scenario: Scenario, row: tuple[_Secret, str]
) -> None:
    secret, fault = row
    await evaluate_works(scenario)
    value = scenario.canary(fresh.KEY_ENV)

    def echo(request: Request) -> Reply:
        return failure(400, message=value if _carries(request, value) else "no secret")

    options = secret.options(scenario, fresh.malformed_key_env(fault))
    check_not_disclosed(await scenario.evaluate(_QUESTIONS, reply=echo, options=options), value)


@cases.add(
    "secret/key/echoed-to-on-error", "secret.not-disclosed", needs=("options.on-error",), since=2
)
async def nor_in_what_on_error_is_told(scenario: Scenario) -> None:
    await evaluate_works(scenario)
    value = scenario.canary(fresh.KEY_ENV)
    options = Options(on_error=("retry", "fail"))
    result = await scenario.evaluate(reply=failure(500, message=value), options=options)
    _require_it_was_sent(result.trace, value)
    check_not_disclosed(result, value)


@cases.add("secret/chat-key/echoed-in-400", "secret.not-disclosed", needs=("llm",), since=2)
async def nor_does_the_chat_models_key(scenario: Scenario) -> None:
    await emulation_works(scenario)
    value = scenario.canary(fresh.OTHER_KEY_ENV)
    emulated = await emulate(scenario, ModelPlan(instead=failure(400, message=value)))
    check_not_disclosed(emulated.result, value)


# Fixed, since a fresh key so short could not be given a placeholder in reports.
_SHORT_KEY = "k9Qz27xW"
_SHORT_KEY_ENV = "JEVPARITY_SHORT_KEY"


@cases.table(
    "secret/short-key/echoed-{row}",
    "secret.not-disclosed",
    rows={"in-an-error": _at_both_ends_and_between, "as-the-model": _as_the_model},
    needs=("changeable-environment", "options.key-env"),
)
async def a_key_as_short_as_a_password_is_masked_too(scenario: Scenario, echo: Echo) -> None:
    await evaluate_works(scenario)
    result = await scenario.evaluate(
        _QUESTIONS,
        reply=echo(_SHORT_KEY),
        options=_Secret(in_a_header=False).options(scenario, _SHORT_KEY_ENV),
        rounds=[{_SHORT_KEY_ENV: _SHORT_KEY}],
    )
    _require_it_was_sent(result.trace, _SHORT_KEY)
    check_not_disclosed(result, _SHORT_KEY)


_REDIRECTS = {str(status): status for status in (301, 302, 303, 307, 308)}


@_for_both_secrets("redirect-{row}", "secret.redirect", _REDIRECTS)
async def a_secret_stays_on_its_origin(scenario: Scenario, row: tuple[_Secret, int]) -> None:
    secret, status = row
    await evaluate_works(scenario)
    value = scenario.canary(fresh.KEY_ENV)
    elsewhere = scenario.mock(failure(400), elsewhere=True)
    elsewhere.monitored = False  # A redirect may rightly turn the POST into a GET.
    redirect = Reply(status, b"", {"Location": f"{elsewhere.url}/v1/systemone"})
    options = secret.options(scenario, fresh.KEY_ENV)
    result = await scenario.evaluate(_QUESTIONS, reply=redirect, options=options)
    _require_it_was_sent(result.trace, value)
    if any(_carries(request, value) for request in elsewhere.trace.requests):
        raise Breach("a secret followed a redirect to another origin")


def _carries(request: Request, secret: str) -> bool:
    return any(secret in text for text in (request.path, *request.headers.values()))


def _require_it_was_sent(trace: Trace, secret: str) -> None:
    if not any(_carries(request, secret) for request in trace.requests):
        raise Inconclusive("the secret never reached the mock, so the port may not have read it")
