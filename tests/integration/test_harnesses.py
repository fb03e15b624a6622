"""The commands on a release's card, as written, against a server that records what it is sent."""

import json
import os
import re
import subprocess
from collections import Counter

import pytest
from msgspec.structs import replace

from builder._records import LETTERS, item_id, render_prompt
from tests.support.model_server import model_server
from tests.support.models import write_replies
from tests.support.releases import Stock, items_in, run, twin_items
from tests.support.replies import REPLIES, fill

pytestmark = pytest.mark.integration

TABLE = [*REPLIES, ("Answer: @O", "wrong"), ("I don't know", "abstained")]
TABLE += [("Answer: @M", "out_of_tokens")] * 3
PADDING = "\n    total += 1" * 3000


def items_of(defect):
    """The first defect's prompts are far longer than the harnesses allow by default."""
    for item in twin_items(defect):
        question = item.question + PADDING * (defect.symbol == "price_0")
        prompt = render_prompt(question, item.choices)
        yield replace(item, id=item_id(prompt), question=question, prompt=prompt)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    stock = Stock(tmp_path_factory.mktemp("made"))
    stock.add(*range(1 + len(TABLE) // len(list(items_of(stock.add(999)[0])))), items=items_of)
    stock.release()
    assert len(items_in(stock.folder())) >= len(TABLE)
    return stock.folder()


@pytest.fixture(scope="module")
def script(release):
    """For each item: the reply, its finish reason, and how it should be counted."""
    rows = {}
    for number, item in enumerate(items_in(release)):
        form, meaning = TABLE[number % len(TABLE)]
        text = fill(form, item.target, "B" if item.target == "A" else "A")
        ending = "length" if meaning == "out_of_tokens" else "stop"
        rows[item] = text, ending, meaning.replace("meant", "right")
    return rows


@pytest.fixture
def server(script):
    replies = {item.prompt: row[:2] for item, row in script.items()}
    with model_server(lambda prompt: replies.get(prompt, ("", "stop"))) as server:
        yield server


@pytest.fixture
def harness(release, server, tmp_path):
    """Runs the card's command that holds some words, after any replacements."""
    card = (release / "README.md").read_text().replace("\\\n", "")
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    environment["ANTHROPIC_API_KEY"] = "none"

    def harness(words, *replacements):
        (command,) = [line for line in card.splitlines() if words in line]
        filled = ("RELEASE", str(release)), ("URL", server.url), ("MODEL", "m")
        for old, new in (*replacements, *filled):
            assert old in command
            command = command.replace(old, new)
        ran = subprocess.run(
            command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert ran.returncode == 0, ran.stderr[-3000:]
        (log,) = [*tmp_path.glob("logs/**/samples_*.jsonl"), *tmp_path.glob("logs/*.eval")]
        return log

    return harness


def counts_by_score(release, log):
    (score, *_) = json.loads(run("score", release, log, "--json").stdout)["models"]
    return Counter(score["counts"])


def figures_of_lm_eval(log):
    (figures,) = json.loads(next(log.parent.glob("results_*")).read_text())["results"].values()
    return {re.sub(",.*", "", name): figure for name, figure in figures.items()}


def meant(script):
    return Counter(meaning for _, _, meaning in script.values())


def test_plain_replies(release, script, tmp_path):
    whole = {item.id: text for item, (text, ending, _) in script.items() if ending == "stop"}
    expected = meant(script)
    expected["missing"] = expected.pop("out_of_tokens")
    assert counts_by_score(release, write_replies(tmp_path / "r.jsonl", whole)) == expected


@pytest.mark.parametrize(
    "backend",
    [
        (),
        (("local-chat-completions", "anthropic-chat"), ("chat/completions", "messages")),
        (("local-chat-completions --apply_chat_template", "local-completions"), ("chat/", "")),
    ],
    ids=["as written", "anthropic", "completions"],
)
def test_lm_eval_sends_whole_prompts_and_marks_as_score_does(
    release, script, server, harness, backend
):
    log = harness("local-chat-completions", *backend)
    assert sorted(server.prompts) == sorted(item.prompt for item in script)
    assert max(map(len, server.prompts)) > len(PADDING)
    assert counts_by_score(release, log) == meant(script)
    figures = figures_of_lm_eval(log)
    assert figures["exact_match"] == pytest.approx(meant(script)["right"] / len(script))
    assert figures["out_of_tokens"] == pytest.approx(meant(script)["out_of_tokens"] / len(script))


def test_inspect_sends_whole_prompts_and_marks_as_score_does(release, script, server, harness):
    from inspect_ai.log import read_eval_log

    log = harness("inspect eval")
    assert sorted(server.prompts) == sorted(item.prompt for item in script)
    assert server.requests[0]["max_tokens"] > 2048
    assert counts_by_score(release, log) == meant(script)
    figures = read_eval_log(log, header_only=True).results.scores[0].metrics
    for name, meaning in (("accuracy", "right"), ("out_of_tokens", "out_of_tokens")):
        assert figures[name].value == pytest.approx(meant(script)[meaning] / len(script))


def test_likelihoods_are_taken_on_whole_prompts(release, script, server, harness):
    log = harness("_loglikelihood")
    asked = {f"{i.prompt}\nAnswer: {x}" for i in script for x in LETTERS[: len(i.choices)]}
    assert set(server.prompts) == asked
    right = sum(item.target == "B" for item in script)
    assert counts_by_score(release, log) == Counter(right=right, wrong=len(script) - right)
    assert figures_of_lm_eval(log)["acc"] == pytest.approx(right / len(script))


@pytest.mark.parametrize("task", ["_loglikelihood", ""])
def test_a_prompt_past_the_models_length_is_not_sent(release, script, server, harness, task):
    shorter = ("model=MODEL", "max_length=4096,model=MODEL")
    log = harness("_loglikelihood", shorter, ("_loglikelihood", task))
    too_long = sum(PADDING in item.prompt for item in script)
    assert counts_by_score(release, log)["prompt_cut"] == too_long > 0
    assert figures_of_lm_eval(log)["prompt_cut"] == pytest.approx(too_long / len(script))
    whole = {item.prompt for item in script}
    assert all(prompt.partition("\nAnswer: ")[0] in whole for prompt in server.prompts)
    assert all(len(each["prompt"][0]) + each["max_tokens"] <= 4096 for each in server.requests)
