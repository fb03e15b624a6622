"""Reads a configuration, and says what is wrong with a bad one."""

import difflib
import re
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect
from msgspec.structs import replace

from builder._config.repo_list import local_path, locate, read_list
from builder._config.settings import Config
from builder._errors import BuilderError
from builder._limits import FILE_BYTES
from builder._records import TASKS
from builder._tokens import hide_in_message

_TOML_LINE = re.compile(
    r"""(?m)^[ \t]*(\[[\w. "]+\][ \t]*$|["']?(?!(?i:sep)=)[\w.-]+["']?[ \t]*=)"""
)


def load_config(path: Path | str) -> Config:
    """The settings in a builder.toml, or the defaults with a plain list of repositories."""
    path = Path(path)
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(FILE_BYTES + 1)
        if len(text) > FILE_BYTES:
            raise BuilderError(f"it is over the limit of {FILE_BYTES:,} characters")
        return _resolve(_parse(text, path.parent), path.parent)
    except FileNotFoundError:
        raise BuilderError(f"{path} does not exist. `builder init` writes one.") from None
    except UnicodeError:
        raise BuilderError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (BuilderError, tomllib.TOMLDecodeError, RecursionError, OSError) as error:
        raise BuilderError(f"{path}: {hide_in_message(str(error))}") from error
    except msgspec.ValidationError as error:
        raise BuilderError(f"{path}: {str(error).replace('`$.', '`')}") from error


def _parse(text: str, folder: Path) -> Config:
    if not _TOML_LINE.search(text):
        return Config(repos=tuple(read_list(text, folder)))
    table = tomllib.loads(text)
    _reject_unknown_keys(table, inspect.type_info(Config), "")
    config = msgspec.convert(table, Config)
    for task in config.release.tasks:
        _require_known("task", task, TASKS)
    for key in ("huggingface", "github"):
        value = getattr(config.publish, key)
        if value and not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", value, re.ASCII):
            raise BuilderError(f'publish.{key} must have the form "owner/name".')
    return config


def _reject_unknown_keys(value: Any, kind: inspect.Type, prefix: str) -> None:
    if isinstance(value, dict) and isinstance(kind, inspect.DictType):
        for key, inner in value.items():
            _reject_unknown_keys(inner, kind.value_type, f'{prefix}"{key}".')
    elif isinstance(value, dict) and isinstance(kind, inspect.StructType):
        fields = {field.name: field.type for field in kind.fields}
        for key, inner in value.items():
            if key not in fields:
                raise BuilderError(f"unknown key `{prefix}{key}`. {_suggest(key, prefix, fields)}")
            _reject_unknown_keys(inner, fields[key], f"{prefix}{key}.")


def _suggest(key: str, prefix: str, siblings: Collection[str]) -> str:
    """The nearest key in the same table or, for a key under the wrong heading, in another."""
    homes = dict.fromkeys(Config.__struct_fields__, "at the top, above every [table]")
    for table in msgspec.structs.fields(Config):
        for name in getattr(table.type, "__struct_fields__", ()):
            homes.setdefault(name, f"under [{table.name}]")
    homes |= dict.fromkeys(siblings, "")
    spelled = key.lower().replace("-", "_")
    if close := difflib.get_close_matches(spelled, homes, n=1, cutoff=0.55):
        return f"Did you mean `{close[0]}` {homes[close[0]]}".rstrip() + "?"
    return f"The keys of {prefix.rstrip('.') or 'the file'} are {', '.join(siblings)}."


def _require_known(noun: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        close = difflib.get_close_matches(name.lower(), known, n=1)
        hint = f"Did you mean `{close[0]}`?" if close else f"Choose from {', '.join(known)}."
        raise BuilderError(f"unknown {noun} `{name}`. {hint}")


def _resolve(config: Config, folder: Path) -> Config:
    """The same settings, meaning the same from any working directory."""
    if "://" in config.publish.folder:
        raise BuilderError("publish.folder must be a path, not a URL.")
    recipes = {
        locate(repo, folder): replace(
            recipe, tools=tuple(local_path(tool, folder) for tool in recipe.tools)
        )
        for repo, recipe in config.verify.items()
    }
    corpora = tuple(local_path(corpus, folder) for corpus in config.release.exclude)
    destination = config.publish.folder and local_path(config.publish.folder, folder)
    return replace(
        config,
        repos=tuple(dict.fromkeys(locate(repo, folder) for repo in config.repos)),
        release=replace(config.release, exclude=corpora),
        verify=recipes,
        publish=replace(config.publish, folder=destination),
    )
