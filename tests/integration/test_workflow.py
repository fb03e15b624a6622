import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

WORKFLOW = Path(__file__).parents[2] / "examples/refresh.yml"
# Stands in for GitHub's client: a folder for each release, with its assets.
CLIENT = """\
case "$1 $2" in
  "release upload") cp "$4" "$ASSETS/$3/" ;;
  "release download") cp "$ASSETS/$3/$5" . ;;
  *) find "$ASSETS" -name sealed.enc -printf '%h\\n' | xargs -rn1 basename ;;
esac
"""

pytestmark = pytest.mark.integration


def test_the_example_workflow_passes_actionlint():
    result = subprocess.run(["actionlint", WORKFLOW], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


def test_a_sealed_split_outlives_the_runner_and_the_cache(tmp_path):
    runner, assets, client = tmp_path / "runner", tmp_path / "assets", tmp_path / "bin/gh"
    split = runner / "output/sealed/1.0/sealed.jsonl"
    for folder in (assets, client.parent, split.parent):
        folder.mkdir(parents=True)
    client.write_text(f"#!/bin/sh\n{CLIENT}")
    client.chmod(0o755)
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["refresh"]["steps"]

    def passes(name, salt="the right salt"):
        [script] = [step["run"] for step in steps if step.get("name", "").startswith(name)]
        path = f"{client.parent}:{os.environ['PATH']}"
        variables = {"PATH": path, "ASSETS": str(assets), "BUILDER_SALT": salt}
        command = ["bash", "-eo", "pipefail", "-c", script]
        return not subprocess.run(command, cwd=runner, env=variables).returncode

    assert passes("Unpack")
    split.write_text("the key")
    assert not passes("Pack")  # Its release was not published.
    shutil.rmtree(runner / "output")
    (assets / "1.0").mkdir()
    assert passes("Unpack")
    assert passes("Pack")

    shutil.rmtree(runner)
    runner.mkdir()
    assert not passes("Unpack", salt="another salt")
    assert passes("Unpack")
    assert split.read_text() == "the key"
