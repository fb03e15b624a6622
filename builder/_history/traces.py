"""The marks by which a revert can be matched with the commit that it takes back."""

import re
from typing import NamedTuple

from builder._records import Commit, digest

_REVERT_SUBJECT = re.compile(
    r"(?:\[[^\]]*\]\s*|[\w./()-]+:\s+)*?(?:revert(?:s|ed|ing)?|back(?:ed)? out)\b"
    r"(?:\([^)]*\))?!?:?\s*(?P<target>.*)",
    re.IGNORECASE,
)
_REVERTED_ID = re.compile(
    r"\b(?:revert(?:s|ed|ing)?|back(?:s|ed)? out)(?: of)?:? (?:commit |changeset )?"
    r"([0-9a-f]{7,64})\b",
    re.IGNORECASE,
)
_PULL_REQUEST = re.compile(r"\s*\(#(\d+)\)$|^Merge pull request #(\d+) .*")
_REVERTED_PULL_REQUEST = re.compile(
    r"^Reverts? (?:PR |pull request )?(?:[\w.-]+/[\w.-]+)?#(\d+)", re.IGNORECASE | re.MULTILINE
)


class Traces(NamedTuple):
    """Digests stand in for text, so that a store holds no message."""

    title: str = ""
    pull_request: str = ""
    # The commit's exact change, and the change that it exactly undoes.
    change: str = ""
    undoes: str = ""
    is_revert: bool = False
    # What a revert says that it takes back.
    reverted_ids: tuple[str, ...] = ()
    reverted_title: str = ""
    reverted_pull_request: str = ""


def traces_of(commit: Commit) -> Traces:
    subject, _, body = commit.message.partition("\n")
    subject = subject.strip()[:300]
    number = _PULL_REQUEST.search(subject)
    # A pull request's merge has its title in the body.
    title = _PULL_REQUEST.sub("", subject) or body.strip().partition("\n")[0]
    traces = Traces(
        title=_title_mark(title),
        pull_request=(number[1] or number[2]) if number else "",
        change=_mark(sorted((change.old_blob, change.blob) for change in commit.changes)),
        undoes=_mark(sorted((change.blob, change.old_blob) for change in commit.changes)),
    )
    said = _REVERT_SUBJECT.fullmatch(title[:300])
    if not said and "This reverts commit " not in body:
        return traces
    request = _REVERTED_PULL_REQUEST.search(commit.message)
    return traces._replace(
        is_revert=True,
        reverted_ids=tuple(found.lower() for found in _REVERTED_ID.findall(commit.message)),
        reverted_title=_title_mark(said["target"]) if said else "",
        reverted_pull_request=request[1] if request else "",
    )


def _title_mark(title: str) -> str:
    bare = _PULL_REQUEST.sub("", title.strip("\"'`“” \r"))
    return _mark(re.findall(r"\w+", bare.lower()))


def _mark(parts: list[str] | list[tuple[str, str]]) -> str:
    return digest(parts)[:12] if parts else ""
