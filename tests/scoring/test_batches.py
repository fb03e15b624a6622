import json
import re

import pytest

from builder._files import write_records
from builder._scoring import batches
from tests.support.models import make_exam

ITEMS = make_exam(1)
USAGE = {
    "prompt_tokens": 90,
    "completion_tokens": 50,
    "completion_tokens_details": {"reasoning_tokens": 40},
}


def openai_result(key, text, ending="stop"):
    choice = {"index": 0, "finish_reason": ending, "message": {"content": text}}
    body = {"model": "m", "choices": [choice], "usage": USAGE}
    return {"id": "batch_req", "custom_id": key, "response": {"status_code": 200, "body": body}}


def responses_result(key, text, ending="stop"):
    message = {"type": "message", "content": [{"type": "output_text", "text": text}]}
    body = {"model": "m", "output": [{"type": "reasoning"}, message], "usage": USAGE}
    body["incomplete_details"] = {"reason": "max_output_tokens"} if ending == "length" else None
    return {"custom_id": key, "response": {"status_code": 200, "body": body}, "error": None}


def anthropic_result(key, text, ending="stop"):
    content = [{"type": "thinking", "thinking": "Answer: E"}, {"type": "text", "text": text}]
    usage = {"input_tokens": 10, "cache_read_input_tokens": 80, "output_tokens": 50}
    reason = "max_tokens" if ending == "length" else "end_turn"
    message = {"model": "m", "content": content, "stop_reason": reason, "usage": usage}
    return {"custom_id": key, "result": {"type": "succeeded", "message": message}}


@pytest.mark.parametrize(
    ("result", "failure"),
    [
        (openai_result, {"response": None, "error": {"code": "batch_expired"}}),
        (responses_result, {"response": {"status_code": 500, "body": {"error": {}}}}),
        (anthropic_result, {"result": {"type": "errored", "error": {}}}),
    ],
)
def test_results_are_scored_with_their_endings(builder, release, tmp_path, result, failure):
    right, cut_off, failed = ITEMS[:3]
    rows = [
        result(right.id, right.target),
        result(f"{right.id}-options_only", "I don't know"),
        result(cut_off.id, f"Answer: {cut_off.target}", "length"),
        {"custom_id": failed.id} | failure,
    ]
    write_records(tmp_path / "r.jsonl", rows)
    ran = builder("score", release("1", ITEMS), "r.jsonl", "--thinking", "low", "--json")
    (score,) = json.loads(ran.stdout)["models"]
    assert (score["model"], score["budget"]) == ("m (thinking low)", "low")
    counts = {name: count for name, count in score["counts"].items() if count}
    assert counts == {"right": 1, "out_of_tokens": 1, "missing": len(ITEMS) - 2}
    assert score["ablations"]["options_only"]["gap"]["value"] == 1
    assert (score["tokens"]["input"], score["tokens"]["output"]) == (270, 150)
    assert "1 requests in r.jsonl failed" in ran.stderr


def test_requests_come_back_as_a_whole_score(builder, release, tmp_path):
    folder, keys = release("1", ITEMS), {item.prompt: item.target for item in ITEMS}
    builder(
        "batch", folder, "a.json", "--provider", "anthropic", "--model", "m", "--thinking", 2000
    )
    requests = json.loads((tmp_path / "a.json").read_text())["requests"]
    assert all(re.fullmatch(r"[\w-]{1,64}", each["custom_id"]) for each in requests)
    settings = requests[0]["params"]
    assert settings["max_tokens"] > settings["thinking"]["budget_tokens"] == 2000
    results = [
        anthropic_result(each["custom_id"], keys.get(each["params"]["messages"][0]["content"], ""))
        for each in requests
    ]
    write_records(tmp_path / "r.jsonl", results)
    (score,) = json.loads(builder("score", folder, "r.jsonl", "--json").stdout)["models"]
    assert (score["sets_right"], score["accuracy"], len(score["ablations"])) == (1, 1, 3)


def test_requests_are_split_and_replace_nothing(builder, release, tmp_path, monkeypatch):
    monkeypatch.setitem(batches._LIMITS, "openai", (4, 10**6))
    command = ("batch", release("1", ITEMS), "o.jsonl", "--provider", "openai", "--model", "m")
    builder(*command, "--no-ablations")
    files = [(tmp_path / name).read_text().splitlines() for name in ("o.jsonl", "o-2.jsonl")]
    assert len(files[0]) == 4
    sent = [json.loads(line)["body"]["messages"][0]["content"] for file in files for line in file]
    assert sent == [item.prompt for item in ITEMS]
    assert "o.jsonl exists" in builder(*command).stderr
    assert "is an effort" in builder(*command, "--thinking", "900").stderr
    assert "a request, not its result" in builder("score", command[1], "o.jsonl").stderr
