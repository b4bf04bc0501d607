"""What results.json holds."""

from typing import Literal, TypeAlias

from msgspec import Struct, field

Ending: TypeAlias = Literal["no moves left", "cap", "forfeit", "interrupted"]
MOCK_MODELS = frozenset({"jev-mock", "chat-mock"})


class Turn(Struct, omit_defaults=True):
    """`move` is None if the turn failed. `strategy` is there on the turn that changed it."""

    move: str | None
    legal: str
    score: int
    empty: int
    seconds: float
    calls: int
    error: str | None = None
    strategy: str | None = None


class Spend(Struct):
    """`calls` counts retries too. `cost` is in dollars, and None if any reply gave no price."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    models: list[str] = field(default_factory=list)


class Game(Struct):
    player: str
    seed: int
    board: tuple[int, ...]
    score: int = 0
    seconds: float = 0.0
    ended: Ending = "interrupted"
    judge: Spend = field(default_factory=Spend)
    llm: Spend = field(default_factory=Spend)
    turns: list[Turn] = field(default_factory=list)

    @property
    def calls(self) -> int:
        return self.judge.calls + self.llm.calls

    @property
    def cost(self) -> float | None:
        if self.judge.cost is None or self.llm.cost is None:
            return None
        return self.judge.cost + self.llm.cost

    @property
    def failures(self) -> list[str]:
        return [turn.error for turn in self.turns if turn.error]


class Results(Struct):
    format: Literal[1]
    date: str
    note: str
    cap: int
    plan_every: int
    judge_style: str | None
    llm_params: dict[str, object]
    games: list[Game]

    def by_player(self) -> dict[str, list[Game]]:
        players = dict.fromkeys(game.player for game in self.games)
        return {name: [game for game in self.games if game.player == name] for name in players}

    def models(self, role: Literal["judge", "llm"]) -> list[str]:
        """The models that answered, by the names that their servers gave."""
        return sorted({model for game in self.games for model in getattr(game, role).models})

    @property
    def mocked(self) -> bool:
        return not MOCK_MODELS.isdisjoint(self.models("judge") + self.models("llm"))
