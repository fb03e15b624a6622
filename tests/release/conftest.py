import pytest

from tests.support.releases import Stock, Team, build_sealed_items_with, twin_items


@pytest.fixture
def stock(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BUILDER_SALT", raising=False)
    return Stock(tmp_path)


@pytest.fixture
def salted(stock, monkeypatch):
    build_sealed_items_with(monkeypatch, twin_items)


@pytest.fixture
def team(tmp_path, monkeypatch):
    """Real commits, with made-up questions: those of a real defect depend on much else."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "builder._questions.build_items", lambda defect, *_: tuple(twin_items(defect))
    )
    monkeypatch.setattr("builder._workflows.steps.candidates.review_items", lambda *_: ())
    return Team(tmp_path)
