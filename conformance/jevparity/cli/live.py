"""`jevparity live`."""

import json
import math
from pathlib import Path

import click

from jevparity.cli import options
from jevparity.cli.endings import INTERRUPTED
from jevparity.errors import KitError

_COUNT = click.IntRange(1)


@click.command(context_settings={"show_default": True})
@click.option("--systemone", metavar="URL", help="A System One base URL, with its /v1.")
@click.option("--model", default="jev-latest", help="The System One model.")
@click.option("--key-env", metavar="VAR", help="The variable that holds the System One key.")
@click.option("--llm", metavar="URL", help="An OpenAI-compatible base URL, with its /v1.")
@click.option("--llm-model", default="default", help="The chat model.")
@click.option("--llm-key-env", metavar="VAR", help="The variable that holds the chat model's key.")
@click.option("--llm-params", default="{}", metavar="JSON", help="Joins each chat request.")
@click.option("--logprobs/--no-logprobs", default=True, help="Ask the chat model for logprobs.")
@click.option("--probes", type=options.PATH, help="A TOML file of your own calls and boundaries.")
@click.option("--repeats", type=_COUNT, default=12, help="How often to make each call.")
@click.option("--max-calls", type=_COUNT, default=120, help="The cap. Retries count too.")
@click.option("--retries", type=click.IntRange(0), default=2, help="Retries of one call.")
@click.option("--timeout", default=60.0, help="Seconds for one attempt.")
@click.option("--corpus", type=options.PATH, help="Save replies here, for the static backend.")
@click.option("--note", default="", help="Kept with the results, such as the hardware.")
@click.option("--dry-run", is_flag=True, help="Say what would be sent where, and send nothing.")
@options.out
def live(
    *,
    systemone: str | None,
    model: str,
    key_env: str | None,
    llm: str | None,
    llm_model: str,
    llm_key_env: str | None,
    llm_params: str,
    logprobs: bool,
    probes: Path | None,
    repeats: int,
    max_calls: int,
    retries: int,
    timeout: float,
    corpus: Path | None,
    note: str,
    dry_run: bool,
    out: Path,
) -> None:
    """Measure real servers: latency, tokens, cost, spread and clearance.

    It calls only the URLs that you give, and sends a key only if you name its variable. Give
    both URLs to compare the backends. It checks the shape of replies, and never a number.

    Exit status: 1 if a reply was malformed; else 2 if a call failed or was not made; else 0.
    """
    from jevparity.cli.progress import progress_display
    from jevparity.live import measuring, report
    from jevparity.live.calling import Limits
    from jevparity.live.probes import BUNDLED, load_probes
    from jevparity.live.targets import Target
    from jevparity.reports.text import one_line

    if not 0 < timeout < math.inf:
        raise KitError("--timeout takes a positive number of seconds")
    targets = []
    if systemone is not None:
        targets.append(Target("systemone", systemone, model, key_env))
    if llm is not None:
        targets.append(Target("llm", llm, llm_model, llm_key_env, _params(llm_params), logprobs))
    limits = Limits(repeats, max_calls, retries, timeout)
    run = measuring.Run(targets, load_probes(probes or BUNDLED), limits)
    click.echo(run.announcement())
    if dry_run:
        return
    for path in filter(None, (out / "live.json", out / "live.md", corpus)):
        measuring.check_writable(path)
    with progress_display("calls") as progress:
        measured = run.measure(one_line(note), progress)
    measuring.save(measured, out)
    click.echo("\n".join(report.terminal(measured)))
    click.echo(f"Reports: {out / 'live.md'}, {out / 'live.json'}")
    if corpus:
        count = run.save_corpus(corpus)
        saved = f"{count} of {len(run.probes)} probes from {targets[0].style} in {corpus}"
        click.echo(f"Corpus: {saved if count else 'not written, since no reply was valid'}")
    interrupted = measured.backends[0].stopped == measuring.INTERRUPTED
    raise SystemExit(INTERRUPTED if interrupted else measured.status)


def _params(text: str) -> dict[str, object]:
    try:
        params = json.loads(text)
        json.dumps(params, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise KitError(f"--llm-params is not JSON: {error}") from None
    if not isinstance(params, dict):
        raise KitError('--llm-params takes a JSON object, such as {"temperature": 0}')
    return params
