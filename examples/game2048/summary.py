"""The results as Markdown."""

from collections import Counter
from collections.abc import Callable
from statistics import mean, median

from .records import MOCK_MODELS, Game, Results
from .text import code

MOCK_WARNING = "A mock played. Its moves are made up, and say nothing about any model."


def markdown(results: Results) -> str:
    paragraphs = [
        f"**{MOCK_WARNING}**" if results.mocked else "",
        f"{cast(results, code)} {conditions(results)}",
        f"Note: {code(results.note)}" if results.note else "",
        _table(results),
        "A cell with brackets is a mean over the seeds, then the lowest and the highest. "
        "The other counts are totals.",
        "\n".join(
            f"- {player} failed {count} × with {code(error)}"
            for player, games in results.by_player().items()
            for error, count in Counter(e for game in games for e in game.failures).most_common(5)
        ),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def cast(results: Results, quoted: Callable[[str], str]) -> str:
    """Who answered."""

    def named(models: list[str]) -> str:
        return ", ".join(f"{'the mock ' * (m in MOCK_MODELS)}{quoted(m)}" for m in models)

    judges, llms = results.models("judge"), results.models("llm")
    parts = [
        f"Judge: {named(judges)}, style {results.judge_style}." if judges else "",
        f"Chat model: {named(llms)}." if llms else "",
    ]
    return " ".join(filter(None, parts)) or "No model answered."


def conditions(results: Results) -> str:
    seeds = ", ".join(map(str, dict.fromkeys(game.seed for game in results.games)))
    plans = f", a new strategy every {results.plan_every}" * ("hybrid" in results.by_player())
    return f"Seeds {seeds}; at most {results.cap} turns a game{plans}. Played on {results.date}."


def measures(games: list[Game]) -> dict[str, str]:
    turns = [turn for game in games for turn in game.turns]
    choices = [turn for turn in turns if turn.move and " " in turn.legal]
    first = sum(turn.move == turn.legal.split()[0] for turn in choices)
    costs = [game.cost for game in games if game.cost is not None]
    endings = Counter(game.ended for game in games)
    return {
        "Score": _spread([game.score for game in games]),
        "Largest tile": _spread([max(game.board) for game in games]),
        "Empty cells at the end": _spread([game.board.count(0) for game in games], 1),
        "Wall clock, s": _spread([game.seconds for game in games], 1),
        "Median turn, ms": f"{1000 * median([turn.seconds for turn in turns] or [0]):,.1f}",
        "Turns": f"{len(turns):,}",
        "Failed turns": f"{sum(len(game.failures) for game in games):,}",
        "Took the first option": f"{first / len(choices):.0%}" if choices else "no choices",
        "Judge calls": f"{sum(game.judge.calls for game in games):,}",
        "Chat calls": f"{sum(game.llm.calls for game in games):,}",
        "Cost, dollars": f"{sum(costs):.4g}" if len(costs) == len(games) else "not reported",
        "Ended by": ", ".join(f"{ending} ({count})" for ending, count in endings.items()),
    }


def rows(results: Results) -> list[list[str]]:
    """A heading, then a row for each measure, with a column for each player."""
    columns = {player: measures(games) for player, games in results.by_player().items()}
    names = next(iter(columns.values()), {})
    return [["", *columns], *([name, *(c[name] for c in columns.values())] for name in names)]


def _table(results: Results) -> str:
    heading, *body = rows(results)
    lines = [heading, ["---", *["--:"] * (len(heading) - 1)], *body]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _spread(values: list[float], digits: int = 0) -> str:
    low, middle, high = (f"{pick(values):,.{digits}f}" for pick in (min, mean, max))
    return f"{middle} ({low}–{high})"
