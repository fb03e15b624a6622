import json
import shutil

import pytest

from builder._records.releases import checksum
from tests.support.releases import Stock, run

DATA = "data/test.jsonl"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    stock = Stock(tmp_path_factory.mktemp("checked"))
    stock.add(1, 2)
    stock.release()
    return stock.folder()


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "moved")


def faults(folder):
    result = run("check", folder)
    assert result.exit_code == 1
    return result.output


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def rewrite(folder, name, rows):
    """Change the data as someone would who also mends the checksum."""
    (folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    edit_manifest(folder, lambda each: each["files"].update({name: checksum(folder / name)}))


def rows_of(folder):
    return list(map(json.loads, (folder / DATA).read_text().splitlines()))


def test_every_file_is_guarded(folder):
    for path in [path for path in folder.rglob("*") if path.is_file()]:
        content = path.read_bytes()
        path.write_bytes(content + b"x")
        assert path.name in faults(folder)
        path.unlink()
        assert path.name in faults(folder)
        path.write_bytes(content)
    (folder / "tasks/__pycache__").mkdir()
    (folder / "tasks/__pycache__/inspect_task.pyc").touch()
    assert run("check", folder).exit_code == 0
    (folder / "data/extra.jsonl").touch()
    assert "data/extra.jsonl: not in the manifest" in faults(folder)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"answer": 9}, "answer and target"),
        ({"target": "Z"}, "answer and target"),
        ({"answer": "0"}, "Expected `int`"),
        ({"question": "Another?"}, "its prompt"),
        ({"choices": ["same"] * 2}, "different choices"),
        ({"id": "0"}, "its id"),
        ({"canary": ""}, "canary"),
        ({"extra": 1}, "keys differ"),
        ({"license": "GPL-3.0"}, "matches no defect"),
        ({"schema_version": 3}, "schema version"),
    ],
)
def test_a_bad_row_is_found_despite_a_good_checksum(folder, change, fault):
    rows = rows_of(folder)
    rewrite(folder, DATA, [rows[0], rows[1] | change, *rows[2:]])
    assert f"{DATA}:2: " in faults(folder)
    assert fault in faults(folder)


def test_repeated_lost_and_parted_rows_are_found(folder):
    rows = rows_of(folder)
    rewrite(folder, DATA, [*rows, rows[0]])
    assert f"is also at {DATA}:1" in faults(folder)
    rewrite(folder, DATA, rows[1:])
    assert "counts differ" in faults(folder)
    rewrite(folder, "data/sealed.jsonl", rows[:1])
    assert "has items in 2 splits" in faults(folder)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"since": "2026-06-01"}, "outside the release's window"),
        ({"sources": []}, "sources differ"),
        ({"schema_version": 3}, "schema_version"),
        ({"files": {"../outside": ""}}, "not a valid manifest"),
        ({"files": {"/outside": ""}}, "not a valid manifest"),
        ({"date": "2026-13-45"}, "date"),
    ],
)
def test_a_bad_manifest_is_found(folder, change, fault):
    edit_manifest(folder, lambda manifest: manifest.update(change))
    assert fault in faults(folder)


def test_a_twin_set_that_is_not_whole_is_found(folder):
    rows = rows_of(folder)
    key = {name: rows[0][name] for name in ("answer", "target")}
    for changed in ([rows[1] | key], [], [rows[1] | {"twin_set": rows[2]["twin_set"]}]):
        rewrite(folder, DATA, [rows[0], *changed, *rows[2:]])
        assert f"twin set {rows[0]['twin_set']} is not whole" in faults(folder)
    rewrite(folder, DATA, [row | {"twin_set": ""} for row in rows])
    assert "admits no singles" in faults(folder)
