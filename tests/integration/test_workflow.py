import subprocess
from pathlib import Path

import pytest


@pytest.mark.integration
def test_the_example_workflow_passes_actionlint():
    workflow = Path(__file__).parents[2] / "examples/refresh.yml"
    result = subprocess.run(["actionlint", workflow], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")
