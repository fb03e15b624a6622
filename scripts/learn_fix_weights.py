"""Learns builder/_fixes/weights.json, and prints its cross-validated precision and recall.

Usage: python scripts/learn_fix_weights.py 'CLONES/{owner}/{name}'
The argument says where the full clone of each repository in fix_labels.tsv is. Those labels
are model-labelled; docs/fixes.md says how.
"""

import csv
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from scipy import optimize, special
from sklearn.feature_extraction import DictVectorizer

from builder._fixes.change import path_signs
from builder._fixes.evidence import SIGNS, closer_look, first_look, names_upkeep
from builder._fixes.message import (
    Message,
    body_terms,
    mentions,
    read_message,
    subject_terms,
    topics,
)
from builder._fixes.model import ACCEPTED, OPEN, Weights, term_strength
from builder._history import open_repository
from builder._records import Commit, Objects, seeded

LABELS = Path(__file__).with_name("fix_labels.tsv")
WEIGHTS = Path(__file__).parents[1] / "builder" / "_fixes" / "weights.json"

CONVENTIONAL = re.compile(r"(fix|feat|chore|docs|refactor|perf|style|test|build|ci)(\(.*?\))?!?: ")
COMMITS_A_REPOSITORY = 1200
# A term that so many owners use is neither a person's name nor one project's jargon.
OWNERS_A_TERM = 15
SMALLEST_WEIGHT = 0.25
FOLDS = 5
# A doubtful fix makes a doubtful question, so it counts mostly against.
TRUTHS = {"1": 1.0, "0": 0.0, "?": 0.3}
# The share of a topic's lean that training starts from, by where it is mentioned.
PLACES = {
    "label": 1.0,
    "opening": 1.0,
    "object": 1.0,
    "subject": 0.7,
    "aside": 0.2,
    "body": 0.3,
    "merge": 0.8,
    "changelog": 0.4,
}

Features = dict[str, float]


class Example(NamedTuple):
    owner: str
    # 1 or 0, or a share between them where the labeller could not tell.
    is_fix: float
    terms: Features
    first: Features
    closer: Features
    # How the commit came to be labelled. Only a "random" sample measures precision and recall.
    sample: str = ""


def terms_of(message: Message) -> Features:
    parts = {"subject": subject_terms(message), "body": body_terms(message)}
    return {
        f"{part}:{term}": term_strength(terms) for part, terms in parts.items() for term in terms
    }


def conventional_examples(owner: str, commits: Iterable[Commit]) -> list[Example]:
    """Commits to source files that their own authors labelled, with the label taken off."""
    examples = []
    for commit in commits:
        prefix = CONVENTIONAL.match(commit.message)
        if not prefix or not commit.changes or "no_source" in path_signs(commit):
            continue
        # Authors also write `fix:` on lint, typing and features.
        upkeep = any(map(names_upkeep, mentions(read_message(commit.message))))
        terms = terms_of(read_message(commit.message[prefix.end() :]))
        examples.append(Example(owner, prefix[1] == "fix" and not upkeep, terms, {}, {}))
    return seeded(owner).sample(examples, min(len(examples), COMMITS_A_REPOSITORY))


def labelled_example(
    owner: str, commit: Commit, objects: Objects, label: Mapping[str, str]
) -> Example:
    message = read_message(commit.message)
    first, closer = (
        {name: clue.strength for name, clue in evidence.items()}
        for evidence in (first_look(commit, message), closer_look(commit, objects))
    )
    return Example(
        owner, TRUTHS[label["is_fix"]], terms_of(message), first, closer, label["sample"]
    )


def fit(
    rows: Sequence[Features],
    labels: Sequence[float],
    start: Mapping[str, float],
    stiffness: Callable[[str], float],
    offsets: Any = 0.0,
) -> Features:
    """Logistic regression that pulls each weight towards `start`, and keeps the signs of leans."""
    vectorizer = DictVectorizer().fit([dict(start)])
    names, matrix = vectorizer.feature_names_, vectorizer.transform(rows)
    centre = np.array([start[name] for name in names])
    pull, truth = np.array(list(map(stiffness, names))), np.array(labels)

    def loss(weights: Any) -> tuple[float, Any]:
        scores, moved = matrix @ weights + offsets, weights - centre
        value = (np.logaddexp(0, scores) - truth * scores).sum() + pull @ moved**2 / 2
        return value, matrix.T @ (special.expit(scores) - truth) + pull * moved

    signs = leans()
    sides = [signs.get(name, 0) for name in names]
    bounds = [(0 if side > 0 else None, 0 if side < 0 else None) for side in sides]
    found = optimize.minimize(loss, centre, jac=True, method="L-BFGS-B", bounds=bounds).x
    return dict(zip(names, map(float, found), strict=True))


