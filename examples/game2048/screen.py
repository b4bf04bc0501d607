"""The games in a terminal."""

from textwrap import shorten

from rich import box
from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from .board import rows
from .records import Game, Results
from .summary import MOCK_WARNING, cast
from .summary import rows as summary_rows
from .text import plain

FRAME_SECONDS = 0.04
_SHADES = (230, 223, 215, 209, 203, 196, 228, 227, 226, 220, 214)


def boards(results: Results) -> RenderableType:
    """The latest seed's boards, side by side."""
    playing = results.games[-1]
    games = [game for game in results.games if game.seed == playing.seed]
    strategies = [turn.strategy for turn in playing.turns if turn.strategy]
    return Group(
        _heading(results),
        Text(f"Seed {playing.seed}"),
        Columns([_panel(game) for game in games], padding=0),
        *(Text(f"Strategy: {shorten(plain(said), 300)}") for said in strategies[-1:]),
        *(Text(f"Failed: {plain(error)}", "red") for error in playing.failures[-1:]),
    )


def standings(results: Results) -> RenderableType:
    heading, *body = summary_rows(results)
    table = Table(*heading, box=box.SIMPLE, pad_edge=False, collapse_padding=True)
    for row in body:
        table.add_row(*row)
    return Group(_heading(results), table)


def ending(game: Game) -> Text:
    line = f"seed {game.seed}, {game.player}: {game.score} points in {len(game.turns)} turns"
    failed = (
        f"; {len(game.failures)} failed, last with {game.failures[-1]}" if game.failures else ""
    )
    return Text(plain(f"{line} ({game.ended}){failed}"))


def _heading(results: Results) -> Text:
    warning = f"{MOCK_WARNING}\n" if results.mocked else ""
    return Text.assemble((warning, "bold red"), cast(results, plain))


def _panel(game: Game) -> Panel:
    lines = [Text().join(map(_tile, row)) for row in rows(game.board)]
    last = (game.turns[-1].move or "failed") if game.turns else ""
    facts = [
        f"turn {len(game.turns)} {last}",
        f"score {game.score}",
        f"{game.seconds:.1f} s",
        f"{game.calls} calls",
        f"{len(game.failures)} failed",
    ]
    return Panel(Group(*lines, Text("\n".join(facts))), title=game.player, width=20)


def _tile(tile: int) -> Text:
    shade = _SHADES[min(tile.bit_length() - 2, len(_SHADES) - 1)]
    return Text(f"{tile or '·':^4}", f"color(16) on color({shade})" if tile else "dim")
