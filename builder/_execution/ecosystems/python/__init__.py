"""Python: installed with uv from the project's own manifests, and tested with pytest."""

from email.parser import HeaderParser
from functools import partial
from posixpath import dirname, join

from packaging.utils import canonicalize_name

from builder._execution.checkout import ROOT, Checkout, find, read_text
from builder._execution.ecosystem import Project, Runner
from builder._execution.ecosystems.python import interpreters, settings
from builder._execution.ecosystems.python.imports import import_root, imported_by
from builder._execution.ecosystems.python.index import indexes
from builder._execution.ecosystems.python.installer import BUILT, PACKAGES, Installer
from builder._execution.ecosystems.python.requirements import Needs, read_toml, table
from builder._execution.ecosystems.python.runner import Pytest
from builder._execution.errors import SetupError
from builder._execution.sandbox import View
from builder._syntax import file_role

__all__ = ["LANGUAGES", "NAME", "indexes", "owns", "set_up"]

NAME = "Python"
LANGUAGES: tuple[str, ...] = ("python",)
_MOST_PACKAGES = 12


def owns(project: Project) -> bool:
    return True  # A folder of modules needs no manifest.


def set_up(project: Project) -> Runner:
    """The project and its dependencies are kept apart, since the dependencies change less."""
    checkout = project.checkout
    home = settings.home_of(checkout, project.sources[0])
    allowed, declared = settings.allowed_pythons(checkout, home)
    choose = partial(
        interpreters.choose, declared=declared, date=project.date, environments=project.environments
    )
    try:
        python = choose(
            allowed & settings.pythons_for("\n".join(test.text for test in project.tests))
        )
    except SetupError:
        python = choose(allowed)
    installer = Installer(project, python)
    needs = Needs(
        checkout, python.version, imported_by(checkout, [*project.sources, *project.test_files])
    )
    siblings = _packages(checkout)
    tested = [settings.home_of(checkout, path) for path in project.test_files]
    homes = list(dict.fromkeys([home, *(each for each in tested if each in siblings.values())]))
    view, sites = installer.view, list[str]()
    for folder in homes:  # Grows as packages of the repository need each other.
        name, requires = "", list[str]()
        if settings.is_package(checkout, folder):
            prefix, place = installer.build(folder), f"{BUILT}/{len(sites)}"
            view |= View(readable={place: prefix}, programs=(f"{place}/bin",))
            sites.append(f"{place}/{installer.site}")
            for path in find(prefix, f"{installer.site}/*.dist-info/METADATA"):
                metadata = HeaderParser().parsestr(read_text(prefix, path))
                name, requires = str(metadata["Name"]), metadata.get_all("Requires-Dist", [])
        needs.add(folder, name, requires, with_tests=folder in (home, *tested))
        more = [siblings[each] for each in needs.names() if each in siblings]
        homes += [each for each in more if each not in homes][: _MOST_PACKAGES - len(homes)]
    if home:
        needs.add_tests("")
    root = import_root(checkout, project.sources[0])
    package = join(root, project.sources[0].removeprefix(root).lstrip("/").partition("/")[0])
    if needs.own and settings.ignores_data(checkout, package):
        installer.add_released_data(needs.own[0], package)
    variables = settings.variables(checkout, home)
    if "django" in needs.names():
        needs.require("pytest-django")
        variables = settings.django_variables(checkout, home) | variables
    pins = installer.resolve(needs.lines(), settings.locked_versions(checkout, home), needs.own)
    packages = installer.install(pins)
    # Last come the folders that hold the sources, for a project that has no manifest.
    roots = [join(ROOT, import_root(checkout, path)) for path in project.sources]
    variables["BUILDER_SITES"] = " ".join([*sites, *roots])
    view |= View({PACKAGES: packages}, variables=variables, programs=(f"{PACKAGES}/bin",))
    is_inside = all(path.startswith(home) for path in project.test_files)
    return Pytest(project, view | checkout.view, home * is_inside, packages.name)


def _packages(checkout: Checkout) -> dict[str, str]:
    """The folder of each package in the repository, by its name."""
    found = {}
    for depth in range(3, -1, -1):
        for path in find(checkout.folder, "*/" * depth + "pyproject.toml"):
            pyproject = read_toml(checkout, path)
            name = (table(pyproject, "tool", "poetry") | table(pyproject, "project")).get("name")
            if name and file_role(join(dirname(path), "a.py")) == "source":
                found[str(canonicalize_name(str(name)))] = dirname(path)
    return found
