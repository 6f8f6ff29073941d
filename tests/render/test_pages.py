import shutil

import pytest
from playwright.sync_api import Error, sync_playwright
from support import CAREFUL, HASTY, MARKUP, PLAIN, ROOT, edit, load, save


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        try:
            launched = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error:
            pytest.skip("needs Chromium: install it, or run `playwright install chromium`")
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Fails the test if a page throws or asks for anything but itself."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_page(path):
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert not faults


def listed(page):
    return page.locator("#list a").evaluate_all("links => links.map(link => link.dataset.id)")


def fits(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    return page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_report_of_two_systems(cli, visit, tmp_path, demo):
    assert cli("report", CAREFUL, HASTY, "--demo", "-o", tmp_path / "report.html").code == 0
    page = visit(tmp_path / "report.html")
    assert "82.98" in page.inner_text("#scores") and page.locator("svg polyline").count() == 2
    careful, hasty = (demo.score(path).per_dialogue for path in (CAREFUL, HASTY))
    page.select_option("#outcome", label="careful wins, hasty loses")
    assert listed(page) == [name for name in careful if careful[name]["success"] > hasty[name]["success"]]
    assert page.locator(".turn").first.locator(".side").count() == 2
    page.select_option("#outcome", "")
    page.select_option("#cause", "train: wrong entity (day)")
    assert {"demo0023", "demo0028"} <= set(listed(page)) < set(careful)
    page.select_option("#cause", "")
    page.fill("#search", "DEMO0024.json")
    assert listed(page) == ["demo0024"] == [page.inner_text("#dialogue h3")]
    (example := page.locator(".causes a").first).click()
    page.wait_for_function("id => document.querySelector('#dialogue h3').textContent === id", arg=example.inner_text())
    assert fits(page, 1300) and fits(page, 380)


def test_markup_stays_text(cli, visit, tmp_path):
    predictions = load(CAREFUL)
    predictions["demo0021"][0].update(response=MARKUP, state={MARKUP: {MARKUP: MARKUP}})
    name = '<img src=x onerror="window.ran=1">'
    assert cli("report", save(tmp_path / f"{name}.json", predictions), "--demo", "-o", tmp_path / "r.html").code == 0
    page = visit(tmp_path / "r.html")
    assert MARKUP in page.inner_text("#dialogue") and name in page.inner_text("#scores")
    assert page.locator("img").count() == 0 and page.evaluate("window.ran") is None


def test_a_report_across_tracks(cli, visit, tmp_path, gold):
    states = save(tmp_path / "states.json", {name: [{"state": t["state"]} for t in ts] for name, ts in gold.items()})
    assert cli("report", states, PLAIN, "--demo", "-o", tmp_path / "r.html").code == 0
    assert len(listed(visit(tmp_path / "r.html"))) == 10


def test_the_leaderboard_page_sorts(cli, visit, tmp_path):
    root = shutil.copytree(ROOT / "leaderboards", tmp_path / "boards")
    edit(root / "end-to-end" / "damd.json", lambda entry: entry.update(system=MARKUP))
    assert cli("leaderboard", "build", "--root", root, "--tables-only").code == 0
    page = visit(root / "index.html")
    table = page.locator("table.ranking", has_text="SOLOIST").first

    def column(number):
        return table.locator(f"tbody td:nth-child({number})").all_inner_texts()

    assert MARKUP in column(2) and page.locator("img").count() == 0
    assert table.locator("tbody .interval").count() == 4 * len(column(1))
    for descending in (True, False):
        table.get_by_role("button", name="BLEU").click()
        scores = [float(text.split()[0]) for text in column(6)]
        assert scores == sorted(scores, reverse=descending)
    assert fits(page, 380)
