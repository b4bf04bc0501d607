"""Faults in the bytes. Where a mandated fixture shows one too, it fails canonical.bytes."""

from .edits import Edit, Patch, fault

_CANONICAL = "return _encode(_SORTED, value)"
_MANDATED = ("canonical.bytes",)


def _written(expression: str) -> list[Edit]:
    """The canonical `text`, spelt another way."""
    new = f"import re; text = _encode(_SORTED, value).decode(); return ({expression}).encode()"
    return [Edit("canonical", _CANONICAL, new)]


def _ordered(keys: str) -> list[Edit]:
    """The keys of each `node` in another order."""
    lines = [
        "def walk(node):",
        "    if isinstance(node, dict):",
        f"        return {{key: walk(node[key]) for key in {keys}}}",
        "    return list(map(walk, node)) if isinstance(node, list) else node",
        "return _encode(_IN_ORDER, walk(value))",
    ]
    return [Edit("canonical", _CANONICAL, "\n    ".join(lines))]


PATCHES = {
    "spaces-after-separators": Patch(
        _written("json.dumps(json.loads(text), ensure_ascii=False)"), "canonical.bytes"
    ),
    "html-escaping": Patch(
        _written(r'text.replace("<", "\\u003c")'), "canonical.unescaped", _MANDATED
    ),
    "escaped-unicode": Patch(
        _written('json.dumps(json.loads(text), separators=(",", ":"))'),
        "canonical.unescaped",
        _MANDATED,
    ),
    "escaped-line-separator": Patch(
        _written(r'text.replace("\u2028", "\\u2028")'), "canonical.unescaped"
    ),
    "upper-case-hex": Patch(
        _written(r're.sub(r"(?<!\\)\\u001f", r"\\u001F", text)'), "canonical.controls"
    ),
    "cultural-key-order": Patch(
        _ordered("sorted(node, key=lambda key: (key.lower(), key.swapcase()))"),
        "canonical.key-order",
        _MANDATED,
    ),
    "order-lost-above-32-keys": Patch(
        _ordered("sorted(node, key=lambda key: key[::-1] if len(node) > 32 else key)"),
        "canonical.key-order",
        _MANDATED,
    ),
    "utf-16-key-order": Patch(
        _ordered('sorted(node, key=lambda key: key.encode("utf-16-be", "surrogatepass"))'),
        "canonical.astral-order",
    ),
    # These three change the value of the questions, and not only their bytes.
    "sorted-rubric": fault(
        "canonical.arrays",
        "questions",
        "levels = list(question.criteria)",
        "levels = sorted(question.criteria, key=str)",
        *_MANDATED,
        "request.shape",
    ),
    "empty-criteria-left-out": fault(
        "canonical.absent-empty",
        "questions",
        "if question.criteria is not None:",
        'if kind == "choice" or any((question.criteria or {}).values()):',
        *_MANDATED,
        "request.shape",
    ),
    "absent-criteria-as-null": fault(
        "canonical.absent-empty",
        "questions",
        '{"type": kind, ',
        '{"type": kind, "criteria": None, ',
        *_MANDATED,
    ),
}
