"""Makes the README's picture of the report, from the demo's data and three simulated models.

Usage: python scripts/screenshot.py    (needs chromium on the PATH)
"""

import io
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median_low

from PIL import Image
from playwright.sync_api import sync_playwright

from builder._files import read_records, write_records
from builder._records import LETTERS, Item, seeded

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"


def builder(*arguments: object) -> None:
    command = [sys.executable, "-m", "builder", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def score_simulated_models(store: Path, items: list[Item]) -> None:
    cutoff = median_low({item.group: item.fixed_at[:7] for item in items}.values())
    knows = {
        "simulated solver": {item.id for item in items if seeded(item.id).random() < 0.8},
        "simulated recall": {item.id for item in items if item.fixed_at[:7] <= cutoff},
        "simulated guess": set(),
    }
    for model, known in knows.items():
        guesses = (seeded(model, item.id).choice(LETTERS[: len(item.choices)]) for item in items)
        replies = [
            {"id": item.id, "response": item.target if item.id in known else guess}
            for item, guess in zip(items, guesses, strict=True)
        ]
        write_records(store / f"{model}.jsonl", replies)
        builder("score", store, store / f"{model}.jsonl", "--cutoff", cutoff)


def photograph(report: Path, item: Item) -> bytes:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 760})
        page.goto(f"{report.as_uri()}#item-{item.id}")
        page.wait_for_selector(f".permalink:text('{item.id}')")
        page.click("#reveal")
        return page.screenshot(full_page=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder) / "store"
        builder("demo", "--out", store)
        items = list(read_records(store / "items.jsonl", Item))
        score_simulated_models(store, items)
        builder("report", store)
        detects = (item for item in items if (item.task, item.variant) == ("detect", "base"))
        shortest = min(detects, key=lambda item: item.prompt.count("\n"))
        picture = Image.open(io.BytesIO(photograph(store / "report.html", shortest)))
    picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
