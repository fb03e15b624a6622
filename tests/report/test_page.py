import base64
import gzip
import json
import re

import pytest
from msgspec.structs import replace

from builder._report.catalogue import commit_url
from builder._report.charts import MOST_BARS, mix
from builder._report.vocabulary import vocabulary
from builder._scoring import Sheet
from builder._workflows.steps.exams import open_exam
from tests.support import models
from tests.support.records import make_defect, make_item

MARKUP = "</script><img src=x onerror=alert(1)>{{ 7*7 }}"


def unpacked(page, name):
    text = re.search(f'id="{name}">([^<]*)<', page)[1]
    return json.loads(gzip.decompress(base64.b64decode(text)))


def test_the_page_holds_every_part_and_the_same_bytes_each_time(tmp_path, make_store, report):
    items = models.make_exam(40)
    store = make_store(tmp_path, items, [make_defect(11)])
    for model in (models.memoriser, models.always_a):
        open_exam(store).keep(models.simulate(model, items))
    assert report("--out", store).stdout == f"{store / 'report.html'}\n"
    page = (store / "report.html").read_text(encoding="utf-8")
    for words in ("940", "not a fix", "too few", "position-biased", "contaminated", "<polyline"):
        assert words in page
    assert not re.search(r"\b(src|href)=\"[^#]", page)
    listed = [item["id"] for d in unpacked(page, "index")["entries"] for item in d["items"]]
    assert sorted(listed) == sorted(item.id for item in items)
    fixes = [
        site["lines"] for site in unpacked(page, "part0")["defects"][make_defect(11).id]["fix"]
    ]
    assert fixes[0][1:3] == ["-    index = len(items)", "+    index = len(items) - 1"]
    report("--out", store)
    assert (store / "report.html").read_text(encoding="utf-8") == page


def test_mined_text_is_escaped_wherever_it_stands(tmp_path, make_store, report):
    fields = dict.fromkeys(("repo", "path", "symbol", "kind", "language", "license"), MARKUP)
    items = [make_item(make_defect(n, **fields), (MARKUP, "b"), task=MARKUP) for n in range(3)]
    store = make_store(tmp_path, items)
    open_exam(store).keep(models.simulate(models.understands(1, MARKUP), items))
    report(store)
    page = (store / "report.html").read_text(encoding="utf-8")
    assert "<img" not in page
    assert "&lt;/script&gt;&lt;img src=x onerror=alert(1)&gt;{{ 7*7 }}" in page


def test_a_store_with_no_items_still_shows_why(tmp_path, make_store, report):
    assert report("--out", make_store(tmp_path, [])).exit_code == 0
    assert "not a fix" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_folder_that_is_no_store_is_refused(tmp_path, report):
    result = report("--out", tmp_path / "absent")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "Run `builder mine`" in result.stderr
    assert not (tmp_path / "absent").exists()


@pytest.mark.parametrize(
    ("repo", "url"),
    [
        ("https://github.com/a/b.js", "https://github.com/a/b.js/commit/12ab"),
        ("https://bitbucket.org/a/b", "https://bitbucket.org/a/b/commits/12ab"),
        ("shop@0123abcd", ""),
        ("javascript://example.com/%0aalert(1)", ""),
    ],
)
def test_only_web_addresses_become_links(repo, url):
    assert commit_url(repo, "12ab") == url


def test_a_long_chart_is_summed_up_without_loss():
    rows = mix([make_item(make_defect(n, kind=f"kind {n}")) for n in range(30)])["Defects by kind"]
    assert (len(rows), sum(bar.amount for bar in rows)) == (MOST_BARS, 30)


@pytest.mark.parametrize(
    ("language", "keyword", "comments"),
    [
        ("python", "def", ["#"]),
        ("ruby", "unless", ["#"]),
        ("c", "return", ["//", "/*"]),
        ("csharp", "foreach", ["//", "/*"]),
        ("rust", "fn", ["//", "/*"]),
        ("php", "foreach", ["#", "//", "/*"]),
    ],
)
def test_the_highlighter_learns_each_language(language, keyword, comments):
    found = vocabulary(language, [f"{keyword} basket"])
    assert found == {"keywords": [keyword], "comments": comments}


def first_screen(store):
    page = (store / "report.html").read_text(encoding="utf-8")
    return re.search('id="trust".*?</section>', page, re.S)[0]


def test_the_first_screen_says_what_was_proved_and_what_was_not_tested(
    tmp_path, make_store, report
):
    items = [item for item in models.make_exam(40) if item.variant != "disguised"]
    items[:3] = [replace(item, evidence=("fail_to_pass", "options_run")) for item in items[:3]]
    items[3] = replace(items[3], evidence=("fail_to_pass",))
    store = make_store(tmp_path, items)
    picks = models.simulate(models.understands(0.5), items).picks
    open_exam(store).keep(Sheet(model="whole", picks={item.id: picks[item.id] for item in items}))
    open_exam(store).keep(Sheet(model="lucky", picks={item.id: item.target for item in items[:6]}))
    report(store)
    for words in (
        "not all was tested",
        "3 of 160 keys were proved by running",
        "For 1 more, a run proved the bug",
        "too few defects to rule out a shortcut in locate and repair",
        "No model has been tested for memory",
        "No model has been tested for shortcuts",
    ):
        assert words in first_screen(store)
    page = (store / "report.html").read_text(encoding="utf-8")
    assert 'class="badge healthy"' not in page
    assert page.index('title="whole"') < page.index('title="lucky"') < page.index("Not ranked")
    assert "defects with questions" in page
    open_exam(store).keep(models.simulate(models.memoriser, items))
    report(store)
    assert "Do not rely on it" in first_screen(store)


def test_the_horizon_is_shown_by_rung(tmp_path, make_store, report):
    items = models.make_extent_exam(36)
    open_exam(make_store(tmp_path, items)).keep(models.simulate(models.with_horizon(60), items))
    report(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    card = re.search('id="horizon".*?</p>', page, re.S)[0]
    assert re.findall(r'title="(\d+)"', card) == ["8", "16", "32", "64", "128", "256"]
    assert "falls to half" in card
