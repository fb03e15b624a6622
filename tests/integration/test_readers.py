"""A release, moved to another folder, loads in the tools that its users have. No network."""

import json
import os
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from tests.support.records import make_item
from tests.support.releases import Stock, build_sealed_items_with, items_in, run, twin_items

pytestmark = pytest.mark.integration

# Text that trips readers: other line breaks, templates, and what looks like a date or a number.
AWKWARD = ("a\u2028b\x85c\r\n\td", "{{ 7 * 7 }} {input} {% raw %}", "2026-03-02", "007", "😀 \\")
# Any look-up of a name fails, so a reader that reaches for the network fails its test.
OFFLINE = """
import socket
def refuse(*arguments, **named):
    raise RuntimeError(f"the network was asked for: {arguments}")
socket.getaddrinfo = refuse
"""


def awkward_items(defect):
    return [
        *twin_items(defect),
        make_item(defect, AWKWARD, int(defect.id, 16) % 5, task="diagnose"),
    ]


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    """1.0.0, and 1.0.1 with its sealed split retired, so that it has two."""
    stock = Stock(tmp_path_factory.mktemp("made"))
    stock.add(*range(8), items=awkward_items)
    with pytest.MonkeyPatch.context() as patch:
        build_sealed_items_with(patch, lambda defect, seed: awkward_items(defect))
        stock.release(sealed=0.4, singles=True)
    run("release", "1.0.1", "--out", stock.out, "--retire", "1.0.0")
    return stock


@pytest.fixture
def release(stock, tmp_path):
    moved = stock.folder("1.0.1").rename(tmp_path / "moved here")
    yield moved
    assert run("check", moved).exit_code == 0
    moved.rename(stock.folder("1.0.1"))


@pytest.fixture
def python(tmp_path):
    """Runs code in a folder of its own, and returns its output."""
    home = tmp_path / "home"
    home.mkdir()
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "HF_HUB_OFFLINE": "1"}

    def python(code, *arguments):
        command = [sys.executable, "-c", OFFLINE + code, *map(str, arguments)]
        result = subprocess.run(command, cwd=home, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr[-3000:]
        return result.stdout

    python.home = home
    return python


def rows(release, splits=("sealed", "test")):
    items = [item for split in splits for item in items_in(release, split)]
    return json.loads(msgspec.json.encode(items))


def test_datasets_loads_every_value_and_no_stale_row(stock, release, python):
    code = """
import datasets, json, sys
print(json.dumps({k: v.to_list() for k, v in datasets.load_dataset(sys.argv[1]).items()}))
"""
    assert "diagnose" in {row["task"] for row in rows(release)}
    assert json.loads(python(code, release)) == {s: rows(release, [s]) for s in ("sealed", "test")}

    first = rows(release)[0]["id"]
    release.rename(stock.folder("1.0.1"))
    run("release", "1.0.2", "--out", stock.out, "--errata", stock.errata(first))
    stock.folder("1.0.2").rename(release)
    loaded = python(code, release)
    release.rename(stock.out.parent / "patched")
    stock.folder("1.0.1").rename(release)
    assert first not in loaded
    assert rows(release)[-1]["id"] in loaded


def test_mlcroissant_loads_every_value(release, python):
    code = """
import json, sys, mlcroissant
dataset = mlcroissant.Dataset(sys.argv[1])
records = [
    {key.split("/")[1]: value for key, value in record.items()}
    for split in ("sealed", "test") for record in dataset.records(split)
]
for record in records:
    record["fixed_at"] = record["fixed_at"].strftime("%Y-%m-%dT%H:%M:%S.000Z")
print(json.dumps(records, default=lambda v: v.decode() if isinstance(v, bytes) else v.item()))
"""
    assert json.loads(python(code, release / "croissant.json")) == rows(release)


def test_lm_eval_runs_both_tasks_on_the_prompts_as_they_are(release, python):
    code = """
from lm_eval.__main__ import cli_evaluate
from lm_eval.models.dummy import DummyLM
DummyLM.generate_until = lambda self, requests: ["A bug.\\n\\n**Answer:** C" for _ in requests]
DummyLM.loglikelihood = lambda self, requests: [(-(r.args[1] != " B"), False) for r in requests]
cli_evaluate()
"""
    tasks = ("--tasks", "fresh_defects,fresh_defects_loglikelihood", "--model", "dummy")
    logs = ("--output_path", "logs", "--log_samples")
    python(code, "--include_path", release / "tasks/lm_eval", *tasks, *logs)

    expected = rows(release)
    results = json.loads(next(python.home.rglob("results_*.json")).read_text())["results"]
    assert results["fresh_defects"]["exact_match,letter"] == share_of("C", expected)
    assert results["fresh_defects_loglikelihood"]["acc,none"] == share_of("B", expected)
    with next(python.home.rglob("samples_fresh_defects_2*.jsonl")).open(encoding="utf-8") as file:
        sent = {
            s["doc"]["id"]: s["arguments"]["gen_args_0"]["arg_0"] for s in map(json.loads, file)
        }
    assert sent == {row["id"]: row["prompt"] for row in expected}


def test_inspect_eval_runs_on_the_prompts_as_they_are(release, python):
    code = """
from inspect_ai._cli.main import main
from inspect_ai.model import ModelOutput, ModelUsage
from inspect_ai.model._providers.mockllm import MockLLM

async def generate(self, *arguments, **named):
    output = ModelOutput.from_content("mockllm", r"So \\boxed{C}")
    output.usage = ModelUsage()
    return output

getattr(MockLLM, "__wrapped__", MockLLM).generate = generate
main()
"""
    options = ("--model", "mockllm/model", "--log-format", "json", "--display", "none")
    python(code, "eval", release / "tasks/inspect_task.py", *options)

    expected = rows(release)
    log = json.loads(next(Path(python.home, "logs").glob("*_*.json")).read_text())
    assert log["status"] == "success"
    assert log["results"]["scores"][0]["metrics"]["accuracy"]["value"] == share_of("C", expected)
    sent = {sample["id"]: sample["messages"][0]["content"] for sample in log["samples"]}
    assert sent == {row["id"]: row["prompt"] for row in expected}


def share_of(letter, expected):
    share = sum(row["target"] == letter for row in expected) / len(expected)
    assert 0 < share < 1
    return pytest.approx(share)
