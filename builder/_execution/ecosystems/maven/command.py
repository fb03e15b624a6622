"""Runs Maven once, with an extension that makes it say how it builds."""

import os
import posixpath
import re
import shutil
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from html import escape
from pathlib import Path
from xml.etree import ElementTree

from builder import _limits
from builder._execution import sandbox
from builder._execution.checkout import ROOT, find, read_text
from builder._execution.ecosystem import Project
from builder._execution.ecosystems.compiled import EXCHANGE
from builder._execution.ecosystems.java.build import LINTS, Build
from builder._execution.ecosystems.java.jdk import TRUSTING, Jdk, online_options
from builder._execution.ecosystems.maven import description
from builder._execution.environments import install
from builder._execution.errors import InstallError, SetupError
from builder._execution.network import PROXY_HOST, PROXY_PORT
from builder._execution.sandbox import View
from builder._execution.scratch import scratch_folder
from builder._execution.toolchains import from_conda

_REPOSITORY, _LIBRARIES, _EXTENSION = "/cache/maven", "/cache/libraries", "/scratch/extension"
_SOURCES = Path(__file__).with_name("extension")
# Plugins that judge, format or describe the code. Any other is left out once it has failed.
_UNWANTED = (
    r":.*(enforcer|checkstyle|spotless|spotbugs|findbugs|pmd|jacoco|cobertura|apache-rat|licen[sc]e"
    r"|sniffer|japicmp|revapi|forbiddenapis|formatter|format-|fmt-|prettier|impsort|sortpom|tidy"
    r"|javadoc|toolchains|buildnumber|git-?commit|git-build-hook|githook|cyclonedx|spdx|modernizer"
    r"|duplicate-finder|dependency-(scope|versions|management|check)|remote-resources|bnd|bundle"
    r"|maven-(source|artifact|site|gpg)|flatten|rewrite|proguard)"
)
_FAILED_PLUGIN = re.compile(r"(?:Failed to execute goal|\[ERROR\] Plugin) ([\w.-]+:[\w.-]+):")
_ESSENTIAL = re.compile(r":maven-(compiler|resources)-plugin$")
# Maven calls one of these in place of javac. Tests are compiled later, as they are wanted.
_RECORDER = """#!/bin/sh
for word; do case $word in @*) arguments=${{word#@}};; esac; done
[ "$arguments" ] || exec javac "$@"
cp "$arguments" "{exchange}/javac/$(printf %04d $(ls {exchange}/javac | wc -l)).{kind}"
[ {kind} = test ] || exec javac {quick} "@$arguments"
"""
_ATTEMPTS = 4


