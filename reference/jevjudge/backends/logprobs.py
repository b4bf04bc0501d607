"""A distribution over an answer's spellings, from the alternatives at each of its tokens.

A chat model writes its answer a token at a time. For each token that it took, logprobs list the
likeliest rivals, but not what would have followed them. So we walk along the answer that was
written, with `reach`, the probability of having come this far, starting at 1. At each token:

1. Rivals that lead to no declared answer are dropped, and the rest are scaled to sum to 1.
2. Each rival's part of `reach` goes to the answers that it leads to, in equal shares.
3. The taken token's part is the new `reach`.

What is left at the end belongs to the written answer. Say the options are "billing", "parcel-air"
and "parcel-sea", and the model wrote `parcel`, `-air`:

    taken         rivals                   scaled      shares so far       reach
    parcel 0.64   bill 0.16, maybe 0.2     0.8, 0.2    billing 0.2         0.8
    -air 0.6      -sea 0.2, -road 0.2      0.75, 0.25  parcel-sea 0.2      0.6, for parcel-air
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from jevjudge.chat import Completion
from jevjudge.errors import InvalidReplyError

_DOUBT = 0.1  # The most that an unlisted answer may weigh, against the listed ones together.


@dataclass(frozen=True, slots=True)
class _Branch:
    """A token's probability, and the indexes of the spellings that it leads to."""

    weight: float
    leads_to: list[int]


@dataclass(frozen=True, slots=True)
class _Fork:
    """One token of the answer. `still_open` are the spellings that fit what came before it."""

    taken: _Branch
    rivals: list[_Branch]
    still_open: set[int]

    @property
    def total(self) -> float:
        return self.taken.weight + sum(rival.weight for rival in self.rivals if rival.leads_to)

    def hides_too_much(self) -> bool:
        """A grammar can force an answer that the model ranks low, with its true rivals unlisted."""
        shown = set(self.taken.leads_to or self.still_open)
        shown.update(spelling for rival in self.rivals for spelling in rival.leads_to)
        listed = [self.taken.weight, *(rival.weight for rival in self.rivals)]
        # An unlisted token weighs no more than any listed one, nor than all that is not listed.
        heaviest_unlisted = min(*listed, 1 - sum(listed))
        return not self.still_open <= shown and heaviest_unlisted > _DOUBT * self.total


def answer_distribution(
    completion: Completion, alias: str, spellings: list[str], chosen: int
) -> list[float] | None:
    """The probability of each spelling, or None if the tokens do not show it."""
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
    answer = range(found.end(), found.end() + len(spellings[chosen]))
    shares = [0.0] * len(spellings)
    reach = 1.0
    for fork in _forks(tokens, text, answer, spellings):
        if not fork.total > 0 or fork.hides_too_much():
            return None
        scale = reach / fork.total
        for rival in fork.rivals:
            for spelling in rival.leads_to:
                shares[spelling] += scale * rival.weight / len(rival.leads_to)
        reach = scale * fork.taken.weight
    shares[chosen] += reach
    return [min(share, 1.0) for share in shares]


def _forks(
    tokens: list[dict[str, Any]], text: bytes, answer: range, spellings: list[bytes]
) -> Iterator[_Fork]:
    """A fork for each token that overlaps the answer's place in the text."""
    at = 0
    for token in tokens:
        if at >= answer.stop:
            return
        after = at + len(_bytes(token))
        if after > answer.start:
            # The token may begin before the answer does, as `":"` or ` true` do.
            lead, written = text[at : answer.start].rstrip(), text[answer.start : at]
            yield _fork(token, lead, written, spellings)
        at = after


def _fork(token: dict[str, Any], lead: bytes, written: bytes, spellings: list[bytes]) -> _Fork:
    def branch(entry: dict[str, Any]) -> _Branch:
        leads_to = _continued(spellings, lead, written, _bytes(entry))
        return _Branch(math.exp(entry["logprob"]), leads_to)

    listed = token.get("top_logprobs") or []
    rivals = [branch(other) for other in listed if _bytes(other) != _bytes(token)]
    still_open = {at for at, spelling in enumerate(spellings) if spelling.startswith(written)}
    return _Fork(branch(token), rivals, still_open)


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
