"""A build made from the usual folders and the libraries that the scripts name, without Gradle."""

from collections.abc import Iterator, Sequence
from posixpath import join

from builder._execution.checkout import ROOT
from builder._execution.ecosystem import Project
from builder._execution.ecosystems.gradle.scripts import Scripts
from builder._execution.ecosystems.java.build import Build, Compilation, Suite
from builder._execution.ecosystems.java.jdk import Jdk
from builder._execution.ecosystems.maven.command import Maven
from builder._execution.errors import InstallError

# Sets of sources that tests do not use.
_APART = ("main", "jmh", "benchmark", "benchmarks", "examples")


def build(project: Project, scripts: Scripts, files: Sequence[str], jdk: Jdk) -> Build:
    """Nothing is compiled yet. All the modules that these tests need share one class path."""
    tested = list(dict.fromkeys(map(module_of, files)))
    modules = list(_in_order(scripts, [module_of(project.sources[0]), *tested], set()))
    sets = _source_sets(project, modules)
    if not any(project.sources[0] in sets.get((each, "main"), ()) for each in modules):
        raise InstallError("the faulty file is not in src/main/java")
    maven = Maven(project, jdk)
    jars = tuple(maven.libraries(scripts.libraries(modules)))

    def compilation(module: str, name: str, paths: list[str], others: list[str]) -> Compilation:
        processors = ("-processorpath", ":".join(jars))
        options = processors if scripts.has_processors(module) else ("-proc:none",)
        exports = [each for each in scripts.module_access(module) if "-exports" in each]
        project.checkout.make_folder(output := join(module, "build/classes/java", name))
        return Compilation(
            tuple(f"{ROOT}/{path}" for path in paths),
            ("-encoding", "UTF-8", "-parameters", *options, *exports),
            (*others, *jars),
            f"{ROOT}/{output}",
        )

    main, classpath = list[Compilation](), list[str]()
    for module in modules:
        classpath.append(join(ROOT, module, "src/main/resources"))
        if paths := sets.get((module, "main")):
            main.append(compilation(module, "main", paths, classpath))
            classpath.append(main[-1].output)
    suites = []
    for module in tested:
        owners = (module, *scripts.shared_tests(module))
        used = [
            (each, name)
            for each, name in sets
            if name == "testFixtures" or (each in owners and name not in _APART)
        ]
        resources = [join(ROOT, each, "src", name, "resources") for each, name in used]
        paths = [path for key in used for path in sets[key]]
        tests = compilation(module, "test", paths, resources + classpath)
        properties = scripts.settings(module, "systemProperty").items()
        options = (*scripts.module_access(module), *(f"-D{key}={to}" for key, to in properties))
        variables = scripts.settings(module, "environment")
        entries = (tests.output, *tests.classpath)
        suites.append(Suite(tests, entries, join(ROOT, module), options, variables))
    view = jdk.view | project.checkout.view | maven.libraries_view
    return Build(jdk, view, main, suites, maven.libraries)


def module_of(path: str) -> str:
    return f"/{path}".partition("/src/")[0].lstrip("/")


def _in_order(scripts: Scripts, modules: Sequence[str], seen: set[str]) -> Iterator[str]:
    """Each module after those that it needs."""
    for module in modules:
        if module not in seen:
            seen.add(module)
            yield from _in_order(scripts, scripts.siblings(module), seen)
            yield module


def _source_sets(project: Project, modules: Sequence[str]) -> dict[tuple[str, str], list[str]]:
    """The files of each src/NAME/java, by module and name."""
    sets: dict[tuple[str, str], list[str]] = {}
    for path in project.checkout.paths():
        if path.endswith(".java") and not path.endswith("module-info.java"):
            name, _, rest = f"/{path}".partition("/src/")[2].partition("/")
            if rest.startswith("java/") and module_of(path) in modules:
                sets.setdefault((module_of(path), name), []).append(path)
    return sets
