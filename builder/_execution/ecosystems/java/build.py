"""What a build tool has said about a project. Paths are those of the sandbox."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from builder._execution.ecosystems.java.jdk import Jdk
from builder._execution.sandbox import View

# Options of javac, and annotation processors, that only judge the code.
LINTS = r"^-(Xplugin|Xep|Werror|Xlint|Xdoclint|XD|J|-should-stop)|^(error_prone|nullaway)"
_WITH_VALUE = ("--release", "-source", "-target", "-encoding", "-processorpath", "-processor")
_ALONE = re.compile(r"-parameters|--enable-preview|-proc:\w+|-A.*|--add-exports=.*=ALL-UNNAMED")
_PATHS = ("-classpath", "-cp", "--class-path", "--module-path")


@dataclass(frozen=True)
class Compilation:
    sources: tuple[str, ...]
    options: tuple[str, ...]
    classpath: tuple[str, ...]
    output: str

    @classmethod
    def read(cls, arguments: Sequence[str]) -> "Compilation":
        """From javac's arguments. Modules are left out: everything runs on the class path."""
        options: list[str] = []
        classpath: list[str] = []
        output = ""
        for word, value in zip(arguments, [*arguments[1:], ""], strict=True):
            if word in _WITH_VALUE:
                options += [word, value]
            elif word == "--processor-module-path":
                options += ["-processorpath", value]
            elif word == "--add-exports" and value.endswith("=ALL-UNNAMED"):
                options.append(f"{word}={value}")
            elif _ALONE.fullmatch(word):
                options.append(word)
            elif word in _PATHS:
                classpath += filter(None, value.split(":"))
            elif word == "-d":
                output = value
        sources = [
            w for w in arguments if w.endswith(".java") and not w.endswith("module-info.java")
        ]
        return cls(tuple(sorted(sources)), tuple(options), tuple(classpath), output)


@dataclass(frozen=True, eq=False)
class Suite:
    """Tests that are compiled together, and the JVM that runs them."""

    tests: Compilation
    classpath: tuple[str, ...]
    folder: str
    options: tuple[str, ...]
    variables: Mapping[str, str]


@dataclass(frozen=True)
class Build:
    """As a build tool leaves it, the fix's main code has been compiled, and its tests have not."""

    jdk: Jdk
    view: View
    # In the order in which they ran.
    compilations: Sequence[Compilation]
    suites: Sequence[Suite]
    # Given coordinates such as "group:artifact:version", their jars with all that those need.
    libraries: Callable[[Sequence[str]], list[str]]
