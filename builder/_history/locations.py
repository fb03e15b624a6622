"""What users call a repository, and what a dataset may call it."""

import os
import re

from builder._errors import BuilderError

_SCHEMES = ("https", "http", "ssh", "git", "file")
_URL = re.compile(
    r"(?P<scheme>[a-z][a-z0-9+.-]*)://(?:(?P<user>[^/]*)@)?(?P<host>[^/]*)(?P<path>.*)",
    re.IGNORECASE | re.DOTALL,
)
_SCP = re.compile(r"[\w.-]+@(?P<host>\w[\w.-]*):(?P<path>.+)")


def is_url(location: str) -> bool:
    return bool(_URL.fullmatch(location) or _SCP.fullmatch(location))


def absolute(location: str | os.PathLike[str]) -> str:
    """A location that means the same to a worker, and to a later run from another folder."""
    text = os.fspath(location)
    path = os.path.expanduser(text)  # noqa: PTH111 (Path raises for an unknown user.)
    if not is_url(text) and os.path.lexists(path):
        text = os.path.realpath(path)
    if re.search("[\0\ud800-\udfff]", text):
        raise BuilderError(f"{without_credentials(text)!a} is not a name in UTF-8.")
    return text


def check_url(url: str) -> None:
    match = _URL.fullmatch(url)
    if match and match["scheme"] not in _SCHEMES:
        known = ", ".join(_SCHEMES)
        raise BuilderError(f"Cannot clone {without_credentials(url)}: use one of {known}.")


def without_credentials(location: str) -> str:
    """The location without a password or token. An SSH login name is no secret, and is needed."""
    match = _URL.fullmatch(location)
    if not match:
        return location
    login = match["user"].partition(":")[0] if match["user"] and match["scheme"] == "ssh" else ""
    path = match["path"].partition("?")[0]
    return f"{match['scheme']}://{login}{login and '@'}{match['host']}{path}"


def public_url(location: str) -> str:
    """One web address for all the ways to spell a remote, or "" for a place on this machine."""
    match = _URL.fullmatch(without_credentials(location)) or _SCP.fullmatch(location)
    if not match or not match["host"] or location.startswith("file:"):
        return ""
    scheme, host = match.groupdict().get("scheme"), match["host"].lower()
    if scheme not in ("http", "https"):
        scheme, host = "https", re.sub(r":\d+$", "", host)
    return f"{scheme}://{host}/{match['path'].strip('/').removesuffix('.git')}"


def folder_name(location: str) -> str:
    """The last part of a path or URL: `shop` for `shop/`, `shop.git` and `shop/.git`."""
    return location.rstrip("/").removesuffix(".git").rstrip("/").rpartition("/")[2]
