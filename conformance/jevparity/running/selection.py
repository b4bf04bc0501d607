"""Which cases to run: `-k` expressions and shards."""

import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass

from jevparity.errors import KitError

Matcher = Callable[[str], bool]
_WORD = re.compile(r"[()]|[^\s()]+")
_MOST_WORDS = 200


@dataclass(frozen=True, slots=True)
class Selection:
    """`describe` is recorded, so that a partial run cannot pass for a whole one."""

    describe: str | None = None
    keeps: Callable[[str, list[str]], list[str]] = lambda _port, names: names


def selection(expression: str | None, shard: str | None) -> Selection:
    if expression is None and shard is None:
        return Selection()
    # Only the name of a user's fixture can be a whole name and yet no valid expression.
    if expression is not None and not expression.startswith("own/"):
        matcher(expression)
    in_shard = _shard(shard) if shard else lambda _name: True

    def keeps(_port: str, names: list[str]) -> list[str]:
        if expression in names:
            names = [str(expression)]
        elif expression is not None:
            names = list(filter(matcher(expression), names))
        return list(filter(in_shard, names))

    parts = [
        f"-k {expression}" if expression is not None else "",
        f"shard {shard}" if shard else "",
    ]
    return Selection(", ".join(filter(None, parts)), keeps)


def _shard(text: str) -> Matcher:
    found = re.fullmatch(r"(\d{1,4})/(\d{1,4})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise KitError(f"--shard {text}: write it as 1/4, 2/4 and so on")
    return lambda name: zlib.crc32(name.encode()) % int(found[2]) == int(found[1]) - 1


def matcher(expression: str) -> Matcher:
    """Parts of names, in any case, joined by `and`, `or`, `not` and brackets, as in pytest."""
    words = _WORD.findall(expression)[::-1]
    malformed = KitError(f"-k {expression!r}: join parts of names with and, or, not and brackets")

    def joined(operator: str, operand: Callable[[], Matcher]) -> Matcher:
        terms = [operand()]
        while words[-1:] == [operator]:
            words.pop()
            terms.append(operand())
        combine = any if operator == "or" else all
        return lambda name: combine(term(name) for term in terms)

    def either() -> Matcher:
        return joined("or", lambda: joined("and", single))

    def single() -> Matcher:
        word = words.pop() if words else ")"
        if word == "not":
            negated = single()
            return lambda name: not negated(name)
        if word == "(":
            inner = either()
            if not words or words.pop() != ")":
                raise malformed
            return inner
        if word in (")", "and", "or"):
            raise malformed
        return lambda name: word.lower() in name.lower()

    if len(words) > _MOST_WORDS:
        raise KitError(f"-k takes {_MOST_WORDS} words at most")
    matches = either()
    if words:
        raise malformed
    return matches
