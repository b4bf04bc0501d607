"""What live.json holds."""

from typing import Literal, TypeAlias

from msgspec import Struct, field

Style: TypeAlias = Literal["systemone", "llm"]


class NoulAnswer(Struct, tag="noul"):
    noul: float


class ChoiceAnswer(Struct, tag="choice"):
    choice: str
    probabilities: dict[str, float]
    confidence: float


class ScoreAnswer(Struct, tag="score"):
    score: float
    probabilities: dict[str, float]
    confidence: float


Answer: TypeAlias = NoulAnswer | ChoiceAnswer | ScoreAnswer


class Sample(Struct, omit_defaults=True):
    """One evaluate. `ms` is the time of its last attempt, so a retry's wait is not latency."""

    probe: str
    outcome: Literal["valid", "malformed", "failed"]
    attempts: int
    ms: float
    error: str | None = None
    model: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    answers: dict[str, Answer] = field(default_factory=dict)
    from_logprobs: list[str] = field(default_factory=list)


class Boundary(Struct):
    """`clearance` is the gap to the range of the values seen. `flipped`: they lie on both sides."""

    at: float
    clearance: float
    flipped: bool
    clear: bool


class Reading(Struct):
    """One question over its repeats. A choice's value is the probability of its usual option."""

    probe: str
    question: str
    type: str
    count: int
    mean: float
    sigma: float | None
    spread: float | None
    verdicts: dict[str, int]
    intended: str | None
    boundaries: list[Boundary]


class Totals(Struct):
    """Over the valid replies. None is not known, which is not zero."""

    valid: int
    malformed: int
    failed: int
    requests: int
    median_ms: float | None
    first_ms: float | None
    slowest_ms: float | None
    input_tokens: float | None
    output_tokens: float | None
    priced: int
    cost: float | None
    answers: int
    from_logprobs: int


class Backend(Struct):
    """`stopped` says why it was not asked as often as planned."""

    style: Style
    origin: str
    params: dict[str, object]
    models: list[str]
    mock: bool
    stopped: str | None
    totals: Totals
    readings: list[Reading]
    samples: list[Sample]


class Pair(Struct):
    """One question on both backends. `agree` compares their usual verdicts."""

    probe: str
    question: str
    systemone: str
    llm: str
    agree: bool | None


class Comparison(Struct):
    """The ratios are of llm to systemone."""

    latency_ratio: float | None
    cost_ratio: float | None
    pairs: list[Pair]


class Measurements(Struct):
    format: Literal[1]
    date: str
    note: str
    repeats: int
    planned_calls: int
    max_calls: int
    backends: list[Backend]
    comparison: Comparison | None

    @property
    def status(self) -> int:
        """1 if a reply was malformed; else 2 if a call got none, or was not made; else 0."""
        if any(backend.totals.malformed for backend in self.backends):
            return 1
        return 2 if any(b.totals.failed or b.stopped for b in self.backends) else 0
