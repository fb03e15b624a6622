import pytest

from builder import _questions
from builder._defects import context as surroundings
from builder._history import open_repository
from builder._workflows.explain import explain
from tests.support import shop


@pytest.fixture(scope="session", autouse=True)
def warm_stages(tmp_path_factory):
    """Compile grammars and load weights once. Each test's workers inherit them."""
    repo = shop.shop(tmp_path_factory.mktemp("warm"), bugs=1)
    [defect] = explain(repo.path, ["HEAD"])[0].defects
    with open_repository(repo.path) as history:
        _questions.build_items(defect, surroundings.gather(defect, history), None, 0)
