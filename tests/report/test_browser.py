import re
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from builder._records.releases import Erratum, read_errata
from builder._workflows.steps.exams import open_exam
from tests.support import models
from tests.support.records import make_defect, make_item
from tests.support.releases import Stock, build_sealed_items_with, run, twin_items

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

    def open_page(store, fragment="", ready="#reveal", name="report.html"):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda r: r.is_navigation_request() or faults.append(r.url))
        page.goto((store / name).as_uri() + fragment)
        page.wait_for_selector(ready)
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
    page.locator(".twins button").last.click()
    expect(page.locator(".choice").first).to_contain_text("disguised 0")
    linked = visit(store, page.locator(".permalink").get_attribute("href"))
    expect(linked.locator("#list [aria-pressed=true]")).to_have_text("repair")
    expect(linked.locator(".choice").first).to_contain_text("disguised 0")
    page.fill("#search", "absent")
    expect(page.locator("#item")).to_have_text("No item matches.")
    page.click("[href$=disputed]")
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


def shown_id(page):
    return page.locator(".permalink").inner_text()


def flag(page, expect, name):
    page.fill("#search", name)
    expect(page.locator("#item")).to_contain_text(f"def {name}(")
    page.click("#flag")
    return shown_id(page)


def exported(page, path):
    with page.expect_download() as download:
        page.click("#export")
    download.value.save_as(path)
    return path


@pytest.fixture
def stock(tmp_path, report):
    stock = Stock(tmp_path)
    stock.add(*range(4))
    stock.release()
    report("--out", stock.out)
    return stock


def test_flags_from_two_tabs_add_up(store, visit, expect):
    one, other = visit(store), visit(store)
    for page, name in ((one, "last_1"), (other, "last_2"), (one, "last_3")):
        flag(page, expect, name)
    expect(other.locator("#export")).to_have_text("Export errata (3)")
    one.reload()
    expect(one.locator("#export")).to_have_text("Export errata (3)")


def test_a_patch_keeps_unexported_flags_and_explains_its_gaps(
    stock, report, visit, expect, tmp_path
):
    page = visit(stock.out)
    withdrawn = flag(page, expect, "price_1")
    page.fill("#reason", "Two answers.")
    errata = exported(page, tmp_path / "errata.json")
    waiting = flag(page, expect, "price_2")
    assert run("release", "1.0.1", "--out", stock.out, "--errata", errata).exit_code == 0
    report("--out", stock.out)
    page = visit(stock.out, f"#item-{withdrawn}", ready="#item .note")
    expect(page.locator("#item")).to_contain_text("withdrawn by errata. Two answers.")
    assert [each.id for each in read_errata(exported(page, errata)).items] == [waiting]


def test_the_address_follows_the_screen_and_back_restores_a_search(store, visit, expect):
    page = visit(store, f"#item-{models.make_exam(1)[0].id}")
    expect(page.locator("#item")).to_contain_text("def last_0(")
    for name in ("last_42", "last_17"):
        page.fill("#search", "")
        page.type("#search", name)
        expect(page.locator("#item")).to_contain_text(f"def {name}(")
    copied = visit(store, "#" + page.url.partition("#")[2])
    assert (shown_id(copied), copied.input_value("#search")) == (shown_id(page), "last_17")
    page.fill("#search", "last_33")
    page.go_back()
    expect(page.locator("#search")).to_have_value("last_17")
    expect(page.locator("#item")).to_contain_text("def last_17(")


def test_a_functions_name_finds_it_first(tmp_path, make_store, report, visit, expect):
    names = ["Parser.parse", "parse_all", "Reader.Parse", "caller"]
    defects = [
        make_defect(
            n, symbol=name, symptom="It calls parse.", fixed_at=f"202{n}-01-01T09:00:00.000Z"
        )
        for n, name in enumerate(names)
    ]
    report(make_store(tmp_path, [make_item(defect) for defect in defects]))
    page = visit(tmp_path)
    page.fill("#search", "parse")
    expect(page.locator("#list b")).to_have_text([names[n] for n in (0, 2, 1, 3)])


def test_the_question_is_one_tab_from_the_list(store, visit, expect):
    page = visit(store)
    first = shown_id(page)
    page.focus("#show")
    for key in ("Tab", "ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#item h3")).to_have_text("repair")
    assert shown_id(page) != first
    page.keyboard.press("Tab")
    expect(page.locator("#item")).to_be_focused()


