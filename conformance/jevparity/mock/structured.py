"""A chat model for the llm backend: it fills in whatever JSON schema it is sent.

Schemas and logprobs are asked for and given in OpenAI's chat shapes, which only this file knows.
"""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from string import Template
from typing import TypeAlias

from jevparity.mock.dialects import Turn, openai_chat, read_conversation
from jevparity.mock.dialects.turns import Ending
from jevparity.mock.messages import Reply, Request, json_reply
from jevparity.wire.json_data import Json, JsonObject, items, member, members, number

SELF_REPORTED = 0.8
_PIECE = re.compile(r' ?[{}\[\],:"]|[^{}\[\],:"]+')
_DEEPEST_SCHEMA = 16

Odds: TypeAlias = Mapping[str, float]
"""The alternatives at one token. The first is the one that was sampled."""

NOT_COMPLETIONS: dict[str, Json] = {
    "no-choices": {"choices": []},
    "null-choices": {"choices": None},
    "no-message": {"choices": [{}], "usage": "none"},
    "null": None,
}
MALFORMED_TOKENS: dict[str, Callable[[JsonObject], JsonObject]] = {
    "no-logprob": lambda token: {name: token[name] for name in token if name != "logprob"},
    "null-logprob": lambda token: {**token, "logprob": None},
    "huge-logprob": lambda token: {**token, "logprob": 1000},
    "zero-odds": lambda token: {**token, "logprob": -9999, "top_logprobs": []},
    "not-bytes": lambda token: {**token, "bytes": [999]},
    "bare-alternatives": lambda token: {**token, "top_logprobs": ["true"]},
}


def schema_of(request: Request) -> JsonObject | None:
    """The JSON schema that a chat request asks the reply to follow."""
    schema = member(request.json(), "response_format", "json_schema", "schema")
    return schema if isinstance(schema, dict) else None


def wants_logprobs(request: Request) -> bool:
    return request.member("logprobs") is True


def pieces_of(text: str) -> list[str]:
    """JSON text cut at its punctuation, much as a tokenizer cuts it."""
    return _PIECE.findall(text)


@dataclass(frozen=True, slots=True)
class Sampling:
    """The logprobs of a model's text.

    Args:
        odds: For a piece of the text, the odds at each token that it is made of. Any other piece
            is one token.
        noise: At each such other token, the odds of a line break, and again of unlisted rivals.
        space: What follows each comma and colon of the text.
        spoil: Rewrites the entry of every token.
    """

    odds: Mapping[str, Sequence[Odds]] = field(default_factory=dict)
    noise: float = 0
    space: str = ""
    with_bytes: bool = True
    spoil: Callable[[JsonObject], JsonObject] = dict

    def tokens(self, text: str, alternatives: int) -> list[JsonObject]:
        entries = []
        for piece in pieces_of(text):
            plain = {piece: 1 - 2 * self.noise} | ({"\n": self.noise} if self.noise else {})
            for odds in self.odds.get(piece, [plain]):
                likeliest = sorted(odds, key=lambda token: -odds[token])[:alternatives]
                listed = [self._entry(token, odds[token]) for token in likeliest]
                sampled = next(iter(odds))
                entries.append({**self._entry(sampled, odds[sampled]), "top_logprobs": listed})
        return [self.spoil(entry) for entry in entries]

    def _entry(self, token: str, share: float) -> JsonObject:
        listed = list(token.encode()) if self.with_bytes else None
        return {"token": token, "logprob": math.log(share), "bytes": listed}


@dataclass(frozen=True, slots=True)
class StructuredModel:
    """Says true, `option` and `level`, with a self-reported confidence of 0.8.

    With no schema to fill, it puts `answers` into the driver's `template`. It gives logprobs only
    if it has a `sampling`. `edit` rewrites its text.
    """

    name: str
    option: str
    level: int
    answers: JsonObject
    template: str | None = None
    sampling: Sampling | None = None
    edit: Callable[[str], str] = str
    ending: Ending = "complete"

    def __call__(self, request: Request) -> Reply:
        text = self.text_for(request)
        body = openai_chat.whole(read_conversation(request), Turn(text, ending=self.ending))
        choice = {**members(items(body["choices"])[0])}
        if self.sampling is not None and wants_logprobs(request):
            alternatives = int(number(request.member("top_logprobs")) or 0)
            choice["logprobs"] = {"content": self.sampling.tokens(text, alternatives)}
        return json_reply({**body, "model": self.name, "choices": [choice]})

    def text_for(self, request: Request) -> str:
        if (schema := schema_of(request)) is None:
            template = Template(self.template or "{}")
            return self.edit(template.safe_substitute(answers=json.dumps(self.answers)))
        space = self.sampling.space if self.sampling else ""
        return self.edit(json.dumps(self.filled(schema), separators=(f",{space}", f":{space}")))

    def filled(self, schema: JsonObject) -> Json:
        """An instance of the schema."""
        return self._filled(schema, schema, 0)

    def _filled(self, schema: Json, root: JsonObject, depth: int) -> Json:
        if not isinstance(schema, dict) or depth > _DEEPEST_SCHEMA:
            return None
        if isinstance(reference := schema.get("$ref"), str):
            _, *path = reference.split("/")
            return self._filled(member(root, *path) if path else root, root, depth + 1)
        if branches := items(schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")):
            return self._preferred([self._filled(branch, root, depth + 1) for branch in branches])
        if "const" in schema or "enum" in schema:
            return self._preferred(items(schema.get("enum")) or [schema.get("const")])
        if isinstance(properties := schema.get("properties"), dict):
            filled = {key: self._filled(part, root, depth + 1) for key, part in properties.items()}
            return self._as_distribution(filled)
        plain = {"boolean": True, "integer": self.level, "number": SELF_REPORTED}
        return plain.get(str(schema.get("type")), self.option)

    def _preferred(self, allowed: Sequence[Json]) -> Json:
        spelt = [json.dumps(value) for value in allowed]  # As JSON, where true is not 1.
        for wanted in (self.option, SELF_REPORTED, self.level, str(self.level), True):
            if json.dumps(wanted) in spelt:
                return wanted
        return allowed[0]

    def _as_distribution(self, filled: JsonObject) -> JsonObject:
        """Numbers under the options' or levels' own names are probabilities, and must sum to 1."""
        top = next((key for key in (self.option, str(self.level)) if key in filled), None)
        if top is None or len(filled) < 2 or any(v != SELF_REPORTED for v in filled.values()):
            return filled
        rest = round((1 - SELF_REPORTED) / (len(filled) - 1), 4)
        return {key: SELF_REPORTED if key == top else rest for key in filled}
