"""Faults of the static, custom and llm backends, and of chunking."""

from .edits import Edit, Patch, before, fault

PATCHES = {
    "static-minds-key-order": fault(
        "static.replay", "backends.static", "return canonical_json([", "return verbatim_json(["
    ),
    "a-miss-replays-another": fault(
        "static.miss",
        "backends.static",
        "self._records.get(_key(state, questions))",
        "self._records.get(_key(state, questions), next(iter(self)))",
    ),
    # All records then share one key: the wrong one is replayed, and no state is a miss.
    "static-ignores-state": fault(
        "static.verdicts",
        "backends.static",
        "[json.loads(verbatim_json(state)), ",
        "[",
        "static.replay",
        "static.miss",
    ),
    "custom-needs-its-style": fault(
        "custom.evaluate", "classifier", "if evaluate is not None:", 'if style == "custom":'
    ),
    "open-schema": fault(
        "llm.schema",
        "backends.llm",
        '"additionalProperties": False',
        '"additionalProperties": True',
    ),
    "keys-in-the-prompt": fault("llm.keys-hidden", "backends.llm", 'f"q{number}"', "key"),
    "llm-claims-calibration": fault(
        "llm.calibrated", "backends.llm", "calibrated=False", "calibrated=True"
    ),
    "logprobs-are-ignored": fault("llm.logprobs", "backends.llm", "if shares is None:", "if True:"),
    "budget-forgets-the-state": fault(
        "chunk.budget", "backends.chunking", "REQUEST_BYTES - state_bytes", "REQUEST_BYTES"
    ),
    "last-heat-is-dropped": Patch(
        [before("backends.chunking", 'heats = {f"{key}#{number}"', "groups = groups[:-1]")],
        "chunk.options",
        ("request.limits", "request.limits-named"),  # Cutting is neither refusing nor chunking.
    ),
    "losers-are-left-out": Patch(
        [Edit("backends.chunking", "replace(winner, probabilities=shares)", "winner")],
        "chunk.options",
    ),
}
