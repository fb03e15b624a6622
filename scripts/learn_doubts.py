"""Learns builder/_defects/doubts.json from the model-labelled commits in doubt_labels.tsv.

Usage: python scripts/learn_doubts.py 'CLONES/{owner}/{name}'

Prints what is kept, cross-validated by repository.
"""

import csv
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import msgspec
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from builder._defects.doubts import (
    CLEAR_WITH_TEST,
    CLEAR_WITHOUT_TEST,
    SIGNS,
    WEIGHTS_FILE,
    Weights,
    code_doubts,
    message_doubts,
)
from builder._defects.drops import DroppedError
from builder._defects.isolate import source_files
from builder._defects.places import changed_places
from builder._defects.small_fix import require_one_small_fix
from builder._fixes import judge
from builder._history import open_repository

# The signs, whether the commit is a clear bug, and its repository.
Example = tuple[list[float], bool, str]


def examples(clones: str) -> Iterator[Example]:
    """The labelled commits that reach the weighing."""
    lines = Path(__file__).with_name("doubt_labels.tsv").read_text(encoding="utf-8").splitlines()
    for repo, rows in groupby(csv.DictReader(lines, delimiter="\t"), lambda row: row["repository"]):
        owner, name = repo.split("/")
        with open_repository(clones.format(owner=owner, name=name)) as repository:
            for row in rows:
                commit = repository.commit(row["commit"])
                verdict = judge(commit, repository)
                try:
                    files = source_files(commit, repository)
                    places = changed_places(files)
                    require_one_small_fix(files, places, commit.message)
                except DroppedError:
                    continue
                if verdict.is_fix:
                    doubts = message_doubts(commit, verdict.probability)
                    doubts |= code_doubts(files, places)
                    yield [doubts[sign] for sign in SIGNS], row["model_label"] == "clear", repo


def learn(found: list[Example]) -> Weights:
    signs, labels, repos = map(np.array, zip(*found, strict=True))
    model = LogisticRegression(C=2)
    folds = GroupKFold(10)
    chances = cross_val_predict(
        model, signs, labels, groups=repos, cv=folds, method="predict_proba"
    )
    is_untested = signs[:, list(SIGNS).index("no_test")] > 0
    kept = chances[:, 1] >= np.where(is_untested, CLEAR_WITHOUT_TEST, CLEAR_WITH_TEST)
    print(f"Of {len(labels)} commits, {labels.mean():.0%} are clear bugs with the right lines.")
    print(f"Of the {kept.mean():.0%} that are kept, {labels[kept].mean():.0%} are.")
    model.fit(signs, labels)
    weights = {sign: round(float(w), 2) for sign, w in zip(SIGNS, model.coef_[0], strict=True)}
    return Weights(bias=round(float(model.intercept_[0]), 2), signs=weights)


if __name__ == "__main__":
    learned = learn(list(examples(sys.argv[1])))
    WEIGHTS_FILE.write_bytes(msgspec.json.format(msgspec.json.encode(learned)) + b"\n")
