"""Which players the given servers allow, each wired to its own game's meters."""

from dataclasses import dataclass

from jevjudge import Classifier

from .models import MeteredChat, Server, llm_judge, systemone_judge
from .players import Heuristic, Hybrid, JudgeOnly, LlmOnly, Player
from .records import Game

PLAYERS = ("heuristic", "judge-only", "llm-only", "hybrid")


@dataclass(frozen=True)
class Lineup:
    systemone: Server | None
    llm: Server | None
    plan_every: int
    logprobs: bool

    @property
    def judge_style(self) -> str | None:
        return "systemone" if self.systemone else "llm" if self.llm else None

    @property
    def available(self) -> tuple[str, ...]:
        return PLAYERS if self.llm else PLAYERS[:2] if self.systemone else PLAYERS[:1]

    def most_calls(self, name: str, cap: int) -> int:
        """For one game in which nothing fails."""
        plans = len(range(0, cap, self.plan_every))
        return {"heuristic": 0, "hybrid": cap + plans}.get(name, cap)

    def player(self, game: Game) -> Player:
        match game.player:
            case "heuristic":
                return Heuristic()
            case "judge-only":
                return JudgeOnly(self._judge(game))
        assert self.llm is not None
        model = MeteredChat(self.llm, game.llm)
        if game.player == "llm-only":
            return LlmOnly(model)
        return Hybrid(self._judge(game), model, self.plan_every)

    def _judge(self, game: Game) -> Classifier:
        if self.systemone:
            return systemone_judge(self.systemone, game.judge)
        assert self.llm is not None
        return llm_judge(self.llm, game.judge, self.logprobs)
