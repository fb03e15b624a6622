import pytest

from builder._execution import Environments, prove
from builder._history import open_repository
from builder._store import Store
from builder._workflows.mine import mine
from tests.support.sandbox import RECIPE


@pytest.fixture
def proof_of(tmp_path):
    """Mines a sample repository, and proves its newest defect."""

    def run(repository, recipe=RECIPE, versions=(), earlier=None):
        mine([repository.path], tmp_path / "store", jobs=1, items=False)
        defect = max(Store(tmp_path / "store").defects(), key=lambda each: each.fixed_at)
        with open_repository(repository.path) as history:
            return prove(
                defect,
                earlier,
                history=lambda: history,
                recipe=recipe,
                environments=Environments(tmp_path / "environments"),
                wanted=lambda _: [(text.rstrip("\n"),) for text in versions],
            )

    return run
