import pytest

from tests.support.releases import SALT, Stock, twin_items


@pytest.fixture
def stock(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BUILDER_SALT", raising=False)
    return Stock(tmp_path)


@pytest.fixture
def salted(stock, monkeypatch):
    """Sealed items are built anew, which these made-up defects cannot be."""
    monkeypatch.setenv("BUILDER_SALT", SALT)
    monkeypatch.setattr("builder._store.Store.context", lambda *_: True)
    monkeypatch.setattr(
        "builder._questions.build_items",
        lambda defect, context, proof, seed, table: tuple(twin_items(defect, seed=seed)),
    )
