"""Secrets are read from the environment for each call, and masked in all that a server says."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

from jevjudge.errors import ConfigurationError

MASK = "[redacted]"
_REFERENCE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
# Servers echo keys cut short, so any run of this many characters of a secret is masked.
_FRAGMENT = 8


@dataclass(frozen=True, slots=True)
class Credentials:
    """The headers of one call, and the secrets in them."""

    headers: dict[str, str] = field(repr=False)
    secrets: list[str] = field(repr=False)

    def mask(self, text: str) -> str:
        """The text without any secret: whole or in part, plain, JSON-escaped or URL-quoted."""
        hidden: set[int] = set()
        for secret in self.secrets:
            escaped = json.dumps(secret)[1:-1]
            for form in {secret, escaped, escaped.replace("/", "\\/"), quote(secret, safe="")}:
                width = min(_FRAGMENT, len(form))
                for start in range(len(text) - width + 1):
                    if text[start : start + width] in form:
                        hidden.update(range(start, start + width))
        return "".join(
            character if at not in hidden else "" if at - 1 in hidden else MASK
            for at, character in enumerate(text)
        )

    def echoed_in(self, text: str) -> bool:
        """Whether the text holds a whole secret. Short ones match by chance, and do not count."""
        return any(len(secret) >= _FRAGMENT and secret in text for secret in self.secrets)


def read_credentials(api_key_env: str, templates: Mapping[str, str]) -> Credentials:
    """Read the key, and expand `${VAR}` in the header values. With no key, none is sent."""
    headers = {"content-type": "application/json", "user-agent": "jevjudge"}
    secrets = []
    if key := os.environ.get(api_key_env, "").strip():
        headers["authorization"] = "Bearer " + _sendable(key, "the API key")
        secrets.append(key)
    for name, template in templates.items():
        if not _HEADER_NAME.fullmatch(name):
            raise ConfigurationError("a header's name holds a character that HTTP forbids")
        try:
            value = _REFERENCE.sub(lambda found: os.environ[found[1]].strip(), template).strip()
        except KeyError as unset:
            raise ConfigurationError(f"header {name} needs {unset}, which is not set") from None
        headers[name.lower()] = _sendable(value, f"header {name}")
        secrets += [value, *(os.environ[used].strip() for used in _REFERENCE.findall(template))]
    return Credentials(headers, [secret for secret in secrets if secret])


def _sendable(value: str, what: str) -> str:
    # Checked here, because the HTTP library's own complaint would quote the value.
    if not (value.isascii() and value.isprintable()):
        raise ConfigurationError(f"{what} holds a character that is not printable ASCII")
    return value
