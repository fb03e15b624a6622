import json
import subprocess
import sys

import pytest

from tests.support.model_server import model_server
from tests.support.models import make_exam

pytestmark = pytest.mark.integration

ITEMS = make_exam(3)
ANSWERS = {item.prompt: item.target for item in ITEMS}


@pytest.fixture
def server():
    """It knows whole prompts."""

    def reply(prompt):
        return f"\\boxed{{{ANSWERS[prompt]}}}" if prompt in ANSWERS else "I don't know.", "stop"

    with model_server(reply) as server:
        yield server


@pytest.fixture
def run_eval(server, release, monkeypatch, tmp_path):
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    command = [sys.executable, "-m", "builder", "eval", release("1", ITEMS), "--json"]
    command += ["--model", "openai-api/local/m"]
    command += ["--base-url", server.url]
    return lambda *more: subprocess.run(
        [*command, *more], cwd=tmp_path, capture_output=True, text=True, check=False
    )


def test_a_stopped_run_goes_on_and_matches_inspects_own_count(run_eval, server, builder, tmp_path):
    from inspect_ai.log import read_eval_log, write_eval_log

    server.credit = 13
    stopped = run_eval()
    assert (stopped.returncode, stopped.stdout) == (1, "")
    assert "No credit" in stopped.stderr.splitlines()[-1]
    assert "Traceback" not in stopped.stderr
    server.credit = 1000
    (score,) = json.loads(run_eval().stdout)["models"]
    assert (score["model"], score["accuracy"]) == ("openai-api/local/m", 1)
    gaps = {kind: each["gap"]["value"] for kind, each in score["ablations"].items()}
    assert gaps == {"options_only": 1, "no_code": 1, "no_symptom": 1}
    # Only a reply that was on its way when the run stopped is asked for twice.
    assert sum(server.prompts.count(prompt) for prompt in ANSWERS) < len(ANSWERS) + 6
    log = read_eval_log(max(tmp_path.rglob("*.eval")))
    assert sum(sample.scores["letter"].value == "C" for sample in log.samples) == len(ITEMS)
    write_eval_log(log, str(tmp_path / "log.json"), format="json")
    scores = json.loads(builder("score", "store/releases/1", "log.json", "--json").stdout)
    assert scores["models"] == [score]


def test_a_limit_takes_whole_defects(run_eval):
    (score,) = json.loads(run_eval("--limit", "1", "--no-ablations").stdout)["models"]
    assert (score["counts"]["right"], score["counts"]["missing"], score["ablations"]) == (6, 12, {})
    assert score["consistency"]["raw"]["count"] == 2


def test_each_thinking_budget_is_a_run_of_its_own(run_eval, server):
    for effort in ("low", "high"):
        scores = json.loads(run_eval("--no-ablations", "--thinking", effort).stdout)["models"]
        assert server.requests[-1]["reasoning_effort"] == effort
    assert [score["budget"] for score in scores] == ["high", "low"]
    assert scores[0]["tokens"]["output"] == 7 * len(ITEMS)


def test_a_refusing_server_is_named_before_the_run_starts(run_eval, server, tmp_path):
    server.credit = 0
    result = run_eval()
    assert result.returncode == 1
    assert "No credit" in result.stderr.splitlines()[-1]
    assert not list(tmp_path.rglob("*.eval"))


def test_a_damaged_log_gets_one_line(builder, release, tmp_path):
    (tmp_path / "run.eval").write_bytes(b"PK")
    result = builder("score", release("1", ITEMS), "run.eval")
    assert result.stderr.startswith("Error: Inspect cannot read run.eval")
