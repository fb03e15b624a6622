import base64
import gzip
import json
import re

import pytest

from builder._report.browsing import commit_url
from builder._report.charts import MOST_BARS, mix
from builder._report.vocabulary import vocabulary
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
    listed = [item["id"] for d in unpacked(page, "index")["defects"] for item in d["items"]]
    assert sorted(listed) == sorted(item.id for item in items)
    fixes = [site["lines"] for defect in unpacked(page, "part0") for site in defect["fix"]]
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
