"""Faults where no fixed case looks, for the fuzzer to find."""

from .edits import fault

PATCHES = {
    "escapes-one-character": fault(
        "canonical.unescaped",
        "canonical",
        "encoder.encode(value).encode()",
        r'encoder.encode(value).replace("\ud7ff", "\\ud7ff").encode()',
    ),
    "sum-unchecked-at-seven": fault(
        "decode.rejects-invalid",
        "decoding",
        "    values = shares.values()\n",
        "    values = shares.values()\n    if len(shares) == 7: return shares\n",
    ),
    "top-five-keeps-four": fault(
        "rule.top-k",
        "rules",
        "list(shares)[:k]",
        "list(shares)[: 4 if k == 5 else k]",
        "rule.edges",
    ),
    "fourth-hook-unheard": fault(
        "guard.deny-only",
        "hooks",
        "        for hook in hooks:\n            ruling",
        "        for hook in hooks[:3]:\n            ruling",
        "guard.bands",
        "guard.failure",
    ),
}
