"""What an adapter gets of the user's environment, and how its values stay out of reports."""

import json
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

import platformdirs

from jevparity.files import DRIVERS

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH|COOKIE", re.I)
_WITHHELD_NAME = re.compile(r"^(TYPESAFE|OPENAI|OPENROUTER|ANTHROPIC|CLOUDFLARE)_|_PROXY$", re.I)
# Shorter values, such as "1" and "true", occur in any text by chance.
_SHORTEST_VALUE, _SHORTEST_SECRET = 8, 4


def cache_folder() -> Path:
    return Path(
        os.environ.get("JEVPARITY_CACHE") or platformdirs.user_cache_path("jevparity")
    ).absolute()


def adapter_environment() -> dict[str, str]:
    """The user's, without secrets, the providers' settings or proxies."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not _SECRET_NAME.search(name) and not _WITHHELD_NAME.search(name)
    }
    return kept | {"NO_PROXY": "*", "no_proxy": "*"}


class Redactor:
    """Replaces the user's environment values and this machine's paths with their names."""

    def __init__(self, places: Mapping[str, Path]) -> None:
        self._names: dict[str, str] = {}
        for name, value in sorted(os.environ.items()):
            if len(value) >= (_SHORTEST_SECRET if _SECRET_NAME.search(name) else _SHORTEST_VALUE):
                forms = [
                    value,
                    json.dumps(value)[1:-1],
                    json.dumps(value, ensure_ascii=False)[1:-1],
                ]
                self._names.update(dict.fromkeys([*forms, repr(value)[1:-1]], f"${name}"))
        machine = {
            "home": Path.home(),
            "python": Path(sys.base_prefix),
            "environment": Path(sys.prefix),
            "kit": DRIVERS.parent,
            "cache": cache_folder(),
        }
        for name, path in (machine | dict(places)).items():
            if len(path.parts) > 1:
                self._names[str(path)] = f"<{name}>"
        longest_first = sorted(self._names, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)))

    def __call__(self, text: str) -> str:
        """Also makes a lone surrogate visible, since no UTF-8 file can hold one."""
        text = self._pattern.sub(lambda found: self._names[found[0]], text)
        return text.encode(errors="backslashreplace").decode()
