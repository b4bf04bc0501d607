"""Remakes the committed verdicts, the scoreboard's pages and the README's picture from a run.

    jevparity run --all --out report && python scripts/scoreboard.py report

An SDK that is in none of the reports keeps the verdict that it has. The picture needs Chromium.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import click
from generate import write_generated
from manual import DOCS, ROOT, verdicts
from playwright.sync_api import sync_playwright

from jevparity.errors import KitError
from jevparity.ports.audit import real_sdks
from jevparity.results import load_report

PICTURE = DOCS / "images/scoreboard.png"


@click.command(help=__doc__)
@click.argument("reports", nargs=-1, required=True, type=click.Path(path_type=Path))
def main(reports: tuple[Path, ...]) -> None:
    chromium = shutil.which("chromium")
    if chromium is None:
        raise click.ClickException("the picture needs `chromium` on PATH")
    drivers = real_sdks()
    try:
        fresh = [v for path in reports for v in verdicts.verdicts_in(load_report(path), drivers)]
    except KitError as error:
        raise click.ClickException(str(error)) from None
    latest = {verdict.driver: verdict for verdict in [*verdicts.load(), *fresh]}
    verdicts.save([latest[driver] for driver in drivers if driver in latest])
    write_generated()
    take_picture(chromium)
    click.echo(f"Verdicts remade: {len(fresh)} of {len(drivers)}")
    if missing := [driver for driver in drivers if driver not in latest]:
        click.echo(f"No verdict yet: {', '.join(missing)}")


def take_picture(chromium: str) -> None:
    """The scoreboard as the site shows it, down to the end of its first table."""
    build = [sys.executable, "-m", "zensical", "build", "--clean"]
    if subprocess.run(build, cwd=ROOT, check=False).returncode:
        raise click.ClickException("the site did not build, so the picture is as it was")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1366, "height": 1400})
        page.goto((ROOT / "site/scoreboard.html").as_uri())
        table = page.locator(".scoreboard").first.bounding_box()
        bottom = table["y"] + table["height"]
        page.screenshot(path=PICTURE, clip={"x": 0, "y": 0, "width": 1366, "height": bottom})


if __name__ == "__main__":
    main()