def leans() -> Features:
    found = {name: lean for name, (lean, _) in SIGNS.items()}
    for name, topic in topics().items():
        for place, share in PLACES.items():
            in_passing = topic.ambiguous and place in ("subject", "aside")
            found[f"{name} in {place}"] = topic.lean * (0.1 if in_passing else share)
    return found


def total(features: Features, weights: Features) -> float:
    return sum(value * weights.get(name, 0.0) for name, value in features.items())


def learn_terms(examples: Sequence[Example]) -> Features:
    """How fixes are worded, from the many commits with a conventional prefix."""
    owners = Counter(term for _, term in {(e.owner, term) for e in examples for term in e.terms})
    start = {term: 0.0 for term, count in owners.items() if count >= OWNERS_A_TERM}
    rows = [example.terms | {"bias": 1.0} for example in examples]
    weights = fit(rows, [example.is_fix for example in examples], start | {"bias": 0}, lambda _: 1)
    return {term: weights[term] for term in start}


def learn(examples: Sequence[Example], terms: Features) -> Features:
    """All weights, from the labelled commits, starting from the leans and the terms."""
    labels = [example.is_fix for example in examples]
    rows = [e.first | e.terms | {"bias": 1.0, "wording": total(e.terms, terms)} for e in examples]
    start = leans() | dict.fromkeys(terms, 0.0) | {"bias": -2.0, "wording": 0.5}
    weights = fit(rows, labels, start, lambda name: 1.0 if name in terms else 2.0)
    wording = weights.pop("wording")
    for term, weight in terms.items():
        weights[term] += wording * weight
        if abs(weights[term]) < SMALLEST_WEIGHT:
            del weights[term]

    scores = np.array([total(row, weights) for row in rows])
    undecided = np.flatnonzero(is_open(scores)).tolist()
    rows = [examples[n].closer | {"closer_bias": 1.0} for n in undecided]
    start = {name: weights.get(name, 0.0) for row in rows for name in row}
    return weights | fit(
        rows, [labels[n] for n in undecided], start, lambda _: 4, scores[undecided]
    )


def is_open(log_odds: Any) -> Any:
    return (special.logit(OPEN[0]) < log_odds) & (log_odds < special.logit(OPEN[1]))


def predict(example: Example, weights: Features) -> float:
    score = weights["bias"] + total(example.first | example.terms, weights)
    if is_open(score):
        score += weights["closer_bias"] + total(example.closer, weights)
    return float(special.expit(score))


def cross_validate(labelled: Sequence[Example], conventional: Sequence[Example]) -> list[float]:
    """Each labelled commit's probability, by weights that saw no commit of its owner."""
    sizes = Counter(example.owner for example in labelled)
    folds = defaultdict(int, {owner: n % FOLDS for n, (owner, _) in enumerate(sizes.most_common())})
    models = [
        learn(
            [example for example in labelled if folds[example.owner] != fold],
            learn_terms([example for example in conventional if folds[example.owner] != fold]),
        )
        for fold in range(FOLDS)
    ]
    return [predict(example, models[folds[example.owner]]) for example in labelled]


def save(weights: Features) -> None:
    def part(prefix: str) -> Features:
        chosen = sorted(name for name in weights if name.startswith(prefix))
        return {name.removeprefix(prefix): round(weights[name], 2) for name in chosen}

    record = Weights(
        bias=round(weights["bias"], 2),
        closer_bias=round(weights["closer_bias"], 2),
        evidence={name: round(weights[name], 2) for name in leans()},
        subject_terms=part("subject:"),
        body_terms=part("body:"),
    )
    WEIGHTS.write_bytes(msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n")


def read_examples(clones: str) -> tuple[list[Example], list[Example]]:
    labels: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
    with LABELS.open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines, delimiter="\t"):
            labels[row["repo"]][row["commit"]] = row
    labelled, conventional = [], []
    for repo, known in labels.items():
        owner, name = repo.split("/")
        with open_repository(clones.format(owner=owner, name=name)) as repository:
            commits = list(repository.commits())
            conventional += conventional_examples(owner, commits)
            labelled += [
                labelled_example(owner, commit, repository, known[commit.id[:12]])
                for commit in commits
                if commit.id[:12] in known
            ]
    return labelled, conventional


def main(clones: str) -> None:
    labelled, conventional = read_examples(clones)
    print(f"{len(conventional)} conventional commits, {len(labelled)} labelled ones")
    accepted = np.array(cross_validate(labelled, conventional)) >= ACCEPTED
    fixes = np.array([example.is_fix == 1 for example in labelled])
    chosen = np.array([example.sample == "random" for example in labelled])
    accepted, fixes = accepted[chosen], fixes[chosen]
    print(f"{len(fixes)} random commits, {fixes.sum()} fixes:", end=" ")
    print(f"precision {fixes[accepted].mean():.2f}, recall {accepted[fixes].mean():.2f}")
    save(learn(labelled, learn_terms(conventional)))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
