"""A store in the first format, whose proofs held trials and experiments."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec

from builder import _store
from builder._store import Store
from tests.support.records import make_defect

TEST = "tests/test_a.py::test_last"


def trial(text, status, failure=None):
    results = [] if failure is None else [{"test": TEST, "passed": not failure, "failure": failure}]
    return {"version": [text], "status": status, "results": results}


def test_trials_become_rows_of_the_table(tmp_path):
    defect = make_defect()
    proof = {
        "schema_version": 1,
        "defect_id": defect.id,
        "status": "proved",
        "fail_to_pass": [{"test": TEST, "passed": False, "failure": "IndexError"}],
        "needed_edits": [[0, 0]],
        "trials": [
            trial(defect.after, "passes", ""),
            trial(defect.before, "fails", "IndexError"),
            trial("near é", "fails", "got 2"),
            trial("odd (", "broken"),
            trial("slow", "unknown"),
        ],
        "test_files": ["tests/test_a.py"],
        "setup": "1234",
        "experiment": {"test_path": "a.py", "cases": [], "passages": [], "observations": []},
        "experiment_setup": "5678",
    }
    first_format = Path(_store.__file__).with_name("migrations") / "01_facts.sql"
    with closing(sqlite3.connect(tmp_path / "facts.sqlite")) as old, old:
        old.executescript(f"{first_format.read_text()} PRAGMA user_version = 1;")
        key = (defect.repo, defect.commit, defect.id)
        record = msgspec.json.encode(defect)
        old.execute("INSERT INTO candidates VALUES (?, ?, ?, '', 'python', '', ?)", (*key, record))
        old.execute("INSERT INTO fates VALUES (?, ?, ?, '', '', 0)", key)
        old.execute(
            "INSERT INTO proofs VALUES (?, '', 1, ?)", (defect.id, json.dumps(proof).encode())
        )

    store = Store(tmp_path)
    assert "fail_to_pass" in store.defect(defect.id).evidence
    assert store.proof(defect.id).needed_edits == ((0, 0),)
    table = store.table(defect.id)
    assert (table.fix.replacements, table.bug.replacements[0].new) == ((), defect.before)
    [scenario] = table.scenarios
    assert (scenario.path, scenario.test) == ("tests/test_a.py", TEST)
    assert [(run.mutant, run.scenario) for run in table.runs] == [
        (mutant.id, scenario.id) for mutant in table.mutants
    ]
    assert [(run.outcome.status, run.outcome.text) for run in table.runs] == [
        ("passed", ""),
        ("failed", "IndexError"),
        ("failed", "got 2"),
        ("broken", ""),
        ("unknown", ""),
    ]
