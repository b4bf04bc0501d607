"""JSON files that users write, checked against the library's schemas."""

import json
from importlib.resources import files
from pathlib import Path
from typing import Any

from jevjudge.errors import ConfigurationError


def read_document(path: Path, schema: str) -> Any:
    """Read a file that `schemas/<schema>.json` describes. A fault names the file and the place."""
    # Imported here: it takes longer to load than the rest of the library.
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    try:
        document = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except (OSError, ValueError, RecursionError) as error:
        raise ConfigurationError(f"{path}: {error}") from None
    rules = json.loads(files("jevjudge").joinpath(f"schemas/{schema}.json").read_bytes())
    if fault := best_match(Draft202012Validator(rules).iter_errors(document)):
        raise ConfigurationError(f"{path}: {fault.json_path}: {fault.message}")
    return document


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:
            raise ValueError(f"the key {key!r} is written twice")
        members[key] = value
    return members
