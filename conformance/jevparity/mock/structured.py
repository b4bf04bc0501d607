"""A chat model for the llm backend: it fills in whatever JSON schema it is sent."""

import json
import math
import re
from dataclasses import dataclass, field
from string import Template
from typing import Any

from jevparity.mock.chat import completion
from jevparity.mock.messages import Reply, Request

SELF_REPORTED = 0.8
_PIECE = re.compile(r'[{}\[\],:"]|[^{}\[\],:"]+')


def schema_of(request: Request) -> dict[str, Any] | None:
    """The JSON schema of a chat request's `response_format`."""
    schema = request.member("response_format")
    for key in ("json_schema", "schema"):
        schema = schema.get(key) if isinstance(schema, dict) else None
    return schema if isinstance(schema, dict) else None


@dataclass(frozen=True, slots=True)
class StructuredModel:
    """Says true, `option` and `level`, with a self-reported confidence of 0.8.

    With no schema to fill, it puts `answers` into the driver's `template`. If logprobs are asked
    for, `odds` gives the alternatives at each token that it lists.
    """

    name: str
    option: str
    level: int
    answers: dict[str, Any]
    template: str | None = None
    odds: dict[str, dict[str, float]] = field(default_factory=dict)

    def __call__(self, request: Request) -> Reply:
        schema = schema_of(request)
        if schema is not None:
            text = json.dumps(self.filled(schema), separators=(",", ":"))
        else:
            text = Template(self.template or "{}").safe_substitute(answers=json.dumps(self.answers))
        wanted = self.odds and request.member("logprobs") is True
        listed = bool(request.member("top_logprobs"))
        logprobs = [self._token(t, listed) for t in _PIECE.findall(text)] if wanted else None
        return completion({"content": text}, self.name, logprobs)

    def filled(self, schema: Any, root: Any = None, depth: int = 0) -> Any:
        """An instance of the schema."""
        root = schema if root is None else root
        if not isinstance(schema, dict) or depth > 16:
            return None
        if isinstance(schema.get("$ref"), str):
            target = root
            for step in schema["$ref"].split("/")[1:]:
                target = target.get(step) if isinstance(target, dict) else None
            return self.filled(target, root, depth + 1)
        if branches := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf"):
            return self._preferred([self.filled(branch, root, depth + 1) for branch in branches])
        if "const" in schema or "enum" in schema:
            return self._preferred(schema.get("enum") or [schema.get("const")])
        if isinstance(properties := schema.get("properties"), dict):
            members = {k: self.filled(member, root, depth + 1) for k, member in properties.items()}
            return self._as_distribution(members)
        plain = {"boolean": True, "integer": self.level, "number": SELF_REPORTED}
        return plain.get(str(schema.get("type")), self.option)

    def _preferred(self, allowed: list[Any]) -> Any:
        spelt = [json.dumps(value) for value in allowed]
        for wanted in (self.option, SELF_REPORTED, self.level, str(self.level), True):
            if json.dumps(wanted) in spelt:
                return wanted
        return allowed[0]

    def _as_distribution(self, members: dict[str, Any]) -> dict[str, Any]:
        """Numbers under the options' or levels' own names are probabilities, and must sum to 1."""
        top = next((key for key in (self.option, str(self.level)) if key in members), None)
        if top is None or len(members) < 2 or any(v != SELF_REPORTED for v in members.values()):
            return members
        rest = round((1 - SELF_REPORTED) / (len(members) - 1), 4)
        return {key: SELF_REPORTED if key == top else rest for key in members}

    def _token(self, text: str, with_alternatives: bool) -> dict[str, Any]:
        odds = self.odds.get(text, {text: 1})
        entries = [
            {"token": token, "logprob": math.log(share), "bytes": list(token.encode())}
            for token, share in odds.items()
        ]
        taken = entries[list(odds).index(text)]
        return taken | {"top_logprobs": entries if with_alternatives else []}
