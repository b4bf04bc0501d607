"""report.html, in a real browser."""

import pytest
from msgspec.structs import replace

from jevparity.gating.policy import Policy
from jevparity.running.publishing import publish
from tests.browser import NARROW, WIDE, accessibility_faults, chromium, scrolls_sideways
from tests.stored.runs import stored_run
from tests.support import Run, patched_port, unruly_port

pytestmark = pytest.mark.slow
PORTS = ("reference", "sample-go", "toolnexus-python", "typesafe-python")


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    publish(stored_run(*PORTS), Policy(), folder)
    return (folder / "report.html").as_uri()


@pytest.fixture
def page(browser, address):
    with browser.new_context(
        viewport=WIDE, permissions=["clipboard-read", "clipboard-write"]
    ) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        yield page
        assert errors == []


def shown(page, selector, attribute):
    return page.locator(f"{selector}:visible").evaluate_all(
        "(elements, name) => elements.map((element) => element.getAttribute(name))", attribute
    )


def focused_finding(page):
    return page.evaluate("document.activeElement.closest('.finding[open]')?.dataset")


@pytest.mark.parametrize(("viewport", "scheme"), [(WIDE, "light"), (NARROW, "dark")])
def test_it_is_accessible_and_fits(page, viewport, scheme):
    page.set_viewport_size(viewport)
    page.emulate_media(color_scheme=scheme)
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert not scrolls_sideways(page)
    cut = (
        "[...document.querySelectorAll('td, th')].filter((c) => c.scrollWidth > c.clientWidth + 1)"
    )
    assert page.evaluate(f"{cut}.map((cell) => cell.textContent)") == []
    assert accessibility_faults(page) == {}


def test_every_link_has_its_target_and_every_failing_cell_a_link(page):
    links = "[...document.links].map((link) => link.hash.slice(1))"
    assert page.evaluate(f"{links}.filter((id) => !document.getElementById(id))") == []
    assert page.locator("td.fail").count() == page.locator("td.fail a").count() > 20


@pytest.mark.parametrize(
    "link",
    ["#answers a[href*=deny-only]", "#checks .fail a[href*=deny]", "#matrix a[href*=deny-only]"],
)
def test_a_key_opens_a_finding_whose_address_survives_a_reload(page, link):
    page.locator(link).press("Enter")
    assert focused_finding(page)["requirements"] == "guard.deny-only"
    page.reload()
    assert focused_finding(page)["requirements"] == "guard.deny-only"


def test_filters_survive_a_reload_and_back(page):
    page.locator("[name=text]").press_sequentially("secret")
    page.select_option("[name=port]", "typesafe-python")
    page.check("[name=trouble]")
    page.reload()
    assert shown(page, "#matrix tbody tr", "data-id") == ["secret.not-disclosed"]
    # This finding is another port's, so the filters give way.
    page.click("#checks .fail a[href*=deny]")
    assert focused_finding(page)["port"] == "toolnexus-python"
    page.go_back()
    assert set(shown(page, ".finding", "data-port")) == {"typesafe-python"}
    for _ in range(3):
        page.go_back()
    assert page.input_value("[name=text]") == ""
    assert len(shown(page, "#matrix th[data-port]", "data-port")) == len(PORTS)


def test_find_matches_the_pages_words_and_port_names(page):
    page.fill("[name=text]", "Typesafe-Python")
    assert set(shown(page, ".finding", "data-port")) == {"typesafe-python"}
    assert shown(page, "#matrix th[data-port]", "data-port") == ["typesafe-python"]
    page.fill("[name=text]", "byte identity")
    assert "canonical.arrays" in shown(page, "#matrix tbody tr", "data-id")
    page.fill("[name=text]", "leak toolnexus")
    assert "secret.redirect" in shown(page, ".finding", "data-requirements")
    page.fill("[name=text]", "zebra")
    assert page.inner_text("#matches").startswith("Nothing matches")


def test_the_button_copies_the_rerun_command(page):
    page.click("#checks .fail a[href*=deny]")
    page.locator(".finding[open] button").press("Enter")
    page.get_by_text("Copied.").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == page.inner_text("[open] .rerun pre")


def test_thirty_ports_keep_their_names_in_view_on_a_phone(page, tmp_path):
    report = stored_run(*PORTS)
    report.ports = [replace(report.ports[n % len(PORTS)], name=f"sdk-{n}") for n in range(30)]
    publish(report, Policy(), tmp_path)
    page.set_viewport_size(NARROW)
    page.goto((tmp_path / "report.html").as_uri() + "#requirements")
    assert not scrolls_sideways(page)
    page.evaluate("document.getElementById('matrix').parentElement.scrollTo(1e5, 1e5)")
    frame = page.locator(".scroll:has(#matrix)").bounding_box()
    row, column, cell = (
        page.locator(f"#matrix {part}").last.bounding_box()
        for part in ("tbody th", "thead th", "td")
    )
    assert (row["x"], column["y"]) == pytest.approx((frame["x"], frame["y"]), abs=2)
    assert cell["x"] >= row["x"] + row["width"] - 1


def test_a_byte_diff_is_shown_once_and_nothing_is_fetched(page, tmp_path):
    port = patched_port(tmp_path / "port", "html-escaping")
    run, fetched = Run(tmp_path / "out", port, "reference", "-k", "fixture/hardened"), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((run.out / "report.html").as_uri())
    page.click("#mandated td.fail a")
    assert page.locator(".diff:visible mark").all_inner_texts() == ["<", "\\"]
    assert page.inner_text(".finding[open]").count("First difference") == 1
    assert len(fetched) == 1


def test_the_page_runs_nothing_from_an_adapter(page, tmp_path):
    port = unruly_port(tmp_path / "port", "markup", name="<img src=x onerror=alert(1)>")
    page.goto((Run(tmp_path / "out", port, "-k", "fixture/base").out / "report.html").as_uri())
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert "<script>alert(1)</script>" in page.locator("body").text_content()
