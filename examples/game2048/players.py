"""The four players. Each names a move or raises; none falls back on another."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from jevjudge import ChatClient, Classifier, InvalidReplyError, OverItems, judge, one

from .board import Board
from .prose import grid, position

GOAL = "Pick the best move in this game of 2048."


class Player(Protocol):
    @property
    def strategy(self) -> str | None:
        """The plan that a model has written, if the player keeps one."""

    def choose(self, board: Board, options: Mapping[str, str]) -> str:
        """One of `options`, which describes each legal move."""


class Heuristic:
    strategy = None

    def choose(self, board: Board, options: Mapping[str, str]) -> str:
        return next(move for move in ("left", "up", "right", "down") if move in options)


# --8<-- [start:judge]
@dataclass
class JudgeOnly:
    classifier: Classifier
    strategy: str | None = None

    def choose(self, board: Board, options: Mapping[str, str]) -> str:
        instructions = f"{GOAL} {self.strategy}" if self.strategy else GOAL
        picker = judge(on=position, ask={"move": OverItems(instructions)}, rule=one())
        return picker.rule(self.classifier, board, options).kept[0]
        # --8<-- [end:judge]


@dataclass
class LlmOnly:
    model: ChatClient
    strategy = None

    def choose(self, board: Board, options: Mapping[str, str]) -> str:
        listed = "\n".join(f"{move}: {outcome}" for move, outcome in options.items())
        prompt = f'{GOAL} Reply in JSON: {{"move":...}}\n\n{grid(board)}\n\n{listed}'
        schema = {
            "type": "object",
            "properties": {"move": {"type": "string", "enum": list(options)}},
            "required": ["move"],
            "additionalProperties": False,
        }
        said = self.model.complete(
            [{"role": "user", "content": prompt}],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "move", "strict": True, "schema": schema},
            },
        )
        try:
            return str(json.loads(said.text)["move"])
        except (ValueError, LookupError, TypeError, RecursionError):
            raise InvalidReplyError("the reply names no move") from None


# --8<-- [start:hybrid]
class Hybrid:
    """The model writes a strategy every few moves. The judge applies it on every move."""

    def __init__(self, classifier: Classifier, model: ChatClient, plan_every: int) -> None:
        self.reflex, self.model, self.plan_every = JudgeOnly(classifier), model, plan_every
        self.moves_left = 0

    @property
    def strategy(self) -> str | None:
        return self.reflex.strategy

    def choose(self, board: Board, options: Mapping[str, str]) -> str:
        if not self.moves_left:
            self.reflex.strategy, self.moves_left = self.plan(board), self.plan_every
        move = self.reflex.choose(board, options)
        self.moves_left -= 1
        return move

    def plan(self, board: Board) -> str:
        prompt = (
            f"This 2048 board has {position(board)}.\n\n{grid(board)}\n\n"
            "A player sees only each move's merges, its empty cells, and which corner holds "
            "the largest tile. In two sentences, tell the player which moves to prefer."
        )
        strategy = self.model.complete([{"role": "user", "content": prompt}]).text.strip()
        if not strategy:
            raise InvalidReplyError("the model wrote no strategy")
        return strategy
        # --8<-- [end:hybrid]
