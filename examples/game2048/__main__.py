"""The command line."""

import json
import os
import time
from datetime import date
from pathlib import Path
from typing import Any

import click
from rich.console import Console
from rich.live import Live

from jevjudge import ConfigurationError

from . import files, screen
from .board import opening
from .lineup import PLAYERS, Lineup
from .models import Server
from .play import play
from .records import Game, Results

PATH = click.Path(path_type=Path)
COUNT = click.IntRange(1)
INTERRUPTED = 130


def _json_object(text: str) -> dict[str, Any]:
    if not isinstance(value := json.loads(text), dict):
        raise ValueError("it is not a JSON object")
    return value


@click.command(context_settings={"show_default": True, "help_option_names": ["-h", "--help"]})
@click.option("--systemone", metavar="URL", help="The judge's base URL. Without it, --llm judges.")
@click.option("--model", default="jev-latest", help="The System One model.")
@click.option("--key-env", metavar="VAR", help="The variable that holds the System One key.")
@click.option("--llm", metavar="URL", help="An OpenAI-compatible base URL.")
@click.option("--llm-model", default="default", help="The chat model.")
@click.option("--llm-key-env", metavar="VAR", help="The variable that holds the chat model's key.")
@click.option(
    "--llm-params", type=_json_object, default="{}", metavar="JSON", help="Joins each chat request."
)
@click.option("--logprobs/--no-logprobs", default=True, help="Whether an llm judge asks for them.")
@click.option("--player", "chosen", type=click.Choice(PLAYERS), multiple=True, help="Only these.")
@click.option("--seeds", type=COUNT, default=3, help="Play seeds 1 to this.")
@click.option("--moves", type=COUNT, default=500, help="The most turns in a game.")
@click.option("--plan-every", type=COUNT, default=20, help="Moves between the hybrid's strategies.")
@click.option("--watch", is_flag=True, help="Show the boards as they are played.")
@click.option("--note", default="", help="Kept with the results, such as the hardware.")
@click.option("--out", type=PATH, default="jevparity-report/game", help="Where the results go.")
@click.option("--chart", type=PATH, help="An .svg or .png file.  [default: OUT/chart.svg]")
@click.option("--redraw", is_flag=True, help="Play nothing; report on OUT/results.json again.")
def main(**given: Any) -> None:
    """Play 2048 with each player that the given servers allow, on the same seeded boards.

    Exit status: 1 if a turn failed; 2 for bad input; 130 if interrupted; else 0.
    """
    out, console = given["out"], Console(highlight=False)
    picture = given["chart"] or out / "chart.svg"
    if picture.suffix not in (".svg", ".png"):
        raise click.UsageError("--chart takes an .svg or .png file")
    try:
        from .chart import draw
    except ModuleNotFoundError as error:
        raise click.UsageError(f"the chart needs {error.name}: install the `game` extra") from None
    results = files.load(out / "results.json") if given["redraw"] else _match(given, console)
    files.save(results, out)
    files.write(picture, draw(results, picture.suffix[1:]))
    console.print(screen.standings(results))
    click.echo(f"Results: {out / 'results.json'}, {out / 'results.md'}, {picture}")
    if any(game.ended == "interrupted" for game in results.games):
        raise SystemExit(INTERRUPTED)
    raise SystemExit(int(any(game.failures for game in results.games)))


def _match(given: dict[str, Any], console: Console) -> Results:
    lineup, cap = _lineup(given), given["moves"]
    names = _names(lineup, given["chosen"])
    games = [
        Game(name, seed, opening(seed)) for seed in range(1, given["seeds"] + 1) for name in names
    ]
    try:
        players = [lineup.player(game) for game in games]
    except ConfigurationError as error:
        raise click.UsageError(str(error)) from None
    results = Results(
        format=1,
        date=date.today().isoformat(),
        note=given["note"],
        cap=cap,
        plan_every=lineup.plan_every,
        judge_style=lineup.judge_style,
        llm_params=given["llm_params"],
        games=[],
    )
    files.check_writable(given["out"])
    calls = sum(lineup.most_calls(game.player, cap) for game in games)
    click.echo(f"Players: {', '.join(names)}. Up to {calls:,} calls, if none fails.")
    watching = given["watch"] and console.is_terminal
    try:
        with Live(console=console, auto_refresh=False, transient=True) as live:
            for game, player in zip(games, players, strict=True):
                results.games.append(game)
                for turn in play(game, player, cap):
                    if watching:
                        live.update(screen.boards(results), refresh=True)
                        time.sleep(max(0, screen.FRAME_SECONDS - turn.seconds))
                console.print(screen.ending(game), soft_wrap=True)
                if game.calls:  # What was paid for is kept, whatever happens next.
                    files.save(results, given["out"])
    except KeyboardInterrupt:
        click.echo("Interrupted.", err=True)
    return results


def _lineup(given: dict[str, Any]) -> Lineup:
    key, llm_key = _key(given["key_env"], "--key-env"), _key(given["llm_key_env"], "--llm-key-env")
    if key and key == llm_key:
        raise click.UsageError("the System One key is never sent to --llm: give that its own key")
    systemone = llm = None
    if given["systemone"]:
        systemone = Server(given["systemone"], given["model"], given["key_env"])
    if given["llm"]:
        llm = Server(given["llm"], given["llm_model"], given["llm_key_env"], given["llm_params"])
    return Lineup(systemone, llm, given["plan_every"], given["logprobs"])


def _key(variable: str | None, option: str) -> str | None:
    if variable is None:
        return None
    if key := os.environ.get(variable, "").strip():
        return key
    # Not quoted, in case it is the key itself.
    raise click.UsageError(f"{option} takes the name of a variable that is set, not the key")


def _names(lineup: Lineup, chosen: tuple[str, ...]) -> list[str]:
    if missing := [name for name in chosen if name not in lineup.available]:
        needs = "--systemone or --llm" if missing[0] == "judge-only" else "--llm"
        raise click.UsageError(f"{missing[0]} needs {needs}")
    if not chosen and lineup.available != PLAYERS:
        click.echo("Give --llm for all four players.")
    # The heuristic is the floor, so it always plays.
    return [name for name in lineup.available if name in (chosen or PLAYERS) or name == "heuristic"]


if __name__ == "__main__":
    main(prog_name="python -m examples.game2048")
