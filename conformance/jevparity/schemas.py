"""Checks against the JSON Schemas in fixtures/schemas.

jsonschema-rs accepts, since it is some fifty times faster. jsonschema explains a refusal.
"""

import functools
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import jsonschema_rs

from jevparity.errors import KitError, unknown
from jevparity.files import FIXTURES, read_toml


@functools.cache
def schema(name: str) -> dict[str, Any]:
    """A whole schema ("port"), or one of its definitions ("protocol#reply")."""
    file, _, definition = name.partition("#")
    whole: dict[str, Any] = json.loads((FIXTURES / "schemas" / f"{file}.json").read_bytes())
    return {"$defs": whole["$defs"], "$ref": f"#/$defs/{definition}"} if definition else whole


@functools.cache
def _validator(name: str) -> jsonschema_rs.Draft202012Validator:
    return jsonschema_rs.Draft202012Validator(schema(name))


def violation(name: str, document: object) -> str | None:
    """Where and how the document breaks the schema, if it does."""
    with suppress(ValueError):  # Such as a TOML date, which is not JSON.
        if _validator(name).is_valid(document):
            return None
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    errors = list(Draft202012Validator(schema(name)).iter_errors(document))
    # A misspelt key is also a missing one, and the spelling is the news.
    error = best_match([e for e in errors if e.validator == "additionalProperties"] or errors)
    if error is None:
        return None
    place = f"{error.json_path.lstrip('$.')}: " if error.absolute_path else ""
    if error.validator == "additionalProperties":
        allowed = error.schema["properties"]
        return place + unknown("key", next(k for k in error.instance if k not in allowed), allowed)
    if error.validator == "pattern" and "title" in error.schema:
        return f"{place}{error.instance!r:.100} is not {error.schema['title']}"
    message = error.message
    return place + (message if len(message) < 240 else f"{message[:80]} ... {message[-120:]}")


def read_checked_toml(path: Path, name: str) -> dict[str, Any]:
    """A TOML file that follows a schema."""
    document = read_toml(path)
    if fault := violation(name, document):
        raise KitError(f"{path}: {fault}")
    return document
