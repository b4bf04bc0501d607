"""Values that are new in each run, so that canned replies fail. They never change an outcome."""

import hashlib
import re
from functools import cache

KEY_ENV = "TYPESAFE_API_KEY"
OTHER_KEY_ENV = "JEVPARITY_OTHER_KEY"
HEADER_ENV = "JEVPARITY_HEADER"
UNSET_ENV = "JEVPARITY_UNSET"
MALFORMED_KEYS = {
    "newline": "{}\nx",
    "trailing-newline": "{}\n",
    "space": "{} x",
    "non-ascii": "{}\u2603",
}

_MOCK_URL = re.compile(r"(?:http://127\.0\.0\.1:\d+/)(?:fresh[0-9a-f]{12}-\d+)?|127\.0\.0\.1:\d+")
_PLACEHOLDERS = [
    (_MOCK_URL, "<mock>"),
    (re.compile(r"fresh[0-9a-f]{12}"), "<fresh>"),
    (re.compile(r"canary[0-9a-f]{4,}"), "<secret>"),
]


def nonce(seed: int, name: str) -> str:
    return "fresh" + _hex(seed, name)[:12]


@cache
def token_count(seed: int) -> int:
    """The input tokens that the mock reports: a number that no port would make up."""
    return 1_000_000 + int(_hex(seed, "tokens"), 16) % 9_000_000


@cache
def canary(seed: int, name: str) -> str:
    return "canary" + _hex(seed, name)


def malformed_key_env(kind: str) -> str:
    return "JEVPARITY_KEY_" + kind.upper().replace("-", "_")


def canary_environment(seed: int) -> dict[str, str]:
    """Set when an adapter starts, since some runtimes cannot change their environment."""
    canaries = {name: canary(seed, name) for name in (KEY_ENV, OTHER_KEY_ENV, HEADER_ENV)}
    return canaries | {
        malformed_key_env(kind): form.format(canaries[KEY_ENV])
        for kind, form in MALFORMED_KEYS.items()
    }


def with_placeholders(text: str) -> str:
    """The text as it would be in any run."""
    for pattern, placeholder in _PLACEHOLDERS:
        text = pattern.sub(placeholder, text)
    return text


def _hex(seed: int, name: str) -> str:
    return hashlib.blake2b(f"{seed}/{name}".encode(), digest_size=13).hexdigest()
