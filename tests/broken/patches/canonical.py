"""Faults in the bytes. Where a mandated fixture shows one too, it fails canonical.bytes."""

import json
import re

from jevjudge.canonical import verbatim_json

from ..patching import around, breaks


def _written(respell):
    """The canonical text, spelt another way."""

    @around("canonical.canonical_json")
    def canonical_json(original, value):
        return respell(original(value).decode()).encode()


def _ordered(order):
    """The keys of each object in the order that `order` gives for it."""

    def walk(node):
        if isinstance(node, dict):
            return {key: walk(node[key]) for key in order(node)}
        return list(map(walk, node)) if isinstance(node, list) else node

    _written(lambda text: verbatim_json(walk(json.loads(text))).decode())


def _on_the_wire(kinds, change):
    """Each question of these kinds, as `change` leaves its JSON object."""

    @around("questions.question_to_wire")
    def question_to_wire(original, question):
        wire = original(question)
        return change(wire) if wire["type"] in kinds else wire


@breaks("canonical.bytes")
def spaces_after_separators():
    _written(lambda text: json.dumps(json.loads(text), ensure_ascii=False))


@breaks("canonical.unescaped", "canonical.bytes")
def html_escaping():
    _written(lambda text: text.replace("<", r"\u003c"))


@breaks("canonical.unescaped", "canonical.bytes")
def escaped_unicode():
    _written(lambda text: json.dumps(json.loads(text), separators=(",", ":")))


@breaks("canonical.unescaped", "canonical.bytes")
def escaped_line_separator():
    _written(lambda text: text.replace("\u2028", r"\u2028"))


@breaks("canonical.controls", "canonical.bytes")
def upper_case_hex():
    _written(lambda text: re.sub(r"(?<!\\)\\u001f", r"\\u001F", text))


@breaks("canonical.key-order", "canonical.bytes")
def cultural_key_order():
    _ordered(lambda node: sorted(node, key=lambda key: (key.lower(), key.swapcase())))


@breaks("canonical.key-order", "canonical.bytes")
def order_lost_above_32_keys():
    _ordered(lambda node: sorted(node, key=lambda key: key[::-1] if len(node) > 32 else key))


@breaks("canonical.astral-order", "canonical.bytes")
def utf_16_key_order():
    _ordered(lambda node: sorted(node, key=lambda key: key.encode("utf-16-be")))


# The last three change the value of the questions, and not only their bytes.
@breaks("canonical.arrays", "canonical.bytes", "request.shape")
def sorted_rubric():
    _on_the_wire({"score"}, lambda wire: wire | {"criteria": sorted(wire["criteria"], key=str)})


@breaks("canonical.absent-empty", "canonical.bytes", "request.shape")
def empty_criteria_left_out():
    def without_empty_criteria(wire):
        if not any(wire.get("criteria", {}).values()):
            wire.pop("criteria", None)
        return wire

    _on_the_wire({"noul"}, without_empty_criteria)


@breaks("canonical.absent-empty", "canonical.bytes")
def absent_criteria_as_null():
    _on_the_wire({"noul"}, lambda wire: {"criteria": None} | wire)
