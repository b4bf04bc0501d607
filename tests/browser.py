"""A real browser, and what every page must pass in it."""

import shutil
from contextlib import contextmanager

from tests.support import need_programs

WIDE, NARROW = {"width": 1366, "height": 900}, {"width": 390, "height": 844}


@contextmanager
def chromium():
    need_programs("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def accessibility_faults(page, within="html"):
    """What axe-core finds, with the first element of each kind of fault."""
    from axe_playwright_python.sync_playwright import Axe

    violations = Axe().run(page, context=within).response["violations"]
    return {violation["id"]: violation["nodes"][0]["html"] for violation in violations}


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")
