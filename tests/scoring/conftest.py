import pytest
from click.testing import CliRunner

from builder._cli import main
from builder._files import write_records
from builder._records.releases import Counts, Manifest


@pytest.fixture
def builder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def release(tmp_path):
    """Writes as much of a release as scoring reads."""

    def write(version, items, **fields):
        folder = tmp_path / "store" / "releases" / version
        write_records(folder / "data" / "test.jsonl", items)
        manifest = Manifest(
            name="shop",
            version=version,
            sequence=len(list(folder.parent.iterdir())),
            since="2026-01-01",
            date="2026-12-31",
            canary="",
            versions={},
            options={},
            counts=Counts(items=len(items), defects=0, tasks={}, languages={}, years={}),
            defects_left_out={},
            items_left_out={},
            audit={},
            sources=(),
            files={"data/test.jsonl": ""},
            **fields,
        )
        write_records(folder / "manifest.json", [manifest])
        return folder

    return write
