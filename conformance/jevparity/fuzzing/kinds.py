"""The kinds of input that the fuzzer makes. This imports nothing, so `--help` can list them."""

from typing import Literal, TypeAlias

Kind: TypeAlias = Literal[
    "requests", "structured requests", "invalid replies", "rules", "chains", "stories"
]

NEEDS: dict[Kind, list[set[str]]] = {
    "requests": [{"wire.requests"}, {"canonical"}],
    "structured requests": [{"structured"}],
    "invalid replies": [{"wire.requests"}],
    "rules": [{"rules.one"}, {"rules.top-k"}, {"rules.at-least"}, {"rules.bands"}],
    "chains": [{"guard.composed"}],
    "stories": [{"host.loop", "scenarios"}],
}
"""A kind is tried if the ports claim all of any one of its sets."""
