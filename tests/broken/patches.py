"""Faults to plant in the reference. Each replaces text that occurs once in a module."""

from typing import NamedTuple


class Edit(NamedTuple):
    module: str
    old: str
    new: str


class Patch(NamedTuple):
    edits: list[Edit]


PATCHES = {
    "html-escaping": Patch(
        [
            Edit(
                "canonical",
                "encoder.encode(value).encode()",
                r'encoder.encode(value).replace("<", "\\u003c").encode()',
            )
        ]
    ),
    "static-ignores-state": Patch(
        [Edit("backends.static", "[json.loads(verbatim_json(state)), ", "[")]
    ),
    "halt-runs-the-tool": Patch([Edit("agent", "return request\n", "continue\n")]),
    "asking-skips-later-hooks": Patch(
        [
            Edit(
                "hooks",
                "requests += tuple(ruling.requests)",
                "if ruling.requests: return Ruling(None, ruling.requests, call.arguments)",
            )
        ]
    ),
}
