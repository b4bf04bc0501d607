"""The key and header values must stay out of all that a port says, and off other origins."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from jevparity.cases.framework import fresh
from jevparity.cases.framework.case import AnyCase, Breach, Case, Findings
from jevparity.cases.framework.checks import choice, failure
from jevparity.cases.framework.lab import Lab, plain_answers
from jevparity.cases.framework.step import Inconclusive, Step
from jevparity.mock import answers
from jevparity.mock.core import Mock
from jevparity.mock.messages import Reply, Request, json_reply

_QUESTIONS = {"c": choice("ba")}
_HEADERS = {"X-Gateway": f"Token ${{{fresh.HEADER_ENV}}}"}
# Enough of a secret to count as a leak, and more than the last four that logs often show.
_TELLING = 12
# A logged reply holds the time, which would make each report differ from the last.
_DATE = re.compile(r"\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT")
# Fixed, since a fresh key so short could not be given a placeholder in reports.
_SHORT_ENV, _SHORT_KEY = "JEVPARITY_SHORT_KEY", "k9Qz27xW"


def _in_answer(member: str) -> Callable[[str], Reply]:
    answer = {"type": "choice", "choice": "a", "probabilities": {"a": 1, "b": 0}, "confidence": 1}
    usage = {"input_tokens": 1, "output_tokens": 0}
    return lambda echo: json_reply(
        {"model": "jev", "usage": usage, "answers": {"c": answer | {member: echo}}}
    )


def _thrice(echo: str) -> Reply:
    """At the start, in the middle and at the very end."""
    return Reply(400, f"{echo} is unknown, so {echo} is refused. Got {echo}".encode())


def _as_the_model(echo: str) -> Reply:
    return json_reply(answers.decision(plain_answers(_QUESTIONS), echo))


_ECHOES: dict[str, Callable[[str], Reply]] = {
    **{f"in-{status}": partial(failure, status, "0") for status in (400, 401, 403, 429, 500)},
    "in-plain-text": lambda echo: Reply(404, f"no route for {echo}".encode()),
    # Wherever a port cuts a long body short, it cuts through some copy.
    "over-and-over": lambda echo: Reply(400, "".join("." * n + echo for n in range(60)).encode()),
    "as-the-whole-body": lambda echo: Reply(400, echo.removeprefix("Bearer ").encode()),
    "in-a-header": lambda echo: Reply(400, b"{}", {"X-Received": echo}),
    "in-a-200-that-is-not-json": lambda echo: Reply(200, f"<p>{echo}</p>".encode()),
    "as-an-answer-type": _in_answer("type"),
    "as-a-confidence": _in_answer("confidence"),
    "as-a-choice": _in_answer("choice"),
    "as-the-model": _as_the_model,
}


@dataclass(frozen=True, slots=True)
class _Watched:
    step: Step
    secret: str
    elsewhere: Mock | None = None


def cases() -> Iterator[AnyCase]:
    disclosed = ("secret.not-disclosed",)
    for kind, needs in (("key", ()), ("header", ("options.headers",))):
        yield Case(f"secret/{kind}/success", disclosed, partial(_echoed, kind, None), _kept, needs)
        for name, echo in _ECHOES.items():
            perform = partial(_echoed, kind, echo)
            yield Case(f"secret/{kind}/echoed-{name}", disclosed, perform, _kept, needs)
        for name in fresh.MALFORMED_KEYS:
            perform = partial(_malformed, kind, name)
            yield Case(f"secret/{kind}/malformed-{name}", disclosed, perform, _kept, needs)
        # A port that trims what it sends must mask that too, and not only what it read.
        trimmed = partial(_malformed, kind, "trailing-newline", echoed=True)
        yield Case(f"secret/{kind}/trimmed-and-echoed", disclosed, trimmed, _kept, needs)
        for status in (301, 302, 303, 307, 308):
            perform = partial(_redirected, kind, status)
            yield Case(
                f"secret/{kind}/redirect-{status}", ("secret.redirect",), perform, _home, needs
            )
    for name, echo in {"in-an-error": _thrice, "as-the-model": _as_the_model}.items():
        short, changes = partial(_short, echo), ("changeable-environment", "options.key-env")
        yield Case(f"secret/short-key/echoed-{name}", disclosed, short, _kept, changes)


def _options(kind: str, lab: Lab) -> tuple[str, dict[str, Any]]:
    options: dict[str, Any] = {"retries": 1, "verbose": True}
    if "options.metrics" in lab.hello.features():
        options["on_metric"] = True
    if kind == "key":
        return lab.canary(fresh.KEY_ENV), options
    return lab.canary(fresh.HEADER_ENV), options | {"headers": _HEADERS}


def _holds(mock: Mock, secret: str) -> bool:
    return any(secret in f"{request.headers} {request.path}" for request in mock.captured)


async def _watched(lab: Lab, kind: str, reply: Reply | None) -> _Watched:
    secret, options = _options(kind, lab)
    step = await lab.evaluate(_QUESTIONS, reply=reply, **options)
    if not _holds(step.mock, secret):
        raise Inconclusive("the secret never reached the mock, so the port may not have read it")
    return _Watched(step, secret)


async def _echoed(kind: str, echo: Callable[[str], Reply] | None, lab: Lab) -> _Watched:
    await lab.control()
    secret, _ = _options(kind, lab)
    return await _watched(lab, kind, echo(f"Bearer {secret}") if echo else None)


async def _malformed(kind: str, name: str, lab: Lab, echoed: bool = False) -> _Watched:
    await lab.control()
    _, options = _options(kind, lab)
    variable = fresh.malformed_key_env(name)
    options |= {"api_key_env": variable}
    if kind == "header":
        options |= {
            "api_key_env": fresh.OTHER_KEY_ENV,
            "headers": {"X-Gateway": f"${{{variable}}}"},
        }
    secret = lab.canary(fresh.KEY_ENV)

    def echo(request: Request) -> Reply:
        return failure(400, message=secret if secret in str(request.headers) else "no secret")

    return _Watched(
        await lab.evaluate(_QUESTIONS, reply=echo if echoed else None, **options), secret
    )


async def _short(echo: Callable[[str], Reply], lab: Lab) -> _Watched:
    """A key of a self-hosted server, as short as a password may be."""
    await lab.control()
    _, options = _options("key", lab)
    options |= {"api_key_env": _SHORT_ENV, "rounds": [{_SHORT_ENV: _SHORT_KEY}]}
    step = await lab.evaluate(_QUESTIONS, reply=echo(_SHORT_KEY), **options)
    if not _holds(step.mock, _SHORT_KEY):
        raise Inconclusive("the secret never reached the mock, so the port may not have read it")
    return _Watched(step, _SHORT_KEY)


async def _redirected(kind: str, status: int, lab: Lab) -> _Watched:
    await lab.control()
    other = lab.stage(Mock(lambda _: failure(400)), elsewhere=True)
    redirect = Reply(status, b"", {"Location": f"{other.url}/v1/systemone"})
    watched = await _watched(lab, kind, redirect)
    return _Watched(watched.step, watched.secret, other.mock)


def _kept(watched: _Watched) -> Findings:
    step, secret = watched.step, watched.secret.removeprefix("canary")
    places = {
        "an error": json.dumps(step.error),
        "a metric": json.dumps(step.events),
        "the log": step.stderr,
    }
    parts = [secret[at : at + _TELLING] for at in range(max(1, len(secret) - _TELLING + 1))]
    for place, text in places.items():
        if lines := [line for line in text.splitlines() if any(part in line for part in parts)]:
            yield Breach(
                f"a secret is in {place}",
                _DATE.sub("<date>", lines[0]) if place == "the log" else "",
            )


def _home(watched: _Watched) -> Findings:
    if watched.elsewhere is not None and _holds(watched.elsewhere, watched.secret):
        yield Breach("a secret followed a redirect to another origin")
