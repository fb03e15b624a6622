"""Whether a stranger could read a repository. Only trying, with no credentials, can tell."""

import os
import re
from contextlib import suppress
from pathlib import Path

from builder import _limits
from builder._history.locations import is_on_public_host, is_url, public_url, without_credentials
from builder._history.process import GitError, GitTimeoutError, run, run_remote

_NEEDS_LOGIN = re.compile("could not read (Username|Password)|Authentication failed")
# The settings that say how to reach a server, and not who is asking.
_ROUTE = re.compile(r"http\.(proxy\w*|ssl(cainfo|capath|verify|backend|version)|version)")


def needs_login(error: GitError) -> bool:
    return bool(_NEEDS_LOGIN.search(str(error)))


def is_open_to_all(url: str, git_dir: Path) -> bool:
    git = f"--git-dir={git_dir}"
    # The user's settings may send git to another address, with a token in it or over SSH.
    target = run(git, "ls-remote", "--get-url", "--", url)
    if target.startswith(("file://", "git://", "/")):
        return True
    if target.startswith(("http://", "https://")):
        address = without_credentials(target)
    elif is_url(url) and is_on_public_host(url):
        address = public_url(url)
    else:
        return False  # SSH always logs in.
    try:
        listing = (git, "ls-remote", "--heads", "--", address)
        run_remote(*listing, seconds=_limits.SILENCE_SECONDS, variables=_stranger(git, address))
    except GitError as error:
        if isinstance(error, GitTimeoutError) and address == without_credentials(target):
            raise
        return False
    return True


def _stranger(git: str, address: str) -> dict[str, str]:
    """An environment with no credential helper, header, cookie, certificate or .netrc."""
    route = []
    with suppress(GitError):  # It fails if there are none.
        settings = run(git, "config", "--null", "--get-urlmatch", "http", address).split("\0")
        pairs = (setting.partition("\n")[::2] for setting in settings)
        route = [(key, os.path.expanduser(value)) for key, value in pairs if _ROUTE.fullmatch(key)]  # noqa: PTH111
    variables = {
        "HOME": os.devnull,
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_PARAMETERS": "",
        "GIT_CONFIG_COUNT": str(len(route)),
    }
    variables |= {name: os.devnull for name in ("NETRC", "GIT_SSL_CERT") if name in os.environ}
    for number, (key, value) in enumerate(route):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables
