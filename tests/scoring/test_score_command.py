import json

import pytest
from msgspec.structs import replace

from builder._files import write_records
from builder._records.releases import Erratum
from builder._workflows.steps.results import judge_release
from tests.support import models
from tests.support.models import make_exam, simulate, understands, write_replies

ITEMS = make_exam(60)
RIGHT = {item.id: f"**Answer:** {item.target}" for item in ITEMS}


def test_a_file_of_items_is_scored_and_nothing_is_written(builder, tmp_path):
    write_records(tmp_path / "items.jsonl", ITEMS[:4])
    texts = [RIGHT[ITEMS[0].id], "I don't know", "Hmm.", None]
    write_replies(tmp_path / "r.jsonl", dict(zip(RIGHT, texts, strict=False)))
    scores = json.loads(builder("score", "items.jsonl", "r.jsonl", "--json").stdout)
    assert scores["accuracy"] == 0.25
    counts = {"right": 1, "wrong": 0, "abstained": 1, "unparsed": 1, "missing": 1}
    assert scores["models"][0]["counts"] == counts | {"out_of_tokens": 0, "prompt_cut": 0}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["items.jsonl", "r.jsonl"]


def test_scores_are_kept_outside_the_release_and_decide_its_verdict(builder, release, tmp_path):
    folder = release("1", ITEMS)
    before = sorted(folder.rglob("*"))
    assert judge_release(tmp_path / "store", folder).verdict == "unscored"
    assert "No scores are kept" in builder("score", folder).stderr
    builder("score", folder, write_replies(tmp_path / "oracle.jsonl", RIGHT))
    assert judge_release(tmp_path / "store", folder).verdict == "saturated"
    replies = write_replies(tmp_path / "r.jsonl", simulate(models.memoriser, ITEMS).picks)
    builder("score", folder, replies, "--model", "../\x1b[2Jold", "--cutoff", "2026-6")
    shown = builder("score", folder, replies, "--model", "../\x1b[2Jold").stdout
    for words in ("Memoriser:", "up to 2026-06", "\\x1b[2Jold, oracle", "on 1: contaminated"):
        assert words in shown
    assert len(list((tmp_path / "store" / "scores" / "1").iterdir())) == 2
    assert sorted(folder.rglob("*")) == before


def test_a_patch_scores_old_replies_and_inherits_kept_ones(builder, release, tmp_path):
    replies = write_replies(tmp_path / "r.jsonl", RIGHT | {ITEMS[0].id: "Hmm."})
    builder("score", release("1", ITEMS), replies)
    withdrawn = tuple(Erratum(id=item.id) for item in ITEMS[:6])
    release("1.1", ITEMS[3:], amends="1", withdrawn=withdrawn[:3])
    patch = release("1.2", ITEMS[6:], amends="1.1", withdrawn=withdrawn)
    for again in ([], [replies]):
        scores = json.loads(builder("score", patch, *again, "--json").stdout)
        assert (scores["accuracy"], scores["items"], len(scores["models"])) == (1, 354, 1)


def test_anchors_link_releases_but_do_not_excuse_the_wrong_replies(builder, release, tmp_path):
    anchors = make_exam(20, first=500, anchor=True)
    for version, own in (("1", ITEMS), ("2", make_exam(30, first=100))):
        picks = simulate(understands(0.5), own + anchors).picks
        replies = write_replies(tmp_path / f"on{version}.jsonl", picks)
        shown = builder("score", release(version, own + anchors), replies).stdout
    assert "On the scale of 1, by 20 anchors" in shown
    result = builder("score", "store/releases/2", "on1.jsonl")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "on1.jsonl answers another release: 480 of its 640 ids" in result.stderr


def test_files_with_one_name_are_two_models_unless_one_is_named(builder, release, tmp_path):
    folder, paths = release("1", ITEMS), ["a/r.jsonl", "b/r.jsonl"]
    for path, part in zip(paths, (ITEMS[:90], ITEMS[90:]), strict=True):
        (tmp_path / path).parent.mkdir()
        write_replies(tmp_path / path, {item.id: item.target for item in part})
    scores = json.loads(builder("score", folder, *paths, "--json").stdout)
    assert {s["model"]: s["accuracy"] for s in scores["models"]} == {paths[0]: 0.25, paths[1]: 0.75}
    scores = json.loads(builder("score", folder, *paths, "--model", "m", "--json").stdout)
    assert scores["accuracy"] == 1


def test_harness_samples_are_read_as_text_or_as_likelihoods(builder, release, tmp_path):
    (tmp_path / "org__model").mkdir()
    item, paths = ITEMS[0], [tmp_path / "org__model" / name for name in ("a.jsonl", "b.jsonl")]
    likelihoods = [[["-2.5" if n == item.answer else "-10.0", "False"]] for n in range(4)]
    for path, resps in zip(paths, ([[f"({item.target.lower()})"]], likelihoods), strict=True):
        write_records(path, [{"doc_id": 0, "doc": item, "resps": resps}] * 2)
    scores = json.loads(builder("score", release("1", [item]), *paths, "--json").stdout)
    found = {score["model"]: score["accuracy"] for score in scores["models"]}
    assert found == {"org/model": 1, "org/model (likelihood)": 1}


def test_replies_saved_on_windows_read_the_same(builder, release, tmp_path):
    path = write_replies(tmp_path / "r.jsonl", RIGHT)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert json.loads(builder("score", release("1", ITEMS), path, "--json").stdout)["accuracy"] == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "holds no reply"),
        (b'{"id": "ID:no_code", "response": "A"}', "holds no reply to a whole prompt"),
        (b'{"id": "ID:typo", "response": "A"}', "not among these items"),
        (b'\n{"id": "ID", "reply": "A"}', 'line 2: a reply needs "id" and "response"'),
        (b'{"id": "ID", "response": 1}', "line 1"),
        (b'{"id": "ID", "response": "A', "line 1"),
        (b'{"doc": {"id": "ID"}, "resps": [[]]}', "neither text nor likelihoods"),
        (b'{"id": "ID", "response": "A"}\n{"id": "ID", "response": "B"}', "a second, different"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_bad_replies_get_one_line_and_keep_nothing(builder, release, tmp_path, content, cause):
    (tmp_path / "r.jsonl").write_bytes(content.replace(b"ID", ITEMS[0].id.encode()))
    result = builder("score", release("1", ITEMS[:1]), "r.jsonl")
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr
    assert not (tmp_path / "store" / "scores").exists()


def test_a_reply_cut_inside_an_emoji_is_still_read(builder, release, tmp_path):
    path = write_replies(tmp_path / "r.jsonl", {ITEMS[0].id: RIGHT[ITEMS[0].id] + " \ud83d"})
    result = builder("score", release("1", ITEMS[:1]), path, "--json")
    assert json.loads(result.stdout)["accuracy"] == 1


def test_the_hard_tier_is_summed_up_by_group(builder, release, tmp_path):
    items = make_exam(2, tier="hard")
    replies = write_replies(tmp_path / "r.jsonl", {item.id: item.target for item in items[1:]})
    shown = builder("score", release("1", items), replies).stdout
    assert (
        "r: 75.0% of twin sets wholly right; 91.7% of 12 items, 100.0% of the 11 with a reply"
        in shown
    )
    assert "every twin right in 75.0% of 4 sets" in shown


@pytest.mark.parametrize(
    ("arguments", "cut"), [({"model": "m"}, 1), ({"tokenized_requests": False}, 0)]
)
def test_samples_from_older_task_files_are_checked_for_cuts(
    builder, release, tmp_path, arguments, cut
):
    long = replace(ITEMS[0], prompt="x = 1\n" * 1000)
    samples = [{"doc": item, "resps": [[item.target]]} for item in (long, ITEMS[1])]
    write_records(tmp_path / "samples_shop_2026-01-01T10-00.5.jsonl", samples)
    results = {
        "max_length": 2047,
        "config": {"model_args": arguments},
        "configs": {"shop": {"generation_kwargs": {"max_gen_toks": 1024}}},
    }
    write_records(tmp_path / "results_2026-01-01T10-00.5.json", [results])
    ran = builder("score", release("1", ITEMS), *tmp_path.glob("samples_*"), "--json")
    (score,) = json.loads(ran.stdout)["models"]
    assert (score["counts"]["prompt_cut"], score["counts"]["right"]) == (cut, 2 - cut)
    assert score["replied"]["raw"]["value"] == 1
    assert ("last 1,023 tokens" in ran.stderr) == bool(cut)


def test_a_short_run_is_shown_but_not_ranked(builder, release, tmp_path):
    lucky = write_replies(tmp_path / "lucky.jsonl", {i.id: i.target for i in ITEMS[:6]})
    whole = write_replies(tmp_path / "whole.jsonl", simulate(understands(0.5), ITEMS).picks)
    folder = release("1", ITEMS)
    assert json.loads(builder("score", folder, lucky, whole, "--json").stdout)["ranking"] == [
        "whole"
    ]
    table = builder("score", folder).stdout.splitlines()
    assert table[1].startswith("whole")
    assert table[2].endswith("too few to rank")
