"""Reads the scripts of a package.json as the commands that they come down to."""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import groupby, islice

from builder._execution.ecosystems.node.packages import Package, table

_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_BATCHES = ("run-s", "run-p", "npm-run-all", "npm-run-all2", "concurrently")
# Programs that only start another, and those of their options that take a value.
_WRAPPERS = ("cross-env", "cross-env-shell", "env", "export", "npx", "pnpx", "c8", "nyc", "exec")
_WRAPPER_VALUES = re.compile(
    r"-[rxnoe]|--(reporter|include|exclude|lines|branches|functions|statements|extension|config"
    r"|reports?-dir|temp-dir\w*|src|require)"
)
_MOST_STEPS = 200
_DEEPEST = 8


@dataclass(frozen=True)
class Step:
    # The script that spells it out, and its own text there.
    script: str
    text: str
    # The command without wrappers, and the variables that were set for it.
    words: tuple[str, ...]
    variables: Mapping[str, str]

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2]


def steps(package: Package, script: str) -> list[Step]:
    """In order, with those of the script's "pre" script and of the scripts that it calls."""
    return list(islice(_script(package, script, (), {}, ()), _MOST_STEPS))


def package_variables(package: Package) -> dict[str, str]:
    """Those that npm sets for every script."""
    settings = table(package.manifest.get("config"))
    values = {f"config_{key}": value for key, value in settings.items()}
    values |= {key: package.manifest.get(key, "") for key in ("name", "version")}
    named = {f"npm_package_{key}": str(value) for key, value in values.items()}
    return {key: value for key, value in named.items() if key.isidentifier() and "\0" not in value}


def _script(
    package: Package,
    name: str,
    extra: tuple[str, ...],
    variables: Mapping[str, str],
    callers: tuple[str, ...],
) -> Iterator[Step]:
    if name in callers or name not in package.scripts or len(callers) > _DEEPEST:
        return
    callers = (*callers, name)
    yield from _script(package, f"pre{name}", (), variables, callers)
    commands = _commands(package.scripts[name])
    exported = dict(variables)
    for index, (text, spelt) in enumerate(commands, 1):
        known = package_variables(package) | exported
        words = [_expanded(word, known) for word in spelt]
        words, own = _unwrapped([*words, *(extra if index == len(commands) else ())])
        if not words:
            exported |= own
        elif called := _called(package, words):
            for each, more in called:
                yield from _script(package, each, more, exported | own, callers)
        elif words[0] in _MANAGERS and len(words) > 1:
            # yarn and pnpm also start the programs of dependencies.
            inner = [word for word in words[1:] if word not in ("run", "exec", "--")]
            yield Step(name, text, tuple(inner or words), exported | own)
        else:
            yield Step(name, text, tuple(words), exported | own)
    if len(callers) > 1 or name != "test":
        yield from _script(package, f"post{name}", (), variables, callers)


def _commands(script: str) -> list[tuple[str, list[str]]]:
    """Each command's text, and its words up to any pipe or redirection."""
    pieces = re.findall(r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^&;"'\\]|(?<=>)&)+""", script)
    found = []
    for text in filter(None, (piece.replace("\0", "").strip() for piece in pieces)):
        lexer = shlex.shlex(text, posix=True, punctuation_chars="|<>")
        lexer.whitespace_split, lexer.commenters = True, ""
        try:
            parts = groupby(list(lexer), key=lambda word: bool(re.fullmatch(r"[|<>]+", word)))
        except ValueError:
            continue
        found.append((text, list(next(parts)[1])))
    return found


def _expanded(word: str, variables: Mapping[str, str]) -> str:
    pattern = r"\$(?:(\w+)|\{(\w+)(?::?-([^}]*))?\})"
    return re.sub(pattern, lambda found: variables.get(found[1] or found[2], found[3] or ""), word)


def _unwrapped(words: list[str]) -> tuple[list[str], dict[str, str]]:
    variables, loaders = {}, []
    while words:
        word = words[0]
        if _ASSIGNMENT.match(word):
            name, _, variables[name] = word.partition("=")
        elif _WRAPPER_VALUES.fullmatch(word) and len(words) > 1:
            words = words[1:]
            loaders += [word, words[0]] if word == "--require" else []
        elif word not in _WRAPPERS and not word.startswith("-"):
            break
        words = words[1:]
    return words and [*words, *loaders], variables


def _called(package: Package, words: list[str]) -> list[tuple[str, tuple[str, ...]]]:
    """The scripts that a command runs, each with the arguments that it adds."""
    if words[0] in _BATCHES:
        patterns = [re.sub(r"^(npm|pnpm|yarn)(:| run | )", "", word) for word in words[1:]]
        return [
            (name, ()) for each in patterns for name in package.scripts if fnmatchcase(name, each)
        ]
    if words[0] not in _MANAGERS and words[:2] != ["node", "--run"]:
        return []
    if {"-r", "--recursive", "--workspaces", "--filter", "exec"}.intersection(words[:3]):
        return []
    for index, word in enumerate(words[1:], 1):
        if word in package.scripts:
            return [(word, tuple(each for each in words[index + 1 :] if each != "--"))]
        if prefix := re.fullmatch(r"/\^([\w:-]+).*/", word):
            return [(name, ()) for name in package.scripts if name.startswith(prefix[1])]
        if word not in ("run", "run-script") and not word.startswith("-"):
            break
    return []
