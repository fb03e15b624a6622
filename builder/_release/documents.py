"""The files that describe a release to people and to the tools that load it."""

import json
import re
import uuid
from inspect import getsource
from typing import Any

import jinja2
from msgspec import inspect

from builder._records import Item, digest
from builder._records.releases import Manifest
from builder._release.contents import item_fields
from builder._release.selection import REASONS
from builder._replies import picks, responses
from builder._terminal import printable

_TEMPLATES = {
    "README.md": "card.md",
    "CHANGES.md": "changes.md",
    "ATTRIBUTION.md": "attribution.md",
    "tasks/inspect_task.py": "inspect_task.py",
    "tasks/lm_eval/loader.py": "lm_eval_loader.py",
    "tasks/lm_eval/cuts.py": "lm_eval_cuts.py",
    "tasks/lm_eval/generative.yaml": "lm_eval_generative.yaml",
    "tasks/lm_eval/loglikelihood.yaml": "lm_eval_loglikelihood.yaml",
}
# What `datasets` and Croissant call each kind of value.
_TYPES: dict[type, tuple[str, str]] = {
    inspect.StrType: ("string", "sc:Text"),
    inspect.IntType: ("int64", "sc:Integer"),
    inspect.BoolType: ("bool", "sc:Boolean"),
}
_CROISSANT = "http://mlcommons.org/croissant/"
_CROISSANT_TERMS = (
    "citeAs column equivalentProperty extract field fileProperty fileObject fileSet format "
    "includes isLiveDataset jsonPath key md5 parentField path recordSet references regex "
    "repeated replace samplingRate separator source subField transform"
)


def documents(manifest: Manifest, previous: Manifest | None) -> dict[str, str]:
    """The text of each file, by path. `manifest` has the checksums of the data."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("builder._release"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"plain": _plain, "quoted": json.dumps, "number": "{:,}".format}
    values = {
        "release": manifest,
        "previous": previous,
        "task": re.sub(r"\W", "_", manifest.name),
        "data_digest": digest([manifest.files[path] for path in manifest.data_files.values()]),
        "columns": _columns(manifest),
        "max_tokens": responses.MAX_TOKENS,
        "reasons": REASONS,
    }
    texts = {
        path: environment.get_template(f"{name}.jinja").render(values)
        for path, name in _TEMPLATES.items()
    }
    texts |= {"tasks/picks.py": getsource(picks), "tasks/responses.py": getsource(responses)}
    return texts | {"croissant.json": json.dumps(_croissant(manifest), indent=2) + "\n"}


def _plain(text: str) -> str:
    """Text that Markdown shows as it is, on one line."""
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", printable(" ".join(text.split())))


def _columns(manifest: Manifest) -> list[tuple[str, bool, str, str]]:
    """Each field of an item: its name, whether it is a list, and the names of its type."""
    item = inspect.type_info(Item)
    assert isinstance(item, inspect.StructType)
    columns = []
    for field in (each for each in item.fields if each.name in item_fields(manifest)):
        kind = field.type
        if isinstance(kind, inspect.VarTupleType):
            kind = kind.item_type
        elif isinstance(kind, inspect.TupleType):
            kind = kind.item_types[0]
        columns.append((field.name, kind is not field.type, *_TYPES[type(kind)]))
    return columns


def _croissant(manifest: Manifest) -> dict[str, Any]:
    context = {
        "@language": "en",
        "@vocab": "https://schema.org/",
        "sc": "https://schema.org/",
        "cr": _CROISSANT,
        "rai": f"{_CROISSANT}RAI/",
        "dct": "http://purl.org/dc/terms/",
        "conformsTo": "dct:conformsTo",
        "data": {"@id": "cr:data", "@type": "@json"},
        "examples": {"@id": "cr:examples", "@type": "@json"},
        "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    } | {term: f"cr:{term}" for term in _CROISSANT_TERMS.split()}
    return {
        "@context": context,
        "@type": "sc:Dataset",
        "conformsTo": f"{_CROISSANT}1.0",
        "name": manifest.name,
        "version": manifest.version,
        "description": f"Multiple-choice questions made from real bug fixes. {manifest.canary}",
        "citeAs": f"{manifest.name} {manifest.version} ({manifest.date})",
        "datePublished": manifest.date,
        # A dataset with no page is named by what all of its releases share.
        "url": manifest.options.get("url") or uuid.uuid5(uuid.NAMESPACE_URL, manifest.canary).urn,
        "creator": {
            "@type": "sc:Organization",
            "name": manifest.options.get("creator") or f"The publishers of {manifest.name}",
        },
        "license": _licenses(manifest),
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": path,
                "name": path,
                "contentUrl": path,
                "encodingFormat": "application/jsonlines",
                "sha256": manifest.files[path],
            }
            for path in manifest.data_files.values()
        ],
        "recordSet": [_record_set(manifest, *pair) for pair in manifest.data_files.items()],
    }


def _licenses(manifest: Manifest) -> list[object]:
    ids = {
        name for each in manifest.sources for name in re.split(" (?:AND|OR|WITH) ", each.license)
    }
    reserved = {"@type": "sc:CreativeWork", "name": "All rights reserved"}
    return [f"https://spdx.org/licenses/{name}.html" if name else reserved for name in sorted(ids)]


def _record_set(manifest: Manifest, split: str, path: str) -> dict[str, Any]:
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{split}/{name}",
            "name": name,
            # pandas reads a column named like this as times, whatever it is declared to be.
            "dataType": "sc:DateTime" if name.endswith("_at") else kind,
            "repeated": repeated,
            "source": {"fileObject": {"@id": path}, "extract": {"column": name}},
        }
        for name, repeated, _, kind in _columns(manifest)
    ]
    key = {"@id": f"{split}/id"}
    return {"@type": "cr:RecordSet", "@id": split, "name": split, "key": key, "field": fields}
