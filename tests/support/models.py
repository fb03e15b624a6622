"""Simulated models, and items for them to answer."""

import json
import math

from builder._records import LETTERS, NONE_OF_THESE, seeded
from builder._scoring import Sheet
from tests.support.records import make_defect, make_item

CUTOFF = "2026-06"


def make_exam(defects=120, first=0, leaky=False, **fields):
    """Two tasks for each defect, in three variants, as the first format had them.

    If `leaky`, the answer is the longest option.
    """
    items, fields = [], {"schema_version": 1} | fields
    for number in range(first, first + defects):
        random = seeded("exam", number)
        defect = make_defect(
            number,
            fixed_at=f"2026-{number % 12 + 1:02}-15T09:00:00.000Z",
            language=("python", "go", "rust")[number % 3],
            evidence=("test_changed",) * (number % 2),
        )
        for task, size in (("locate", 4), ("repair", 5)):
            answer = random.randrange(size)
            for turn, variant in enumerate(("base", "rotated", "disguised")):
                key = (answer + turn) % size
                longest = key if leaky else random.randrange(size)
                choices = [f"{variant} {n}" + "!" * (n == longest) for n in range(size)]
                if task == "repair" and number % 4 == 0:
                    choices[-1] = NONE_OF_THESE
                items.append(make_item(defect, choices, key, task=task, variant=variant, **fields))
    return items


def make_extent_exam(defects, first=0, rungs=(8, 16, 32, 64, 128, 256)):
    """One set of five counts for each defect, spread evenly over the rungs."""
    items = []
    for number in range(first, first + defects):
        random, rung = seeded("extent", number), rungs[number % len(rungs)]
        counts = [str(count) for count in random.sample(range(900, 999), 5)]
        fields = {"task": "extent", "tier": "hard", "twin_set": f"grids {number}"}
        for answer in range(5):
            grid = make_defect(number, symptom=f"Grid {answer}.")
            difficulty = random.randrange(rung, 2 * rung)
            items.append(make_item(grid, counts, answer, difficulty=difficulty, **fields))
    return items


def with_horizon(horizon, slope=2, together=0.5):
    """Solves half of the items at its horizon. That share of a defect's stand or fall as one."""
    luck = {}

    def model(item, random, whole=True):
        draw = luck.setdefault((random, item.group), random.random())
        draw = draw if random.random() < together else random.random()
        solves = draw < 1 / (1 + math.exp(slope * math.log2(item.difficulty / horizon)))
        return (oracle if solves else guesser)(item, random, whole)

    return model


def guesser(item, random, whole=True):
    return LETTERS[random.randrange(len(item.choices))]


def oracle(item, random, whole=True):
    return item.target if whole else guesser(item, random)


def always_a(item, random, whole=True):
    return "A"


def memoriser(item, random, whole=True):
    return (oracle if item.fixed_at[:7] <= CUTOFF else guesser)(item, random, whole)


def verbatim_memoriser(item, random, whole=True):
    return (guesser if item.variant == "disguised" else oracle)(item, random, whole)


def shortcut_taker(item, random, whole=True):
    return LETTERS[item.choices.index(max(item.choices, key=len))]


def understands(share, name=""):
    """Knows that share of the defects, and guesses at the rest."""

    def model(item, random, whole=True):
        knows = seeded(name, item.group).random() < share
        return (oracle if knows else guesser)(item, random, whole)

    model.__name__ = name or f"understands {share}"
    return model


def simulate(model, items, cutoff=CUTOFF, seed=0):
    random = seeded(model.__name__, seed)
    picks = {item.id: model(item, random) for item in items}
    for item in items:
        if item.variant == "base":
            picks[f"{item.id}:options_only"] = model(item, random, whole=False)
    return Sheet(model=model.__name__, cutoff=cutoff, picks=picks)


def write_replies(path, picks):
    rows = (json.dumps({"id": key, "response": text}) + "\n" for key, text in picks.items())
    path.write_text("".join(rows), encoding="utf-8")
    return path
