import shutil

import pytest
from msgspec.structs import replace

from builder._records.releases import Erratum, read_errata
from builder._workflows.steps.exams import open_exam
from tests.support import models
from tests.support.records import make_defect, make_item

pytestmark = pytest.mark.integration

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><b id=planted>"
QUESTION = (
    "> It raises `IndexError`.\n\n```python\ndef last(items):\n    return 1  # why\n```\n\nWhere?"
)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "These tests need chromium on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a store's page. Any error, policy violation or request fails the test."""
    context, faults = browser.new_context(offline=True), []

    def open_page(store, fragment=""):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda r: r.is_navigation_request() or faults.append(r.url))
        page.goto((store / "report.html").as_uri() + fragment)
        page.wait_for_selector("#reveal")
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect


@pytest.fixture(scope="module")
def store(tmp_path_factory, make_store, report):
    newest = make_defect(500, fixed_at="2026-12-20T09:00:00.000Z")
    items = [make_item(newest, answer=2, question=QUESTION), *models.make_exam(70)]
    folder = make_store(tmp_path_factory.mktemp("store"), items, [newest])
    for name in ("first", "second"):
        run = models.simulate(models.understands(1, name), items)
        open_exam(folder).keep(replace(run, picks=run.picks | {items[0].id: "B"}))
    report(folder)
    return folder


def test_the_answer_and_the_fix_come_on_request(store, visit, expect):
    page = visit(store)
    expect(page.locator("#item .keyword")).to_have_text(["def", "return"])
    expect(page.locator("#item .quote code")).to_have_text("IndexError")
    expect(page.locator("#item .comment")).to_have_text("# why")
    expect(page.locator("#item .right, #item .why, #fix *")).to_have_count(0)
    page.locator(".choice").first.click()
    expect(page.locator(".choice.right b")).to_have_text("C")
    expect(page.locator(".choice.wrong b")).to_have_text("A")
    expect(page.locator(".choice").nth(1).locator(".badge")).to_have_text(["first", "second"])
    expect(page.locator("#fix .added")).to_contain_text("len(items) - 1")
    defect = make_defect(500)
    expect(page.locator("#fix a")).to_have_attribute(
        "href", f"{defect.repo}/commit/{defect.commit}"
    )


def test_search_filters_and_links(store, visit, expect):
    page = visit(store)
    found = page.locator("#found")
    expect(found).to_have_text("421 items about 71 defects")
    page.locator("#list li").last.scroll_into_view_if_needed()
    expect(page.locator("#list li")).to_have_count(71)
    page.fill("#search", "LAST_42(items)")
    expect(found).to_have_text("6 items about 1 defect")
    page.select_option("#task", "repair")
    expect(found).to_have_text("3 items about 1 defect")
    page.get_by_role("button", name="disguised").click()
    expect(page.locator(".choice").first).to_contain_text("disguised 0")
    linked = visit(store, page.locator(".permalink").get_attribute("href"))
    expect(linked.locator("#found")).to_have_text("1 item about 1 defect")
    expect(linked.locator(".choice").first).to_contain_text("disguised 0")
    page.fill("#search", "absent")
    expect(page.locator("#item")).to_have_text("No item matches.")
    page.click("[data-show=disputed]")
    expect(page.locator("#list b")).to_have_text(["last_500"])


def test_flags_outlive_the_page_and_export_as_errata(store, visit, expect, tmp_path):
    page = visit(store)
    flagged = page.locator(".permalink").inner_text()
    page.click("#flag")
    page.fill("#reason", 'B is right "too"')
    page.locator("#list li").nth(1).click()
    expect(page.locator(".permalink")).not_to_have_text(flagged)
    page.click("#flag")
    page.click("#flag")
    page.reload()
    expect(page.locator("#export")).to_have_text("Export errata (1)")
    with page.expect_download() as download:
        page.click("#export")
    download.value.save_as(tmp_path / "errata.json")
    errata = read_errata(tmp_path / "errata.json")
    assert errata.items == (Erratum(id=flagged, reason='B is right "too"'),)


def test_mined_text_stays_text(tmp_path, make_store, report, visit, expect):
    names = ("repo", "commit", "path", "symbol", "kind", "language", "license", "before")
    defect = make_defect(**dict.fromkeys(names, MARKUP), evidence=(MARKUP,))
    question = f"{MARKUP} `{MARKUP}` \u202e\n```c\n{MARKUP}\n```"
    item = make_item(defect, (MARKUP, "b"), question=question, rationales=(MARKUP, MARKUP))
    store = make_store(tmp_path, [item], [defect])
    open_exam(store).keep(models.simulate(models.understands(1, MARKUP), [item]))
    report(store)
    page = visit(store)
    page.click("#reveal")
    expect(page.locator("#item pre.code").first).to_have_text(MARKUP)
    expect(page.locator("#item")).to_contain_text("\\u202e")
    expect(page.locator("img, #planted, #fix a")).to_have_count(0)
    assert page.title() != "run"


def test_20000_items_do_not_become_20000_nodes(
    tmp_path, make_store, report, visit, expect, monkeypatch
):
    monkeypatch.setattr("builder._workflows.report._audit", lambda *_: {})
    report(make_store(tmp_path, models.make_exam(3400)))
    page = visit(tmp_path)
    expect(page.locator("#found")).to_have_text("20,400 items about 3,400 defects")
    assert page.locator("*").count() < 2000
    page.fill("#search", "last_3396")
    expect(page.locator("#item")).to_contain_text("def last_3396")