class Maven:
    def __init__(self, project: Project, jdk: Jdk) -> None:
        self._project, self._jdk = project, jdk
        self._home = _installed() or self._newest()
        self._repository = project.environments.shared("maven", project.repo)
        # No project's code writes here.
        self._libraries = project.environments.shared("java-libraries")
        self.libraries_view = View(readable={_LIBRARIES: self._libraries})

    def build(self, root: str, modules: Sequence[str]) -> Build:
        """Compiles the main code of these modules, and of those that they need."""
        checkout, unwanted = self._project.checkout, [_UNWANTED]
        chosen = ",".join(posixpath.relpath(module, root) for module in modules)
        arguments = ["--projects", chosen, "--also-make"] * (chosen != ".")
        view = checkout.view | View(writable={_REPOSITORY: self._repository})
        for attempt in reversed(range(_ATTEMPTS)):
            try:
                compilations, suites = description.read(
                    *self._run(arguments, view, f"{ROOT}/{root}", _REPOSITORY, "|".join(unwanted))
                )
                break
            except InstallError as error:
                failed = _FAILED_PLUGIN.search(error.output)
                if (
                    attempt
                    and "requires Maven version" in error.output
                    and self._home == _installed()
                ):
                    self._home = self._newest()
                elif attempt and failed and not _ESSENTIAL.search(failed[1]):
                    unwanted.append(f"{re.escape(failed[1])}$")
                else:
                    raise
            # Maven would not call javac for a module that is up to date.
            sandbox.run(
                ["find", ROOT, "-path", "*/target/*", "-name", "*.class", "-delete"],
                checkout.view,
                seconds=60,
            )
        jars = View(readable={_REPOSITORY: self._repository}) | self.libraries_view
        return Build(
            self._jdk, self._jdk.view | checkout.view | jars, compilations, suites, self.libraries
        )

    def libraries(self, coordinates: Sequence[str]) -> list[str]:
        def resolve(folder: Path) -> None:
            (folder / "pom.xml").write_text(_pom(coordinates), encoding="utf-8")
            view = View(writable={ROOT: folder, _LIBRARIES: self._libraries})
            modules, _ = self._run([], view, ROOT, _LIBRARIES, _UNWANTED)
            jars = re.findall(r"<entry>([^<]+\.jar)<", modules)
            (folder / "jars").write_text(" ".join(jars), encoding="utf-8")

        # The list holds only as long as the folder of libraries, which may have been evicted.
        folder_id = self._libraries / "id"
        with suppress(FileExistsError):
            folder_id.symlink_to(os.urandom(8).hex())
        key = ["jars", coordinates, str(folder_id.readlink())]
        return read_text(self._project.environments.get(key, resolve), "jars").split()

    def _run(
        self, arguments: Sequence[str], view: View, folder: str, repository: str, unwanted: str
    ) -> tuple[str, list[tuple[str, str]]]:
        """The description of the modules, and the kind and arguments of each call of javac."""
        variables = {
            "MAVEN_OPTS": " ".join([*TRUSTING, *online_options()]),
            "BUILDER_EXCHANGE": EXCHANGE,
            "BUILDER_UNWANTED_PLUGINS": unwanted,
            "BUILDER_UNWANTED_OPTIONS": LINTS,
        }
        command = [str(self._home / "bin/mvn"), "--batch-mode", "--quiet", *arguments]
        command += [
            "--settings",
            f"{EXCHANGE}/settings.xml",
            "--global-settings",
            f"{EXCHANGE}/none.xml",
        ]
        command += [f"-Dmaven.repo.local={repository}", f"-Dmaven.ext.class.path={_EXTENSION}"]
        mirrors = _mirrors(self._home)
        with scratch_folder() as exchange:
            (exchange / "javac").mkdir()
            (exchange / "settings.xml").write_text(_settings(mirrors), encoding="utf-8")
            (exchange / "none.xml").write_text("<settings/>", encoding="utf-8")
            for kind in ("main", "test"):
                quick = " ".join(f"-J{option}" for option in TRUSTING)
                script = exchange / f"javac-{kind}"
                script.write_text(
                    _RECORDER.format(exchange=EXCHANGE, kind=kind, quick=quick), encoding="utf-8"
                )
                script.chmod(0o755)
            view |= self._view() | View(
                {_EXTENSION: self._extension()}, {EXCHANGE: exchange}, variables
            )
            try:
                install([*command, "test-compile"], view, folder, [url for _, url in mirrors])
            except InstallError as error:
                causes = re.findall(
                    r"\[ERROR\] +(\S+\.java:.*|Failed to .*|Non-resolv.*|Plugin .*)", error.output
                )
                cause = min(causes, key=lambda line: ".java:" not in line, default=error.detail)
                raise InstallError(cause[:400], error.output) from error
            calls = [(path[-4:], read_text(exchange, path)) for path in find(exchange, "javac/*")]
            return read_text(exchange, "modules.xml"), calls

    def _view(self) -> View:
        """Without conf/settings.xml, which may hold passwords. Debian's Maven is always shown."""
        parts = (
            ()
            if self._home.is_relative_to("/usr/share")
            else ("bin", "boot", "lib", "conf/logging")
        )
        return self._jdk.view | sandbox.shown(*(self._home / name for name in parts))

    def _extension(self) -> Path:
        def build(folder: Path) -> None:
            shutil.copytree(_SOURCES, folder, dirs_exist_ok=True)
            command = ["javac", "-proc:none", "-cp", f"{self._home}/lib/*", "BuilderExtension.java"]
            view = self._view() | View(writable={_EXTENSION: folder})
            ended = sandbox.run(command, view, seconds=_limits.BUILD_SECONDS, folder=_EXTENSION)
            if ended.code:
                raise InstallError("this Maven does not take our extension", ended.output)

        source = (_SOURCES / "BuilderExtension.java").read_text(encoding="utf-8")
        key = ["maven-extension", str(self._home), self._jdk.version, source]
        return self._project.environments.get(key, build)

    def _newest(self) -> Path:
        return (
            (from_conda(self._project.environments, "maven=3.9") / "bin/mvn").resolve().parents[1]
        )


