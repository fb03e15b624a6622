import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.releases import SALT


@pytest.fixture
def old(tmp_path, monkeypatch):
    """The working folder of someone who ran commit a6ee48d on the demo's history, with SALT:

        builder mine --config builder.toml    # sealed = 0.4, anchors = 2
        builder verify
        builder release 1.0.0 --as-of 2026-03-10
        builder score output/releases/1.0.0 public.jsonl --model reader --cutoff 2025-12
        builder score output/sealed/1.0.0 sealed.jsonl --model reader

    Every fourth reply is wrong. The archive is never written again.
    """
    with tarfile.open(Path(__file__).with_name("first_format.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    with closing(sqlite3.connect(tmp_path / "output/facts.sqlite")) as facts, facts:
        facts.execute("UPDATE sources SET location = ?", [str(tmp_path.resolve() / "shop.git")])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BUILDER_SALT", SALT)
    return tmp_path / "output"
