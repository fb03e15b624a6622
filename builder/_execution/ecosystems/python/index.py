"""Where uv may fetch packages: the indexes that this machine's settings for uv or pip name."""

import configparser
import os
import re
import subprocess
import sys
import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path

from builder._execution.errors import InstallError
from builder._execution.network import passed_on
from builder._execution.sandbox import View

# pip's settings, and uv's variables for the same.
_SETTINGS = {
    "index-url": "UV_INDEX_URL",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
}
_file_hosts: dict[str, list[str]] = {}


def uv_program() -> Path:
    from uv import find_uv_bin

    return Path(find_uv_bin())


def indexes() -> tuple[View, list[str]]:
    files, settings = _pip_files() | _uv_file(), {}
    for key, name in _SETTINGS.items():
        for_pip = "PIP_" + key.upper().replace("-", "_")
        value = os.environ.get(name) or os.environ.get(for_pip) or files.get(key, "")
        if key == "index-url":
            value = os.environ.get("UV_DEFAULT_INDEX") or value
        settings[name] = settings[for_pip] = value
    view = passed_on(settings)
    known = dict(view.variables)
    if settings["UV_INDEX_URL"] and "UV_INDEX_URL" not in known:
        raise InstallError("the address of the package index holds a login, or is a folder")
    main = known.get("UV_INDEX_URL") or _default_index()
    urls = [main, *known.get("UV_EXTRA_INDEX_URL", "").split()]
    hosts = [host for url in urls for host in _hosts_of_files(url, known.get("SSL_CERT_FILE"))]
    links = known.get("UV_FIND_LINKS", "").split()
    view |= View(variables={"UV_FIND_LINKS": ",".join(links)} if links else {})
    return view, [*urls, *hosts, *links]


@cache
def _default_index() -> str:
    manual = subprocess.run([uv_program(), "help", "pip", "install"], capture_output=True).stdout
    if not (found := re.search(rb"index\s+\(by\s+default:\s+<(http\S+)>", manual)):
        raise InstallError("uv does not name its default index; set UV_DEFAULT_INDEX")
    return found[1].decode()


def _hosts_of_files(index: str, certificates: str | None) -> list[str]:
    """An index may keep its files elsewhere. Its page for pytest, which we need, shows where."""
    import requests

    if index not in _file_hosts:
        with suppress(OSError):
            page = requests.get(f"{index.rstrip('/')}/pytest/", timeout=30, verify=certificates)
            links = re.findall(r'(?:href=|"url": ?)"(https?://[^/"]+)/[^"]*\.whl', page.text)
            if page.ok or page.status_code == 404:
                _file_hosts[index] = sorted({page.url, *links})
    return _file_hosts.get(index, [])


def _personal_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _uv_file() -> dict[str, str]:
    found = {}
    for file in (Path("/etc/uv/uv.toml"), _personal_folder() / "uv/uv.toml"):
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            settings = tomllib.loads(file.read_text(encoding="utf-8-sig"))
            if url := settings.get("index-url"):
                found["index-url"] = str(url)
            for index in settings.get("index", []):
                key = "index-url" if index.get("default") else "extra-index-url"
                others = found.get(key, "") if key == "extra-index-url" else ""
                found[key] = f"{others} {index['url']}".strip()
    return found


def _pip_files() -> dict[str, str]:
    """pip's configuration files, in the order that its manual gives."""
    shared = os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":")
    files = [*(Path(folder, "pip/pip.conf") for folder in shared), Path("/etc/pip.conf")]
    named = os.environ.get("PIP_CONFIG_FILE", "")
    if named == os.devnull:
        return {}
    if not Path(named).is_file():
        files += [Path.home() / ".pip/pip.conf", _personal_folder() / "pip/pip.conf"]
    parser = configparser.RawConfigParser(strict=False)
    with suppress(configparser.Error, UnicodeError):
        parser.read([*files, Path(sys.prefix, "pip.conf"), Path(named)], encoding="utf-8-sig")
    sections = (name for name in ("global", "install") if parser.has_section(name))
    return {key.replace("_", "-"): value for name in sections for key, value in parser.items(name)}
