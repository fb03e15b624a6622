"""Reads what our extension wrote: each module's class path, and its settings for Surefire."""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from xml.etree import ElementTree

from builder._execution.ecosystems.java.build import Compilation, Suite
from builder._execution.errors import InstallError

_PLACEHOLDER = re.compile(r"[$@]\{([^}]*)\}")


def read(modules: str, calls: Sequence[tuple[str, str]]) -> tuple[list[Compilation], list[Suite]]:
    """`calls` has the kind, "main" or "test", and the file of arguments of each call of javac."""
    compilations = [
        (kind, Compilation.read(re.findall(r'(?m)^"(.*)"$', text))) for kind, text in calls
    ]
    try:
        suites = [
            _suite(module, tests)
            for kind, tests in compilations
            for module in ElementTree.fromstring(modules)
            if kind == "test" and module.findtext("entry") == tests.output
        ]
    except (ElementTree.ParseError, ValueError) as error:
        raise InstallError(
            f"Maven's description of the modules cannot be read ({error})"
        ) from error
    return [each for kind, each in compilations if kind == "main"], suites


def _suite(module: ElementTree.Element, tests: Compilation) -> Suite:
    properties = {each.get("name", ""): each.text or "" for each in module.iterfind("property")}
    folder = module.findtext("folder", "")

    def named(path: str) -> dict[str, str]:
        return {
            each.tag: _filled(each.text or "", properties)
            for each in module.iterfind(f"surefire/{path}/*")
        }

    arguments = module.findtext("surefire/argLine") or properties.get("argLine", "")
    words = shlex.split(_filled(arguments, properties))
    system = {"basedir": folder, **named("systemProperties"), **named("systemPropertyVariables")}
    for each in module.iterfind("surefire/systemProperties/property"):
        system[each.findtext("name", "")] = each.findtext("value", "")
    system.pop("property", None)
    more = [each.text or "" for each in module.iterfind("surefire/additionalClasspathElements/*")]
    # After a plugin that needs no test libraries, Maven's own list leaves them out.
    entries = [each.text or "" for each in module.iterfind("entry")]
    return Suite(
        tests=tests,
        classpath=tuple(dict.fromkeys([*entries, *tests.classpath, *more])),
        folder=posixpath.join(folder, module.findtext("surefire/workingDirectory", "")),
        options=(
            *(w for w in words if w != "-javaagent:"),
            *(f"-D{key}={value}" for key, value in system.items()),
        ),
        variables=named("environmentVariables"),
    )


def _filled(text: str, properties: Mapping[str, str]) -> str:
    """A property that only a plugin which we left out would set is empty."""
    for _ in range(3):
        text = _PLACEHOLDER.sub(lambda found: f"{properties.get(found[1], '')}", text)
    return text
