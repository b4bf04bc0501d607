"""Secrets are read from the environment for each call, and masked in all that a server says."""

import base64
import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from urllib.parse import quote

import httpx

from jevjudge.errors import ConfigurationError
from jevjudge.net.urls import is_loopback

MASK = "[redacted]"
_REFERENCE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
# Servers echo keys cut short, so any run of this many characters of a secret is masked.
_FRAGMENT = 8
_QUOTED_CHARACTERS = 300


class DefaultKey(StrEnum):
    """A variable that is read though the user never named it. A plain string is a named one."""

    TYPESAFE = "TYPESAFE_API_KEY"
    OPENAI = "OPENAI_API_KEY"
    OPENROUTER = "OPENROUTER_API_KEY"
    CLOUDFLARE = "CLOUDFLARE_API_TOKEN"
    VERCEL = "AI_GATEWAY_API_KEY"


_OWN_HOSTS = {
    DefaultKey.TYPESAFE: "api.typesafe.ai",
    DefaultKey.OPENAI: "api.openai.com",
    DefaultKey.OPENROUTER: "openrouter.ai",
    DefaultKey.CLOUDFLARE: "api.cloudflare.com",
    DefaultKey.VERCEL: "ai-gateway.vercel.sh",
}


def why_withheld(api_key_env: str, url: httpx.URL) -> str | None:
    """Why the key may not go to this URL, in words for the user. None if it may."""
    if not isinstance(api_key_env, DefaultKey) or is_loopback(url):
        return None
    own_host = _OWN_HOSTS[api_key_env]
    if url.scheme == "https" and url.host == own_host and url.port is None:
        return None
    return (
        f"{api_key_env} was withheld, since by default it goes only to https://{own_host} or to "
        "loopback. To send a key to this host, name its variable in api_key_env"
    )


@dataclass(frozen=True, slots=True)
class Credentials:
    """The headers of one call, and the secrets in them."""

    headers: dict[str, str] = field(repr=False)
    secrets: list[str] = field(repr=False)

    def mask(self, text: str) -> str:
        """The text without any secret, whole or in part, in any of its usual spellings."""
        hidden: set[int] = set()
        for secret in self.secrets:
            for form in _spellings(secret):
                width = min(_FRAGMENT, len(form))
                for start in range(len(text) - width + 1):
                    if text[start : start + width] in form:
                        hidden.update(range(start, start + width))
        return "".join(
            character if at not in hidden else "" if at - 1 in hidden else MASK
            for at, character in enumerate(text)
        )

    def quoted(self, text: str) -> str:
        """The start of a server's words, masked and escaped, for an error's message."""
        return repr(self.mask(text[: 2 * _QUOTED_CHARACTERS])[:_QUOTED_CHARACTERS])

    def without_echo(self, name: str) -> str:
        """A name that the server gave, such as its model's, unless it holds a secret."""
        return MASK if self.echoed_in(name) else name

    def echoed_in(self, text: str) -> bool:
        """Whether the text holds a whole secret. Short ones match by chance, and do not count."""
        return any(len(secret) >= _FRAGMENT and secret in text for secret in self.secrets)


def _spellings(secret: str) -> set[str]:
    escaped = json.dumps(secret)[1:-1]
    spellings = {secret, escaped, escaped.replace("/", "\\/"), quote(secret, safe="")}
    if len(secret) >= _FRAGMENT:
        # Base64 takes three bytes at a time, so what came before gives it one of three spellings.
        for start in range(3):
            tail = secret[start:].encode()
            spellings |= {base64.b64encode(tail).decode(), base64.urlsafe_b64encode(tail).decode()}
    return spellings


def read_credentials(
    api_key_env: str | None, templates: Mapping[str, str], also_sent: Iterable[str]
) -> Credentials:
    """Read the key, and expand `${VAR}` in the header values. With no key, none is sent.

    `also_sent` is what else the request carries that may be a secret, such as its URL's query.
    """
    headers = {"content-type": "application/json"}
    secrets = [word for value in also_sent for word in value.split() if len(word) >= _FRAGMENT]
    if key := _key(api_key_env):
        headers["authorization"] = f"Bearer {key}"
        secrets.append(key)
    for name, template in templates.items():
        if not _HEADER_NAME.fullmatch(name):
            raise ConfigurationError("a header's name holds a character that HTTP forbids")
        value = _expanded(name, template)
        headers[name.lower()] = _sendable(value, f"header {name}")
        secrets += [value, *map(_variable, _REFERENCE.findall(template))]
    return Credentials(headers, [secret for secret in secrets if secret])


def _key(api_key_env: str | None) -> str:
    return "" if api_key_env is None else _sendable(_variable(api_key_env), "the API key")


def _expanded(header: str, template: str) -> str:
    for name in _REFERENCE.findall(template):
        if name not in os.environ:
            raise ConfigurationError(f"header {header} needs {name!r}, which is not set")
    return _REFERENCE.sub(lambda found: _variable(found[1]), template).strip()


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _sendable(value: str, what: str) -> str:
    # Checked here, because the HTTP library's own complaint would quote the value.
    if not (value.isascii() and value.isprintable()):
        raise ConfigurationError(f"{what} holds a character that is not printable ASCII")
    return value