def test_long_options_wrap_on_a_phone_and_can_be_selected(
    tmp_path, make_store, report, visit, expect
):
    choices = [f"line 3: return {'some_long_name + ' * 8}{end}" for end in "abcd"]
    choices[0] = f"line 3:\n-{choices[0]}\n+{choices[1]}"
    report(make_store(tmp_path, [make_item(choices=choices, task="repair")]))
    page = visit(tmp_path)
    page.set_viewport_size({"width": 400, "height": 800})
    for node in page.locator("html, .choice pre").all():
        assert node.evaluate("node => node.scrollWidth <= node.clientWidth")
    text = page.locator(".choice pre").last
    text.dblclick(position={"x": 20, "y": 8})
    box = text.bounding_box()
    page.mouse.move(box["x"] + 60, box["y"] + 8)
    page.mouse.down()
    page.mouse.move(box["x"] + 150, box["y"] + 8)
    page.mouse.up()
    page.wait_for_timeout(700)
    assert page.evaluate("String(getSelection())")
    expect(page.locator("#reveal")).to_be_enabled()


@pytest.mark.parametrize("task", ["trace", "review"])
def test_nothing_names_the_function_that_is_asked_for(tmp_path, make_store, report, visit, task):
    choices = [f"`last_{number}`" for number in range(4)]
    defects = [
        make_defect(n, path=f"file_{n}.py", before="", symptom=f"Case {n}.") for n in range(4)
    ]
    screens = []
    for key in (0, 1):
        item = make_item(replace(defects[key], symptom="It fails."), choices, key, task=task)
        report(make_store(tmp_path, [item], defects))
        screens.append(visit(tmp_path).locator("#items").inner_text())
    assert screens[0] == screens[1]


def test_a_flag_shows_on_the_whole_set(store, visit, expect):
    page = visit(store)
    flag(page, expect, "last_5")
    page.locator(".twins button").last.click()
    expect(page.locator("#twin-flagged")).to_be_visible()
    expect(page.locator(".twins .flagged")).to_have_text("1")
    expect(page.locator("#list .flagged")).to_have_text("locate")
    page.select_option("#show", "flagged")
    expect(page.locator("#found")).to_have_text("3 items about 1 defect")


def test_proved_items_can_be_picked_out(tmp_path, make_store, report, visit, expect):
    evidence = [(), ("fail_to_pass",), ("fail_to_pass", "options_run")]
    report(
        make_store(
            tmp_path, [make_item(make_defect(n, evidence=e)) for n, e in enumerate(evidence)]
        )
    )
    page = visit(tmp_path)
    page.select_option("#show", "proved")
    expect(page.locator("#found")).to_have_text("2 items about 2 defects")
    page.select_option("#show", "run")
    expect(page.locator("#list b")).to_have_text(["last_2"])


def test_the_funnel_says_that_it_counts_defects(stock, visit, expect):
    last = visit(stock.out).locator("#funnel table").first.locator("tr").last
    expect(last).to_have_text(re.compile(r"defects in this release\s+4"))


@pytest.mark.parametrize("shown", ["store", "sealed split"])
def test_errata_from_any_page_are_accepted(tmp_path, monkeypatch, report, visit, shown):
    build_sealed_items_with(monkeypatch, twin_items)
    stock = Stock(tmp_path)
    stock.add(*range(8))
    stock.release(sealed=0.4)
    stock.add(*range(8, 12))
    source = stock.out if shown == "store" else next((stock.out / "sealed").iterdir())
    page = visit(stock.out, name=Path(report(source).stdout.strip()).name)
    for entry in page.locator("#list li").all()[:: 1 if shown == "store" else 99]:
        entry.click()
        page.wait_for_selector(f".permalink[href='#{page.url.partition('#')[2]}']")
        page.click("#flag")
    errata = exported(page, tmp_path / "errata.json")
    assert run("release", "1.0.1", "--out", stock.out, "--errata", errata).exit_code == 0
    remembered = (stock.out / "errata.jsonl").read_text()
    assert all(each.id in remembered for each in read_errata(errata).items)
    assert stock.folder("1.0.1").is_dir()
