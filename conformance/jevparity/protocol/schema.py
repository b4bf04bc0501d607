"""The protocol as a JSON Schema, made from its classes."""

import inspect
import re

import msgspec

from jevparity.protocol import messages, replies
from jevparity.protocol.handshake import VERSION, Hello
from jevparity.wire.json_data import Json, JsonObject, members

_OKS = (
    *(Hello, replies.Decision, replies.DefaultOptions, replies.Verdict, replies.GuardRuling),
    *(replies.RunEnd, replies.Routing, replies.Overlaps, replies.Endings),
)
_VALUE: JsonObject = {"$ref": "#/$defs/Value"}
# A line of a docstring such as "name: its meaning", with the indented lines that continue it.
_FIELD_DOC = re.compile(r"^(\w+): (.*(?:\n {4}.*)*)", re.MULTILINE)


def protocol_schema() -> JsonObject:
    classes = [*messages.OPERATIONS, *_OKS, replies.AdapterReply, messages.Answer]
    _, made = msgspec.json.schema_components(classes, schema_hook=_any_json)
    operations = [operation.__name__ for operation in messages.OPERATIONS]
    # The base class stands for any operation.
    parts = [name for name in made if not name.startswith("Message")]
    definitions = {name: _documented(members(made[name])) for name in parts}
    for name in operations:
        properties: dict[str, Json] = {
            "id": {"type": "integer"},
            **members(definitions[name]["properties"]),
        }
        if name == messages.Together.__name__:
            properties["messages"] = {"type": "array", "items": {"$ref": "#/$defs/Message"}}
        definitions[name] = {**definitions[name], "properties": properties}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"The adapter protocol, version {VERSION}",
        "anyOf": [{"$ref": "#/$defs/Message"}, {"$ref": "#/$defs/AdapterReply"}],
        "$defs": {
            "Message": {"oneOf": [{"$ref": f"#/$defs/{name}"} for name in operations]},
            "Value": _value_schema(),
            **definitions,
        },
    }


def _any_json(_type: type) -> dict[str, str]:
    return {"description": "Any JSON."}


def _documented(definition: JsonObject) -> JsonObject:
    """Moves what a class's docstring says of each field to that field."""
    text = inspect.cleandoc(str(definition.get("description", "")))
    meanings = {name: " ".join(meaning.split()) for name, meaning in _FIELD_DOC.findall(text)}
    properties = {
        name: {**members(schema), "description": meanings[name]} if name in meanings else schema
        for name, schema in members(definition.get("properties")).items()
    }
    summary = " ".join(_FIELD_DOC.sub("", text).split())
    return {**definition, "description": summary, "properties": properties}


def _value_schema() -> JsonObject:
    pair: JsonObject = {
        "type": "array",
        "prefixItems": [_VALUE, _VALUE],
        "minItems": 2,
        "maxItems": 2,
    }
    tagged: dict[str, Json] = {
        "map": {"type": "array", "items": pair},
        "int": {"type": "string"},
        "float": {"type": "string"},
        "utf16": {"type": "array", "items": {"type": "integer"}},
        "symbol": {"type": "string"},
    }
    forms: list[Json] = [
        {"type": ["null", "boolean", "string"]},
        {"type": "array", "items": _VALUE},
    ]
    for tag, content in tagged.items():
        only_it: JsonObject = {"required": [tag], "additionalProperties": False}
        forms.append({"type": "object", "properties": {tag: content}, **only_it})
    return {"description": "Host data that no JSON parser can reorder or retype.", "oneOf": forms}
