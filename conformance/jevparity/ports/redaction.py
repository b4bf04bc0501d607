"""Keeps the user's environment and this machine's paths out of what is shown.

What it changes depends on the environment, so nothing that is judged may pass through it.
"""

import json
import os
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import quote, unquote

from jevparity.files import DRIVERS
from jevparity.ports.environment import SECRET_NAME, cache_folder

# Shorter values, such as "1" and "true", occur in any text by chance.
_SHORTEST_VALUE, _SHORTEST_SECRET = 8, 4
_PASSWORD_NAME = re.compile(r"(^|_)PASS(PHRASE)?($|_)|_(PWD|PW|PAT)$", re.I)
_WORDS_OR_VERSION = re.compile(r"[A-Za-z_ -]+|[A-Za-z -]*\d+\.\d+(\.\d+)?([A-Za-z+_-][\w.+-]*)?")
_PASSWORD_IS = r"""(?:pass(?:word|wd)?|pwd|secret|token|key|sig)(?:\s*=|["']\s*:)\s*"""
_PASSWORDS_INSIDE = [
    # scheme://user:PASSWORD@host, up to the first @ and up to the last, since it may hold one.
    re.compile(r"://[^\s:/]*:([^\s@]+)@"),
    re.compile(r"://[^\s:/]*:(\S+)@"),
    # scheme://TOKEN@host. Something shorter is more likely a user's name.
    re.compile(r"://([^\s:/@]{12,}):?@"),
    # user:PASSWORD@tcp(host), and Oracle's user/PASSWORD@host.
    re.compile(r"^[\w.-]+:(?!//)(\S+)@"),
    re.compile(r"^jdbc:oracle:\w+:\w+/(\S+)@"),
    # password=PASSWORD in a query, a connection string, options or JSON; quoted or bare.
    *(
        re.compile(_PASSWORD_IS + value, re.I)
        for value in (r'"([^"]+)"', r"'([^']+)'", r"\{([^}]+)\}", r"([^\s;&,]+)", r"([^;]+)")
    ),
]


class Redactor:
    """Replaces values of the environment, passwords inside them, and paths, with their names.

    `keep_words` spares a value that is no secret, and only words or a version. A handshake
    needs that: it must read the same in every job of a CI run, whatever each job is called.
    """

    def __init__(self, places: Mapping[str, Path], *, keep_words: bool = False) -> None:
        self._names: dict[str, str] = {}
        for name, value in sorted(os.environ.items()):
            for password in _passwords_in(value):
                self._hide(password, f"<password in ${name}>")
            if SECRET_NAME.search(name) or _PASSWORD_NAME.search(name):
                hidden = len(value) >= _SHORTEST_SECRET
            else:
                spared = keep_words and _WORDS_OR_VERSION.fullmatch(value)
                hidden = len(value) >= _SHORTEST_VALUE and not spared
            if hidden:
                self._hide(value, f"${name}")
        machine = {
            "home": Path(os.path.expanduser("~")),
            "python": Path(sys.base_prefix),
            "environment": Path(sys.prefix),
            "kit": DRIVERS.parent,
            "cache": cache_folder(),
        }
        for name, path in (machine | dict(places)).items():
            if len(path.parts) > 1:
                self._names[str(path)] = f"<{name}>"
        longest_first = sorted(self._names, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(_pattern_for, longest_first)))

    def __call__(self, text: str) -> str:
        """Also makes a lone surrogate visible, since no UTF-8 file can hold one."""
        text = self._pattern.sub(lambda found: self._names[found[0]], text)
        return text.encode(errors="backslashreplace").decode()

    def _hide(self, value: str, name: str) -> None:
        escaped = json.dumps(value), json.dumps(value, ensure_ascii=False), repr(value)
        for form in (value, *(quoted[1:-1] for quoted in escaped)):
            self._names[form] = name


def _passwords_in(value: str) -> Iterator[str]:
    """Each as it is written, as it reads once decoded, and as a library would encode it again."""
    for pattern in _PASSWORDS_INSIDE:
        for written in pattern.findall(value):
            decoded = unquote(written)
            yield from (written, decoded, quote(decoded, safe="", errors="surrogateescape"))


def _pattern_for(value: str) -> str:
    """A very short password is hidden only where it is not part of a longer word."""
    literal = re.escape(value)
    return literal if len(value) >= _SHORTEST_SECRET else rf"(?<!\w){literal}(?!\w)"
