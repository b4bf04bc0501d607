"""The built site, in a real browser. Its scoreboard is filled up to thirty SDKs."""

import shutil
import subprocess
import sys
from itertools import cycle

import pytest
from msgspec.structs import replace

import jevjudge
from jevparity.ports.languages import languages
from scripts.manual import scoreboard
from scripts.manual.scoring import Sdk
from tests.browser import NARROW, WIDE, accessibility_faults, chromium, scrolls_sideways
from tests.support import ROOT

pytestmark = pytest.mark.slow
SOURCES = ("docs", "drivers", "examples", "fixtures", "reference", "reports", "scripts")
ROWS = ".scoreboard tbody tr:visible"


@pytest.fixture(scope="module")
def sdks():
    real = scoreboard.committed_sdks()
    more = zip(range(len(real), 30), cycle(real))
    return real + [Sdk(replace(sdk.verdict, driver=f"copy-{n}"), sdk.audit) for n, sdk in more]


@pytest.fixture(scope="module")
def site(tmp_path_factory, sdks):
    """Zensical builds only inside the project, so this is a copy. A broken link fails it."""
    root = tmp_path_factory.mktemp("project")
    for folder in SOURCES:
        shutil.copytree(ROOT / folder, root / folder)
    for file in ("mkdocs.yml", "README.md"):
        shutil.copy(ROOT / file, root)
    for path, text in scoreboard.files(sdks).items():
        (root / path.relative_to(ROOT)).write_text(text, "utf-8")
    command = [sys.executable, "-m", "zensical", "build", "--strict"]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return root / "site"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, site):
    with browser.new_page() as page:

        def opened(name, viewport=WIDE, scheme="light"):
            page.set_viewport_size(viewport)
            page.emulate_media(color_scheme=scheme)
            page.goto((site / name).as_uri())
            return page

        yield opened


def test_snippets_and_macros_are_filled_in_and_indexed(site):
    index = (site / "search.json").read_text("utf-8")
    assert "guard.deny-only" in index
    assert "--8" not in index, "a snippet was not included"
    assert "Three ways in" in (site / "index.html").read_text("utf-8")
    recipes = (site / "judge-recipe.html").read_text("utf-8")
    assert [each.title for each in languages().values() if each.recipe.file not in recipes] == []


def test_the_api_reference_has_every_name(site):
    page = (site / "api.html").read_text("utf-8")
    assert [name for name in jevjudge.__all__ if f'id="jevjudge.{name}"' not in page] == []


def test_no_requirement_id_is_broken_on_a_phone(visit):
    count_lines = """(ids) => ids.map((id) => {
        const range = document.createRange();
        range.selectNode(id.firstChild);
        return range.getClientRects().length;
    })"""
    ids = visit("requirements.html", NARROW).locator("article :is(h3, code)")
    assert set(ids.evaluate_all(count_lines)) == {1}


@pytest.mark.parametrize("name", ["scoreboard.html", "scoreboard/toolnexus-python.html"])
@pytest.mark.parametrize(("viewport", "scheme"), [(WIDE, "light"), (NARROW, "dark")])
def test_the_scoreboard_is_accessible_and_fits(visit, name, viewport, scheme):
    page = visit(name, viewport, scheme)
    assert (page.get_attribute("body", "data-md-color-scheme") == "slate") == (scheme == "dark")
    assert not scrolls_sideways(page)
    assert accessibility_faults(page, "article") == {}


def test_every_column_for_clients_shows_at_once_on_a_laptop(visit):
    frame = visit("scoreboard.html").locator(".scoreboard .md-typeset__scrollwrap").first
    assert frame.evaluate("(frame) => frame.scrollWidth <= frame.clientWidth")


def test_filters_narrow_the_tables_and_survive_a_reload(visit, sdks):
    page = visit("scoreboard.html")
    page.get_by_label("Profile").select_option("client")
    page.get_by_label("Language").select_option("Python")
    page.get_by_label("Passes").select_option("state.order")
    page.reload()
    fitting = {
        sdk.verdict.driver
        for sdk in sdks
        if "client" in sdk.verdict.profiles
        and sdk.verdict.language == "Python"
        and sdk.outcome("state.order") == "pass"
    }
    assert set(page.locator(f"{ROWS} td:first-child a").all_inner_texts()) == fitting != set()


def test_a_failing_mark_leads_to_its_finding(visit):
    page = visit("scoreboard.html")
    page.locator(f"{ROWS} a[href$='toolnexus-python.html#guarddeny-only']").first.press("Enter")
    assert page.inner_text("h3:target").startswith("guard.deny-only")
