"""Turns an experiment's runs into the record from which its prompts are made."""

from collections.abc import Mapping

from builder._execution.experiments.laboratory import Laboratory, Traces, Version, failures
from builder._execution.experiments.needs import listed, needed
from builder._execution.experiments.pieces import NOTHING
from builder._execution.experiments.screening import Screening
from builder._records import Experiment, Observation, Passage
from builder._syntax.lines import indentation


def record(
    laboratory: Laboratory, screening: Screening, runs: Mapping[Version, Traces]
) -> Experiment:
    traces = [trace for run in runs.values() for trace in run.values()]
    altered = {key for version in runs for each in version for key, _ in each.edits}
    keys = listed(laboratory, needed(laboratory, traces, altered))
    shared = laboratory.altered(screening.harmless)
    owners = {laboratory.piece(key).owner for key in keys}
    passages = []
    for key in keys:
        piece = laboratory.piece(key)
        text = _shown(shared.get(key, piece.text))
        if piece.kind == "class" and piece not in owners and text.endswith(":"):
            text += f"\n{indentation(text)}    ..."
        passages.append(Passage(path=key[0], text=text))
    observations = []
    for version, run in runs.items():
        texts = laboratory.altered((*screening.harmless, *version))
        changes = {n: _shown(texts[k]) for n, k in enumerate(keys) if texts.get(k) != shared.get(k)}
        causes = tuple(each.description for each in version)
        observations.append(Observation(changes=changes, causes=causes, failures=failures(run)))
    return Experiment(
        test_path=laboratory.suite.path,
        cases=laboratory.suite.cases,
        passages=tuple(passages),
        observations=tuple(observations),
    )


def _shown(text: str) -> str:
    return "" if text.strip() == NOTHING else text
