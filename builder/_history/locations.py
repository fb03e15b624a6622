"""What users call a repository, and what a dataset may call it."""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from builder._errors import BuilderError
from builder._tokens import HIDDEN, KNOWN_TOKEN, hide_in_address

_SCHEMES = ("https", "http", "ssh", "git", "file")
_HAS_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://")
# An @ further on shows a password that holds a slash or a question mark.
_URL = re.compile(
    r"""(?sx)(?P<scheme>[A-Za-z][A-Za-z0-9+.-]*)://
    (?:(?P<user>[^/?\#]*)@)?
    (?P<host>(?:\w[\w.-]*|\[[0-9A-Fa-f:.]+\])(?::\d{0,5})?)
    (?P<path>(?:/(?:@[\w-]+|[^/?\#@]*))*)
    (?:(?<=\w)[?\#](?:[\w.-]+=.*|[^@]*)|/[?\#][^@]*)?"""
)
_FILE_URL = re.compile(r"(?s)file://(?:[^/]*@)?(?P<path>[^?]*).*")
_SCP = re.compile(r"(?P<user>[\w.-]+)@(?P<host>\w[\w.-]*):(?P<path>[^@?]+)")
_LOGIN = re.compile(r"[a-z_][a-z0-9._-]{0,19}")
# Hosts at which anyone can keep a repository, so that their addresses name no one's machine.
_PUBLIC_HOSTS = (
    "bitbucket.org",
    "codeberg.org",
    "git.sr.ht",
    "gitee.com",
    "github.com",
    "gitlab.com",
)


def is_url(location: str) -> bool:
    return bool(_HAS_SCHEME.match(location) or _SCP.fullmatch(location))


def absolute(location: str | os.PathLike[str]) -> str:
    """A location that means the same to a worker, and to a later run from another folder."""
    text = os.fspath(location)
    path = os.path.expanduser(text)  # noqa: PTH111 (Path raises for an unknown user.)
    if not is_url(text):
        # What is neither a URL nor a folder may be a mistyped URL.
        text = os.path.realpath(path) if os.path.lexists(path) else hide_in_address(text)
    if re.search("[\0\ud800-\udfff]", text):
        raise BuilderError(f"{without_credentials(text)!a} is not a name in UTF-8.")
    return text


def check_url(url: str) -> None:
    """Refuse what git would take apart wrongly, and so send a password to some other host."""
    scheme = url.partition("://")[0] if _HAS_SCHEME.match(url) else "ssh"
    if scheme not in _SCHEMES:
        advice = f"use one of {', '.join(_SCHEMES)}"
    elif scheme != "file" and not _parts(url):
        advice = "write it as SCHEME://USER:TOKEN@HOST/PATH, with %2F for a / in the token"
    else:
        return
    raise BuilderError(f"Cannot clone {without_credentials(url)}: {advice}.")


def without_credentials(location: str) -> str:
    """The location without a password or token. An SSH login name is no secret, and is needed."""
    if local := _FILE_URL.fullmatch(location):
        return f"file://{local['path']}"
    if not (parts := _parts(location)):
        return location if os.path.lexists(location) else hide_in_address(location)
    login = (parts["user"] or "").partition(":")[0]
    if login and not _LOGIN.fullmatch(login):
        login = "git"
    if parts.re is _SCP:
        return f"{login}@{parts['host']}:{parts['path']}"
    login = f"{login}@" if login and parts["scheme"] == "ssh" else ""
    return f"{parts['scheme']}://{login}{parts['host']}{parts['path']}"


def without_secrets_of(url: str, message: str) -> str:
    """A message of git's, which may quote any piece of the URL."""
    shown = without_credentials(url)
    message = message.replace(url, shown)
    for piece in sorted(re.findall(r"[^:/@?#=&]{4,}", url), key=len, reverse=True):
        if piece not in shown:
            message = message.replace(piece, HIDDEN)
    return message


def public_url(location: str) -> str:
    """One web address for all the ways to spell a remote, or "" for a place on this machine."""
    if location.startswith("file:") or not (parts := _parts(location)):
        return ""
    scheme, host = parts.groupdict().get("scheme"), parts["host"].lower()
    if scheme not in ("http", "https"):
        scheme, host = "https", re.sub(r":\d*$", "", host)
    return f"{scheme}://{host}/{parts['path'].strip('/').removesuffix('.git')}"


def is_on_public_host(url: str, other_hosts: Collection[str] = ()) -> bool:
    parts = _parts(url)
    hosts = (*_PUBLIC_HOSTS, *(host.lower() for host in other_hosts))
    return parts is not None and parts["host"].lower().removeprefix("www.") in hosts


def released_name(repo: str, first_commit: str, other_hosts: Collection[str]) -> str:
    """A store's name for a repository, less any host, folder or login that is not public."""
    if not is_url(repo) or is_on_public_host(repo, other_hosts):
        return repo
    is_home = re.search(r"/(home/|Users/|~)[^/]*/?$", repo) or repo.rstrip("/").count("/") < 3
    name = folder_name(without_credentials(repo))
    return f"{'repository' if is_home else name}@{first_commit[:8]}"


def folder_name(location: str) -> str:
    """The last part of a path or URL: `shop` for `shop/`, `shop.git` and `shop/.git`."""
    return location.rstrip("/").removesuffix(".git").rstrip("/").rpartition("/")[2]


def _parts(url: str) -> re.Match[str] | None:
    """None unless it is plain which part of the address could be a secret."""
    parts = _URL.fullmatch(url) or _SCP.fullmatch(url)
    return parts if parts and not KNOWN_TOKEN.search(f"{parts['host']} {parts['path']}") else None


def distinct_locations(repos: Iterable[str | Path]) -> list[str]:
    return list({without_credentials(each): each for each in map(absolute, repos)}.values())
