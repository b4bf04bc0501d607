"""One game: code describes the moves, a player chooses, and code applies the choice."""

import time
from collections.abc import Iterator

from jevjudge import ClassifierError, InvalidReplyError

from .board import legal_moves, spawn
from .players import Player
from .prose import options
from .records import Ending, Game, Turn
from .text import plain

FORFEIT_AFTER = 3


def play(game: Game, player: Player, cap: int) -> Iterator[Turn]:
    """Play into `game`, a turn at a time. A failed turn moves nothing and counts to the cap."""
    while not (ended := _ending(game, cap)):
        game.turns.append(_turn(game, player))
        yield game.turns[-1]
    game.ended = ended


def _ending(game: Game, cap: int) -> Ending | None:
    if not legal_moves(game.board):
        return "no moves left"
    if sum(turn.move is None for turn in game.turns[-FORFEIT_AFTER:]) == FORFEIT_AFTER:
        return "forfeit"
    return "cap" if len(game.turns) >= cap else None


def _turn(game: Game, player: Player) -> Turn:
    started, calls, strategy = time.perf_counter(), game.calls, player.strategy
    move, error = None, None
    # --8<-- [start:turn]
    legal = legal_moves(game.board)
    try:
        chosen = player.choose(game.board, options(legal)) if len(legal) > 1 else next(iter(legal))
        if chosen not in legal:
            raise InvalidReplyError("the move is not legal")
    except ClassifierError as failure:
        error = f"{type(failure).__name__}: {failure}"
    else:
        move, number = chosen, 1 + sum(turn.move is not None for turn in game.turns)
        game.score += legal[move].points
        game.board = spawn(legal[move].board, game.seed, number)
    # --8<-- [end:turn]
    seconds = round(time.perf_counter() - started, 5)
    game.seconds = round(game.seconds + seconds, 5)
    return Turn(
        move=move,
        legal=" ".join(legal),
        score=game.score,
        empty=game.board.count(0),
        seconds=seconds,
        calls=game.calls - calls,
        error=error,
        strategy=None if player.strategy == strategy else plain(player.strategy or ""),
    )
