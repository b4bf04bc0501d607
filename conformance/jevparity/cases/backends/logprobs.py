"""Logprobs as tokenizers give them: answers in several tokens, among rivals that are no answer."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from jevparity.cases.backends.emulation import (
    Asked,
    Completion,
    Scene,
    ask,
    ask_after_control,
    saying,
    text_of,
)
from jevparity.cases.framework.case import AnyCase, Breach, Case, Findings
from jevparity.cases.framework.step import Inconclusive
from jevparity.mock.messages import Request
from jevparity.wire.values import is_number

Odds = dict[str, float]
"""The alternatives at one token. The first was sampled."""

_PIECE = re.compile(r' ?[{}\[\],:"]|[^{}\[\],:"]+')
_PARCELS = ("billing", "parcel-air", "parcel-sea")
# Wide enough for normalising at each token, or once at the end.
_CLOSE = 0.05


@dataclass(frozen=True, slots=True)
class _Sampling:
    """For each piece of the model's text, its tokens, and the shares that then follow.

    Shares are of a type's answers. Names joined by `|` share one between them.
    """

    pieces: dict[str, tuple[list[Odds], str, Odds]]
    options: tuple[str, ...] = Scene().options
    option: str = Scene().option
    space: str = ""
    with_bytes: bool = True
    noise: float = 0
    """At each other token, the odds of white space, and of rivals that are not listed."""


def _one_token(kind: str, odds: Odds, space: str = "") -> dict[str, tuple[list[Odds], str, Odds]]:
    spaced = {space + token: share for token, share in odds.items()}
    total = sum(odds.values())
    return {next(iter(spaced)): ([spaced], kind, {t: share / total for t, share in odds.items()})}


def _plain(space: str = "") -> dict[str, tuple[list[Odds], str, Odds]]:
    return (
        _one_token("noul", {"true": 0.7, "false": 0.3}, space)
        | _one_token("choice", {"shipping": 0.6, "billing": 0.3, "legal": 0.1})
        | _one_token("score", {"2": 0.5, "3": 0.29, "0": 0.2}, space)
    )


_IN_TWO = [{"parcel": 0.64, "bill": 0.16, "maybe": 0.2}, {"-air": 0.6, "-sea": 0.2, "-road": 0.2}]
_SAMPLINGS = {
    "": _Sampling(_plain()),
    "/leading-spaces": _Sampling(_plain(" "), space=" "),
    "/no-bytes": _Sampling(_plain(), with_bytes=False),
    "/rivals-everywhere": _Sampling(_plain(), noise=0.25),
    "/sampled-is-not-the-likeliest": _Sampling(
        _one_token("choice", {"shipping": 0.2, "billing": 0.1, "legal": 0.7})
    ),
    "/half-is-unlisted": _Sampling(
        _one_token("choice", {"shipping": 0.25, "billing": 0.15, "legal": 0.1})
    ),
    "/shared-first-token": _Sampling(
        {"parcel-air": (_IN_TWO, "choice", {"parcel-air": 0.6, "parcel-sea": 0.2, "billing": 0.2})},
        _PARCELS,
        "parcel-air",
    ),
    "/rival-starts-two-options": _Sampling(
        {
            "billing": (
                [{"billing": 0.6, "parcel": 0.4}],
                "choice",
                {"billing": 0.6, "parcel-air|parcel-sea": 0.4},
            )
        },
        _PARCELS,
        "billing",
    ),
}
_MALFORMED: dict[str, Any] = {
    "no-logprob": {"logprob": ...},
    "null-logprob": {"logprob": None},
    "huge-logprob": {"logprob": 1000},
    "zero-odds": {"logprob": -9999, "top_logprobs": []},
    "not-bytes": {"bytes": [999]},
    "bare-alternatives": {"top_logprobs": ["true"]},
}


def cases() -> Iterator[AnyCase]:
    for name, sampling in _SAMPLINGS.items():
        scene = Scene(sampling.options, sampling.option, edit=partial(_sampled, sampling))
        check = partial(_followed, sampling)
        yield Case(f"llm/logprobs{name}", ("llm.logprobs",), partial(ask, scene), check)
    for name, members in _MALFORMED.items():
        perform = partial(ask_after_control, Scene(edit=partial(_spoilt, members)))
        yield Case(f"llm/invalid/{name}", ("decode.rejects-invalid",), perform, _no_crash, ("llm",))


def _sampled(sampling: _Sampling, completion: Completion, request: Request) -> Completion:
    if request.member("logprobs") is not True:
        return completion
    separators = (f",{sampling.space}", f":{sampling.space}")
    text = json.dumps(json.loads(text_of(completion)), separators=separators)

    def entry(token: str, share: float) -> dict[str, Any]:
        listed = list(token.encode()) if sampling.with_bytes else None
        return {"token": token, "logprob": math.log(share), "bytes": listed}

    tokens = []
    for piece in _PIECE.findall(text):
        other = {piece: 1 - 2 * sampling.noise} | ({"\n": sampling.noise} if sampling.noise else {})
        for odds in sampling.pieces[piece][0] if piece in sampling.pieces else [other]:
            entries = [entry(*pair) for pair in odds.items()]
            likeliest = sorted(entries, key=lambda entry: -entry["logprob"])
            listed = likeliest[: request.member("top_logprobs") or 0]
            tokens.append(entries[0] | {"top_logprobs": listed})
    completion["choices"][0]["logprobs"] = {"content": tokens}
    return saying(completion, text)


def _spoilt(members: dict[str, Any], completion: Completion, request: Request) -> Completion:
    logprobs = _sampled(_SAMPLINGS[""], completion, request)["choices"][0]["logprobs"]
    if logprobs is not None:
        logprobs["content"] = [
            {name: value for name, value in (token | members).items() if value is not ...}
            for token in logprobs["content"]
        ]
    return completion


def _no_crash(asked: Asked) -> Findings:
    """A port may refuse them, or fall back on what the model says of itself."""
    if asked.step.error is not None and not asked.step.refused:
        yield Breach("a stray exception, not the SDK's own error")


def _followed(sampling: _Sampling, asked: Asked) -> Findings:
    if asked.call().member("logprobs") is not True:
        yield Breach("the call does not ask for logprobs")
        return
    if asked.step.value is None:
        yield Breach("a reply with logprobs gave no Decision")
        return
    # A schema may name the options by labels of its own, which the mock has no odds for.
    pieces = sorted(sampling.pieces.keys() & _PIECE.findall(text_of(asked.served())))
    if not pieces and not _plain(sampling.space).keys() & _PIECE.findall(text_of(asked.served())):
        raise Inconclusive("the mock found no token of the port's answers to give odds for")
    for _, kind, expected in map(sampling.pieces.__getitem__, pieces):
        answer = asked.answer(kind)
        shares = {"true": answer.get("noul")} if kind == "noul" else answer.get("probabilities")
        for names, share in expected.items():
            got: Any = [isinstance(shares, dict) and shares.get(name) for name in names.split("|")]
            if names != "false" and not (
                all(map(is_number, got)) and abs(sum(got) - share) <= _CLOSE
            ):
                yield Breach("the probabilities do not follow the logprobs", f"{names}: {got}")
