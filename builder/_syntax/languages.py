"""Reads the folders of grammars/. Everything particular to a language comes from there."""

import fnmatch
import pkgutil
import posixpath
import re
import tomllib
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache, partial
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

import msgspec
import tree_sitter

from builder._records import digest
from builder._syntax.lineages import Parsed, parse_version
from builder._syntax.roles import RoleRules

GRAMMARS = Path(import_module("builder.grammars").__path__[0])


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    """A table of a settings file. docs/languages.md describes each key."""


class Grammar(_Table, frozen=True):
    extensions: tuple[str, ...]
    loader: str
    queries: tuple[str, ...]
    only_if: str = ""


class Paths(_Table, frozen=True):
    test_files: tuple[str, ...] = ()
    test_folders: tuple[str, ...] = ()
    other_files: tuple[str, ...] = ()
    other_folders: tuple[str, ...] = ()
    other_top_folders: tuple[str, ...] = ()


class Edits(_Table, frozen=True):
    exchanges: tuple[tuple[str, ...], ...] = ()
    globals: tuple[tuple[str, ...], ...] = ()
    rewrites: tuple[tuple[str, str], ...] = ()
    equivalents: tuple[tuple[str, str], ...] = ()


class Settings(_Table, frozen=True, kw_only=True):
    title: str
    grammars: tuple[Grammar, ...]
    paths: Paths
    edits: Edits
    frames: tuple[tuple[str, str], ...]
    separator: str
    line_comment: str
    negation: str
    receivers: tuple[str, ...]
    logging: str
    messages: str
    generated: str
    decoder: str = ""
    declare_first: bool = False
    implicit_receiver: bool = False
    ignored: str = ""
    stand_ins: tuple[tuple[str, str], ...] = ()
    callback_hosts: tuple[str, ...] = ()
    constants: tuple[str, ...] = ()
    landmarks: str = ""
    long_quotes: tuple[str, ...] = ()


class Language:
    """One grammar of one language, compiled on first use."""

    def __init__(self, name: str, settings: Settings, grammar: Grammar) -> None:
        self.name = name
        self.settings = settings
        self.grammar = grammar

    @cached_property
    def _compiled(self) -> tree_sitter.Language:
        return tree_sitter.Language(pkgutil.resolve_name(self.grammar.loader)())

    @cached_property
    def outline_query(self) -> tree_sitter.Query:
        return tree_sitter.Query(self._compiled, self._query_text("outline.scm"))

    @cached_property
    def roles(self) -> RoleRules:
        return RoleRules(self._compiled, self._query_text("roles.scm"))

    def _query_text(self, name: str) -> str:
        files = [GRAMMARS / folder / name for folder in self.grammar.queries]
        return "\n".join(file.read_text(encoding="utf-8") for file in files if file.exists())

    def parse(self, text: str) -> tree_sitter.Node:
        return tree_sitter.Parser(self._compiled).parse(self._readable(text)).root_node

    def parse_version(self, lineage: str, text: str) -> Parsed:
        """Parses only what differs from the last text of that lineage, such as a file's path."""
        return parse_version(self._compiled, (self, lineage), self._readable(text))

    def _readable(self, text: str) -> bytes:
        source = text.encode()
        for pattern, word in ((self.settings.ignored, ""), *self.settings.stand_ins):
            if pattern:
                source = re.sub(pattern.encode(), partial(_padded, word.encode()), source)
        return source

    def decode(self, data: bytes) -> str | None:
        """A file's text with plain newlines, or None if it is not in the language's encoding."""
        try:
            if self.settings.decoder:
                return str(pkgutil.resolve_name(self.settings.decoder)(data))
            return data.decode("utf-8-sig").replace("\r\n", "\n")
        except (SyntaxError, UnicodeError, LookupError):
            return None


def _padded(word: bytes, match: re.Match[bytes]) -> bytes:
    """The word in place of the match or its group "part", with blanks that keep every offset."""
    start, end = (each - match.start() for each in match.span(match.lastgroup or 0))
    text = match[0]
    padded = (word + re.sub(rb"[^\n]", b" ", text[start + len(word) : end]))[: end - start]
    return text[:start] + padded + text[end:]


def _merged(common: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A language's settings over the common ones. Lists inside a table add up."""
    merged = common | own
    for name, table in common.items():
        if isinstance(table, dict):
            extra = own.get(name, {})
            merged[name] = {key: table.get(key, []) + extra.get(key, []) for key in table | extra}
    return merged


@cache
def all_languages() -> tuple[Language, ...]:
    common = tomllib.loads((GRAMMARS / "common.toml").read_text(encoding="utf-8"))
    found = []
    for file in sorted(GRAMMARS.glob("*/language.toml")):
        own = tomllib.loads(file.read_text(encoding="utf-8"))
        settings = msgspec.convert(_merged(common, own), Settings)
        found += [Language(file.parent.name, settings, grammar) for grammar in settings.grammars]
    return tuple(found)


@cache
def _claiming(extension: str) -> tuple[Language, ...]:
    claims = [each for each in all_languages() if extension in each.grammar.extensions]
    return tuple(sorted(claims, key=lambda each: not each.grammar.only_if))


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1]


def language_of(path: str, text: str = "") -> Language | None:
    """A file's language. Where two share an extension, such as .h, the text decides."""
    for each in _claiming(_suffix(path)):
        if not each.grammar.only_if or re.search(each.grammar.only_if, text):
            return each
    return None


def language_named(name: str, path: str) -> Language:
    """The grammar that a stored record of this language and path was read with."""
    claims = (*_claiming(_suffix(path)), *all_languages())
    return next(each for each in claims if each.name == name)


@cache
def _glob_pattern(globs: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)")


def _matches(names: Iterable[str], globs: tuple[str, ...]) -> bool:
    return any(map(_glob_pattern(globs).match, names))


@lru_cache(maxsize=50_000)
def file_role(path: str) -> Literal["source", "test", "other"]:
    """Whether a file is the project's own code, its tests, or anything else."""
    language = language_of(path)
    paths = (language or all_languages()[0]).settings.paths
    *folders, name = path.split("/")
    folders = [folder.lower() for folder in folders]
    if _matches(folders, paths.other_folders) or _matches(folders[:1], paths.other_top_folders):
        return "other"
    if _matches(folders, paths.test_folders) or (language and _matches([name], paths.test_files)):
        return "test"
    return "source" if language and not _matches([name], paths.other_files) else "other"


@cache
def grammars_version() -> str:
    """Changes whenever a setting or a query does, so that caches can follow."""
    files = [*GRAMMARS.glob("*.toml"), *GRAMMARS.glob("*/language.toml"), *GRAMMARS.rglob("*.scm")]
    return digest([file.read_text(encoding="utf-8") for file in sorted(files)])
