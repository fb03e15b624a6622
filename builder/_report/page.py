"""Puts the page together. It loads nothing, and its policy lets no other script or style run."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import jinja2

from builder._records import Defect, Item
from builder._records.releases import Manifest
from builder._records.reports import Report
from builder._report import charts
from builder._report.catalogue import catalogue
from builder._report.trust import trust
from builder._terminal import printable

_SCRIPTS = ("highlight.js", "flags.js", "item.js", "address.js", "search.js", "browser.js")


@dataclass(frozen=True, kw_only=True)
class Contents:
    """What the page shows. The audit and the results are in their JSON forms."""

    items: Sequence[Item]
    defects: Mapping[str, Defect]
    manifest: Manifest | None
    mining: Report | None
    drop_reasons: Mapping[str, str]
    audit: Mapping[str, Any]
    results: Mapping[str, Any]
    # The letter picked, by model and item.
    picks: Mapping[str, Mapping[str, str]]
    # The verdict on each of the store's releases, oldest first.
    verdicts: Mapping[str, str]


def render_page(contents: Contents) -> str:
    items, mining, manifest = contents.items, contents.mining, contents.manifest
    rotation = contents.results["rotation"]
    marks = {
        "passed": set(rotation["passed_by_all"]),
        "disputed": {dispute["id"] for dispute in rotation["disputed"]},
        "proved": {item.id for item in items if "fail_to_pass" in item.evidence},
        "run": {item.id for item in items if "options_run" in item.evidence},
    }
    withdrawn = manifest.withdrawn if manifest else ()
    index, parts = catalogue(items, contents.defects, contents.picks, marks, withdrawn)
    places = {model: place for place, model in enumerate(contents.results["ranking"])}
    scores = sorted(contents.results["models"], key=lambda s: places.get(s["model"], len(places)))
    defects = len({item.group for item in items})
    dropped = sorted(mining.dropped.items(), key=lambda pair: -pair[1]) if mining else []
    style, script = _asset("page.css"), "\n".join(map(_asset, _SCRIPTS))
    return (
        _environment()
        .get_template("page.html")
        .render(
            vars(contents),
            title=f"{manifest.name} {manifest.version}" if manifest else "Mined questions",
            totals={
                "items": len(items),
                "defects": defects,
                "repositories": len({item.repo for item in items}),
                "languages": len({item.language for item in items}),
            },
            funnel=mining and charts.funnel(mining, defects if manifest else None),
            dropped=charts.bars(dropped),
            mix=charts.mix(items),
            scores=scores,
            timeline=charts.timeline(scores),
            index=index,
            parts=parts,
            trust=items and trust(items, contents.audit, rotation),
            has_sets=all(score["consistency"] for score in scores if score["model"] in places),
            style=style,
            script=script,
            policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}",
        )
    )


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("builder._report", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {
        "percent": "{:.0%}".format,
        "at": "{:.2%}".format,
        "number": "{:,}".format,
        "points": lambda share: f"{round(100 * share):+}",
    }
    return environment


def _asset(name: str) -> str:
    return (files("builder._report") / "assets" / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
