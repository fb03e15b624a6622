import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.models import make_exam

pytestmark = pytest.mark.integration

ITEMS = make_exam(3)
ANSWERS = {item.prompt: item.target for item in ITEMS}


class Model(BaseHTTPRequestHandler):
    """OpenAI's chat API. It knows whole prompts, and fails once its server's credit is spent."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = request["messages"][-1]["content"]
        with self.server.lock:
            paid = len(self.server.answered) < self.server.credit
            self.server.answered += [prompt] * paid
        text = f"\\boxed{{{ANSWERS[prompt]}}}" if prompt in ANSWERS else "I don't know."
        message = {"role": "assistant", "content": text}
        choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
        body = {"model": "m", "choices": choices} if paid else {"error": {"message": "No credit"}}
        self.send_response(200 if paid else 402)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.answered, server.credit, server.lock = [], 1000, threading.Lock()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run_eval(server, release, monkeypatch, tmp_path):
    monkeypatch.setenv("LOCAL_API_KEY", "none")
    command = [sys.executable, "-m", "builder", "eval", release("1", ITEMS), "--json"]
    command += ["--model", "openai-api/local/m"]
    command += ["--base-url", f"http://127.0.0.1:{server.server_port}/v1"]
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
    assert sum(server.answered.count(prompt) for prompt in ANSWERS) < len(ANSWERS) + 6
    log = read_eval_log(max(tmp_path.rglob("*.eval")))
    assert sum(sample.scores["letter"].value == "C" for sample in log.samples) == len(ITEMS)
    write_eval_log(log, str(tmp_path / "log.json"), format="json")
    scores = json.loads(builder("score", "store/releases/1", "log.json", "--json").stdout)
    assert scores["models"] == [score]


def test_a_limit_takes_whole_defects(run_eval):
    (score,) = json.loads(run_eval("--limit", "1", "--no-ablations").stdout)["models"]
    assert (score["counts"]["right"], score["counts"]["missing"], score["ablations"]) == (6, 12, {})
    assert score["consistency"]["raw"]["count"] == 2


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
