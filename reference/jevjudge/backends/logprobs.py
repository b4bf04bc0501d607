"""A distribution over an answer's spellings, from the alternatives at each of its tokens."""

import math
import re
from typing import Any

from jevjudge.chat import Completion
from jevjudge.errors import InvalidReplyError

_DOUBT = 0.1  # The most that an unlisted answer may weigh, against the listed ones together.


def answer_distribution(
    completion: Completion, alias: str, spellings: list[str], chosen: int
) -> list[float] | None:
    """The probability of each spelling, or None if the tokens do not show the answer.

    Only the sampled path is known, so an alternative that starts several spellings is shared
    equally among them.
    """
    try:
        return _distribution(completion.logprobs, alias, [s.encode() for s in spellings], chosen)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise InvalidReplyError("its logprobs are malformed") from None


def _distribution(
    tokens: list[dict[str, Any]], alias: str, spellings: list[bytes], chosen: int
) -> list[float] | None:
    text = b"".join(map(_bytes, tokens))
    opening = rb'"%b"\s*:\s*\{\s*(?:"confidence"\s*:[^,]*,\s*)?"answer"\s*:\s*' % alias.encode()
    found = re.search(opening, text)
    if found is None or not text.startswith(spellings[chosen], found.end()):
        return None
    start, end = found.end(), found.end() + len(spellings[chosen])
    shares = [0.0] * len(spellings)
    reach, at = 1.0, 0
    for token in tokens:
        taken = _bytes(token)
        if at < end and at + len(taken) > start:
            # The token may begin before the answer does, as `":"` or ` true` do.
            lead, written = text[at:start].rstrip(), text[start:at]
            weight = math.exp(token["logprob"])
            rivals = [
                (math.exp(other["logprob"]), _continued(spellings, lead, written, _bytes(other)))
                for other in token.get("top_logprobs") or []
                if _bytes(other) != taken
            ]
            total = weight + sum(share for share, matches in rivals if matches)
            if not total > 0:
                return None
            # A grammar can force an answer that the model ranks low, with its rivals unlisted.
            shown = {*(_continued(spellings, lead, written, taken) or range(len(spellings)))}
            shown.update(match for _, matches in rivals for match in matches)
            listed = [weight, *(share for share, _ in rivals)]
            unlisted = any(s.startswith(written) for n, s in enumerate(spellings) if n not in shown)
            if unlisted and min(*listed, 1 - sum(listed)) > _DOUBT * total:
                return None
            for share, matches in rivals:
                for match in matches:
                    shares[match] += reach * share / total / len(matches)
            reach *= weight / total
        at += len(taken)
    shares[chosen] += reach
    return [min(share, 1.0) for share in shares]


def _continued(spellings: list[bytes], lead: bytes, written: bytes, token: bytes) -> list[int]:
    if not token.startswith(lead):
        return []
    begun = (written + token.removeprefix(lead)).lstrip()
    matches = [at for at, s in enumerate(spellings) if s.startswith(begun) or begun.startswith(s)]
    # A token that every spelling could follow says nothing about the answer.
    return matches if len(matches) < len(spellings) else []


def _bytes(token: dict[str, Any]) -> bytes:
    # `bytes` is exact where a token ends inside a character.
    listed = token.get("bytes")
    return bytes(list(listed)) if listed else str.encode(token["token"])
