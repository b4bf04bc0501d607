"""Options that several commands share."""

from pathlib import Path

import click

REPORTS = Path("jevparity-report")
PATH = click.Path(path_type=Path)
strict = click.option("--strict", is_flag=True, help="Let SHOULD failures block too.")
known = click.option(
    "--known", multiple=True, metavar="FILE", help="Known failures to lay over the ports."
)
sdk = click.option(
    "--sdk", metavar="VERSION|PATH", help="Another release, or a working copy, of a real SDK."
)
python = click.option(
    "--python",
    metavar="PATH",
    help="The interpreter for a FILE.py. Default: the active environment's, or else the kit's.",
)
seed = click.option(
    "--seed", type=click.IntRange(0, 2**53), help="Seed of the fresh values. Default: a new one."
)
out = click.option("--out", type=PATH, default=REPORTS, show_default=True, help="Where reports go.")
ports = click.argument("ports", nargs=-1, metavar="[PORT]...")
every = click.option("--all", "every", is_flag=True, help="Add every bundled port.")
