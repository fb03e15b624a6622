"""Ordinary Python projects, installed from the package index by the real uv."""

import pytest

from tests.support.repos import Repository
from tests.support.sandbox import FAULTY, FIXED, REGRESSION, sample_project

pytestmark = pytest.mark.integration


def manifest(name, more=""):
    text = '[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n'
    return text + f'[project]\nname = "{name}"\nversion = "1.2"\ndescription = "Pages"\n{more}'


def project(
    folder, files, module="src/paging.py", check="", test="tests/test_paging.py", year=2026
):
    repository = Repository(folder / "repo", clock=(year - 1970) * 31_557_600)
    repository.commit("Add paging", files | {module: FAULTY})
    repository.commit("Fix IndexError", {module: FIXED, test: f"{check}\n{REGRESSION}"})
    return repository


def test_a_project_with_a_test_extra(tmp_path, prove):
    more = (
        'optional-dependencies.test = ["six", "ruff"]\n[tool.pytest.ini_options]\naddopts = "--cov"'
    )
    check = "import six, importlib.metadata as m\nassert m.version('paging') == '1.2'"
    proving = prove(project(tmp_path, {"pyproject.toml": manifest("paging", more)}, check=check))
    assert proving.proof.fail_to_pass[0].failure == "IndexError: list index out of range"
    assert "assert 2 == 3" in proving.outcome("- 1", "- 2").text
    assert not list(proving.workspace.project.environments.folder.glob("*/bin/ruff"))


def test_a_project_with_no_manifest(tmp_path, prove):
    assert prove(sample_project(tmp_path / "repo")).proof.status == "proved"


@pytest.mark.parametrize(
    ("lock", "year", "version"),
    [("", 2023, "1.16.0"), ('[[package]]\nname = "six"\nversion = "1.15.0"\n', 2026, "1.15.0")],
)
def test_dependencies_are_those_of_the_lock_file_or_of_the_day(
    tmp_path, prove, lock, year, version
):
    files = {"pyproject.toml": manifest("paging", 'dependencies = ["six"]'), "uv.lock": lock}
    check = f"import six\nassert six.__version__ == {version!r}"
    assert prove(project(tmp_path, files, check=check, year=year)).proof.status == "proved"


@pytest.mark.parametrize(
    ("allowed", "minor", "year"), [(">=3.14,<3.15", 14, 2026), ("<3.9", 8, 2021)]
)
def test_a_project_that_needs_another_python(tmp_path, prove, allowed, minor, year):
    files = {"pyproject.toml": manifest("paging", f'requires-python = "{allowed}"')}
    check = f"import sys\nassert sys.version_info.minor == {minor}"
    proving = prove(project(tmp_path, files, check=check, year=year))
    mutants = [proving.mutant("- 1", f"- {n}") for n in (1, 2, 3)] * 2  # The later ones run warm.
    runs = proving.workspace.run(mutants, proving.table.tests, trace=True)
    assert [run.outcome.status for run in runs] == ["passed", "failed", "failed"] * 2
    assert runs[-1].reached["src/paging.py"] == (2, 3)


def test_a_package_that_needs_its_sibling_in_a_workspace(tmp_path, prove):
    files = {
        "pyproject.toml": '[tool.uv.workspace]\nmembers = ["packages/*"]',
        "packages/paging/pyproject.toml": manifest("paging", 'dependencies = ["our-sizes"]'),
        "packages/sizes/pyproject.toml": manifest("our-sizes", 'dependencies = ["six"]'),
        "packages/sizes/our_sizes.py": "import six",
    }
    module, test = "packages/paging/src/paging.py", "packages/paging/tests/test_paging.py"
    assert (
        prove(project(tmp_path, files, module, "import our_sizes", test)).proof.status == "proved"
    )


def test_a_project_that_pytest_itself_imports(tmp_path, prove):
    stand_in = "from .paging import last\nIniConfig = SectionWrapper = ParseError = Exception\n"
    files = {"pyproject.toml": manifest("iniconfig"), "src/iniconfig/__init__.py": stand_in}
    check = "import sys, iniconfig\nsys.modules['paging'] = iniconfig"
    proving = prove(project(tmp_path, files, "src/iniconfig/paging.py", check))
    assert proving.proof.status == "proved"
    assert [proving.outcome("- 1", f"- {n}").status for n in (2, 1, 3, 1)] == [
        "failed",
        "passed",
    ] * 2


def test_a_django_project(tmp_path, prove):
    files = {
        "requirements.txt": "django",
        "manage.py": "import os\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'site_settings')",
        "site_settings.py": "SECRET_KEY = 'x'\nPAGE = 3",
    }
    check = "from django.conf import settings\nassert settings.PAGE == 3"
    assert prove(project(tmp_path, files, "paging.py", check)).proof.status == "proved"


def test_data_that_git_ignores_comes_from_a_release_and_code_never_does(tmp_path, prove):
    files = {
        "pyproject.toml": manifest("certifi"),
        ".gitignore": "certifi/cacert.pem\n",
        "certifi/__init__.py": "",
    }
    check = "import os, sys, certifi.paging\nsys.modules['paging'] = certifi.paging\n"
    check += "assert os.path.exists('certifi/cacert.pem') and not os.path.exists('certifi/core.py')"
    assert prove(project(tmp_path, files, "certifi/paging.py", check)).proof.status == "proved"
