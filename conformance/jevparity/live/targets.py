"""The servers that the user named, checked before anything is sent."""

import os
from dataclasses import dataclass, field

import httpx

from jevparity.errors import KitError
from jevparity.live.records import Style

_OPTIONS = {"systemone": ("--systemone", "--key-env"), "llm": ("--llm", "--llm-key-env")}


@dataclass(frozen=True, slots=True)
class Target:
    """With no `key_env`, no key is sent."""

    style: Style
    url: str
    model: str
    key_env: str | None = None
    params: dict[str, object] = field(default_factory=dict)
    logprobs: bool = True

    @property
    def origin(self) -> str:
        """What reports show of the URL, since a gateway's path can name an account."""
        url = httpx.URL(self.url)
        return f"{url.scheme}://{url.netloc.decode()}"

    @property
    def key_option(self) -> str:
        return _OPTIONS[self.style][1]


def check_targets(targets: list[Target]) -> None:
    """No message quotes a URL or a variable's name: either may be a key in the wrong place."""
    if not targets:
        raise KitError("live has no default URL: give --systemone URL, --llm URL, or both")
    for target in targets:
        _check_url(target.url, _OPTIONS[target.style][0])
    keys = [_key(target.key_env, target.key_option) for target in targets if target.key_env]
    if len(set(keys)) < len(keys):
        raise KitError("the System One key is never sent to --llm: give that its own key")


def _check_url(text: str, option: str) -> None:
    try:
        url = httpx.URL(text)
        valid = url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 2**16
    except (httpx.InvalidURL, UnicodeError):
        valid = False
    if not valid:
        raise KitError(f"{option} takes an http or https URL, such as https://HOST/v1")
    if url.userinfo or "?" in text or "#" in text:
        raise KitError(f"{option} takes a base URL with no password, query or fragment")
    if url.path.rstrip("/").endswith(("/systemone", "/chat/completions")):
        raise KitError(f"{option} takes the base URL, without /systemone or /chat/completions")


def _key(variable: str, option: str) -> str:
    key = os.environ.get(variable, "").strip() if variable.isidentifier() else ""
    if not key:
        raise KitError(f"{option} takes the name of a variable that is set, not the key itself")
    if not (key.isascii() and key.isprintable()):
        raise KitError(f"the key that {option} names has a character that is not printable ASCII")
    return key
