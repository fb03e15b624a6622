"""Chooses the test files, and the tests in them, that could show a defect."""

import re

from builder._execution.ecosystem import Project, Selection
from builder._execution.ecosystems.node.frameworks import NO_FRAMEWORK, launch_of
from builder._execution.ecosystems.node.imports import Imports
from builder._execution.ecosystems.node.packages import SCRIPT, Packages
from builder._execution.selection import holds_tests, usual_selections

_NAMED_AS_TEST = re.compile(r"[._-](test|spec)s?\.\w+$")
_DEFINES_TESTS = re.compile(
    r"""\b(describe|it|test|suite|tape|run\w*)(\.\w+)*\s*[(`]|['"](node:test|tape?)['"]"""
)
# At the top level, so that even a file called "helpers" holds tests.
_RUNS_TESTS = re.compile(r"""(?m)^(describe|it|test|suite)\(\s*['"`]""")
_OTHER_RUNTIME = re.compile(r"""(?m)^Deno\.test\(|^import .* from ['"]bun:test['"]""")
# How many of the files that import changed tests are tried first, and then.
_IMPORTERS = (1, 8)


def whole_files(project: Project, packages: Packages) -> list[Selection]:
    def is_runnable(path: str) -> bool:
        if not SCRIPT.search(path) or re.search(r"(^|/)fixtures?/|\.(bench|test-d)\.", path):
            return False
        text = project.checkout.text(path)
        if _OTHER_RUNTIME.search(text):
            return False
        if _NAMED_AS_TEST.search(path) or _RUNS_TESTS.search(text):
            return True
        if holds_tests(path) and _DEFINES_TESTS.search(text):
            return True
        asserts = holds_tests(path) and re.search(r"""['"](node:)?assert\b""", text)
        return bool(asserts) and launch_of(path, packages).framework == NO_FRAMEWORK

    groups = [each.files for each in usual_selections(project, is_runnable)]
    if importers := _importers(project, packages):
        own = [
            path for path in project.test_files if _NAMED_AS_TEST.search(path) and is_runnable(path)
        ]
        groups = [tuple(sorted({*own, *importers[:count]})) for count in _IMPORTERS] + groups
    return [Selection(files=files) for files in dict.fromkeys(groups)]


def _importers(project: Project, packages: Packages) -> list[str]:
    """A changed file may hold tests that others import and run. The likeliest come first."""
    scripts = filter(SCRIPT.search, project.test_files)
    holders = [path for path in scripts if _DEFINES_TESTS.search(project.checkout.text(path))]
    if not (shared := {path for path in holders if not _NAMED_AS_TEST.search(path)}):
        return []
    imports = Imports(packages)
    tests = filter(_NAMED_AS_TEST.search, packages.paths)
    found = [path for path in tests if shared & imports.reached_from([path])]
    words = set(re.findall(r"[a-z0-9]+", " ".join(project.sources).lower()))
    return sorted(found, key=lambda path: -len(words & set(re.findall(r"[a-z0-9]+", path.lower()))))


def by_title(project: Project, selections: list[Selection]) -> list[Selection]:
    """The tests that the fix changed, unless a title is only known once the file has run."""
    ends = {test.name.rstrip(".").rpartition(".")[2] for test in project.tests if test.name}
    titles = tuple(sorted(ends))
    if not titles or any(re.search(r"[$%\\]", title) for title in titles):
        return []
    # Tests in a file that others import may fail in only some of those.
    is_shared = any(not set(each.files) <= set(project.test_files) for each in selections[:1])
    return [Selection(files=each.files, names=titles) for each in selections[: 1 + is_shared]]
