"""Repositories, as people write them down."""

import os
import re
from pathlib import Path

from builder._config.repo_table import repository_column
from builder._errors import BuilderError

_REMOTE = re.compile(r"[A-Za-z][\w+.-]*://|[\w.-]+@[\w.-]+:")
_FORGE = r"(?:www\.)?(github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)/"
# What a browser's address bar adds to a repository's address.
_GITHUB_PAGE = re.compile(r"\A(https?://github\.com/[^/?#]+/[^/?#]+).*")
_URL_IN_TEXT = re.compile(
    rf"""(?:[A-Za-z][\w+.-]*://|\b[\w.-]+@[\w.-]+:|(?<![\w./-]){_FORGE})[^\s,;"'`<>()|“”]+"""
)
_PATH = re.compile(r"/|~\w*/|\.\.?(/|$)|\.\w+/|[A-Za-z]:\\")
_COMMENT = re.compile(r"(^|\s)(#|//).*")
_BULLET = re.compile(r"\A([-*•]|\d+[.)])\s+")
_HEADING = re.compile(r"(?i)[^/]*(?<![a-z])(repo(s|sitory|sitories)?|urls?|links?)(?![a-z])[^/]*")


def locate(repo: str, folder: Path) -> str:
    """A URL that git can fetch, or an absolute path."""
    repo = repo.strip()
    if not repo:
        raise BuilderError("a repository's address is empty")
    if os.path.exists(folder / repo):  # noqa: PTH110 (Path.exists raises on a long name)
        return local_path(repo, folder)
    repo = re.sub(rf"\A(https?://)?{_FORGE}", r"https://\2/", repo)
    if _REMOTE.match(repo):
        return _GITHUB_PAGE.sub(r"\1", repo).rstrip("/")
    return local_path(repo, folder)


def local_path(path: str, folder: Path) -> str:
    if "\0" in path:
        raise BuilderError(f"{path!r} is not a path")
    # The pathlib forms raise on an unknown ~user, and follow links.
    return os.path.abspath(folder / os.path.expanduser(path))  # noqa: PTH100, PTH111


def read_list(text: str, folder: Path) -> list[str]:
    """The repositories in a list. Comments, bullets, quotes and other columns are skipped."""

    def is_address(cell: str) -> bool:
        # A name in one column may happen to be that of a folder, which would not be a repository.
        inner = (os.path.exists(folder / cell / name) for name in (".git", "HEAD"))  # noqa: PTH110
        return bool(cell and (_URL_IN_TEXT.search(cell) or _PATH.match(cell) or any(inner)))

    column = repository_column(text, is_address)
    repos: list[str] = []
    for number, line in enumerate(text.splitlines(), 1) if column is None else column:
        entry = _BULLET.sub("", _COMMENT.sub("", line).strip()).strip(",;\"'` \t")
        if not entry or re.fullmatch("(?i)sep=.?", entry):
            continue
        paths = [local_path(each, folder) for each in (line.strip(), entry)]
        if folders := list(filter(os.path.isdir, paths)):
            repos.append(folders[0])
        elif urls := [match[0] for match in _URL_IN_TEXT.finditer(entry)]:
            repos += urls
        elif not repos and column is None and _HEADING.fullmatch(entry):
            continue
        elif _PATH.match(entry):
            repos.append(paths[1])  # A folder that has gone is reported when it is mined.
        else:
            raise BuilderError(f"line {number} is neither a URL nor a folder: {entry[:80]!r}")
    return repos
