import pytest

from tests.support.releases import Stock, build_sealed_items_with, twin_items


@pytest.fixture
def stock(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BUILDER_SALT", raising=False)
    return Stock(tmp_path)


@pytest.fixture
def salted(stock, monkeypatch):
    build_sealed_items_with(monkeypatch, twin_items)
