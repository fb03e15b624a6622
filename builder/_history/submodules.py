"""Where the commits of a repository's submodules can be read."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from builder._history.locations import public_url
from builder._history.process import GitError, run


def submodule_sources(git_dir: Path, commit: str, path: str, cloned_from: str) -> Iterator[str]:
    """The user's own copy, and for a repository that we cloned, its address on the same host.

    A mined file names the address, so it must not send us to any other host or folder.
    """
    listing = ""
    with suppress(GitError):
        blob = f"--blob={commit}:.gitmodules"
        listing = run(f"--git-dir={git_dir}", "config", "--no-includes", blob, "--list")
    entries = re.findall(r"(?m)^submodule\.(.+?)\.(path|url)=(.*)$", listing)
    urls = {name: value for name, key, value in entries if key == "url"}
    for name in (name for name, key, value in entries if (key, value) == ("path", path)):
        copy = (git_dir / "modules" / name).resolve()
        if copy.is_relative_to(git_dir.resolve() / "modules") and (copy / "HEAD").is_file():
            yield str(copy)
        url = urls.get(name, "")
        url = public_url(urljoin(f"{cloned_from}/", url) if url.startswith(".") else url)
        if cloned_from and url and urlsplit(url).netloc == urlsplit(cloned_from).netloc:
            yield url