def indexes() -> tuple[View, list[str]]:
    if not (home := _installed()):
        raise SetupError("a toolchain is missing: it needs Maven")
    return View(), [url for _, url in _mirrors(home)]


def _installed() -> Path | None:
    program = shutil.which("mvn")
    home = Path(program).resolve().parents[1] if program else None
    return home if home and (home / "boot").is_dir() else None


@cache
def _mirrors(home: Path) -> list[tuple[str, str]]:
    """What each of the caller's mirrors stands for, and its address. Last, Maven's own default."""
    mirrors = []
    for settings in (Path.home() / ".m2/settings.xml", home / "conf/settings.xml"):
        with suppress(OSError, ElementTree.ParseError):
            for mirror in ElementTree.parse(settings).iterfind(".//{*}mirror"):
                url = mirror.findtext("{*}url", "").strip()
                if mirror.findtext("{*}blocked") != "true" and not set(url) & set("@?$"):
                    mirrors.append((mirror.findtext("{*}mirrorOf", "").strip(), url))
    central = [
        url for scope, url in mirrors if {"central", "*", "external:*"} & set(scope.split(","))
    ]
    for jar in home.glob("lib/maven-model-builder*.jar"):
        with zipfile.ZipFile(jar) as archive:
            default = archive.read("org/apache/maven/model/pom-4.0.0.xml").decode()
        central += re.findall(r"<url>(.+?)</url>", default)
    return mirrors + [("*", url) for url in central[:1]]


def _settings(mirrors: Sequence[tuple[str, str]]) -> str:
    listed = "".join(
        f"<mirror><id>m{n}</id><mirrorOf>{escape(scope)}</mirrorOf><url>{escape(url)}</url></mirror>"
        for n, (scope, url) in enumerate(mirrors)
    )
    proxy = f"<proxy><host>{PROXY_HOST}</host><port>{PROXY_PORT}</port></proxy>"
    return f"<settings><mirrors>{listed}</mirrors><proxies>{proxy}</proxies></settings>"


def _pom(coordinates: Sequence[str]) -> str:
    """The classifier "bom" marks one that gives the versions of others."""

    def elements(coordinate: str) -> str:
        pairs = zip(
            ("groupId", "artifactId", "version", "classifier"), coordinate.split(":"), strict=False
        )
        text = "".join(f"<{name}>{escape(value)}</{name}>" for name, value in pairs)
        return text.replace("<classifier>bom</classifier>", "<type>pom</type><scope>import</scope>")

    def listed(*, boms: bool) -> str:
        chosen = (each for each in coordinates if each.endswith(":bom") == boms)
        entries = "".join(f"<dependency>{elements(each)}</dependency>" for each in chosen)
        return f"<dependencies>{entries}</dependencies>"

    own = f"<modelVersion>4.0.0</modelVersion>{elements('builder:libraries:0')}"
    managed = f"<dependencyManagement>{listed(boms=True)}</dependencyManagement>"
    return f"<project>{own}{managed}{listed(boms=False)}</project>"
