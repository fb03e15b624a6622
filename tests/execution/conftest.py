from contextlib import ExitStack

import pytest

from builder._execution.sandbox import View
from tests.support.sandbox import borrowed_pytest, proving


@pytest.fixture
def prove(request, tmp_path, tmp_path_factory):
    """Proves the newest defect of a sample repository. Without a recipe, as a user's would be.

    Integration tests share what they download, as a user's runs do.
    """
    is_shared = request.node.get_closest_marker("integration")
    environments = tmp_path_factory.getbasetemp() / "environments" if is_shared else None
    with ExitStack() as stack:
        yield lambda repository, recipe=None: stack.enter_context(
            proving(repository, tmp_path, recipe, environments)
        )


@pytest.fixture
def without_installing(monkeypatch):
    monkeypatch.setattr("builder._execution.ecosystems.python.set_up", borrowed_pytest)


@pytest.fixture(autouse=True)
def without_indexes(request, monkeypatch):
    """A recipe's installer gets no index, since finding an index's hosts takes a request."""
    if not request.node.get_closest_marker("integration"):
        monkeypatch.setattr(
            "builder._execution.ecosystems.recipe.every_index", lambda: (View(), [])
        )
