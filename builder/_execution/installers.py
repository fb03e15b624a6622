"""What an installer gets from the caller: the network, and settings that hold no secret."""

import configparser
import json
import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from builder._execution.sandbox import View, shown

_CERTIFICATES = "SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE NODE_EXTRA_CA_CERTS"
_PROXIES = "http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY GOPROXY"
_PIP = "index-url extra-index-url no-index find-links trusted-host cert proxy timeout retries"
_NPM = "registry cafile proxy https-proxy noproxy offline"


def _network() -> View:
    names = f"{_CERTIFICATES} {_PROXIES}".split()
    return _without_secrets({name: os.environ.get(name, "") for name in names}) | View(network=True)


def pip_settings() -> View:
    settings = _pip_files()
    variables = {}
    for key in _PIP.split():
        name = "PIP_" + key.upper().replace("-", "_")
        variables[name] = os.environ.get(name, settings.get(key, ""))
    quiet = {"PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_INPUT": "1", "PIP_NO_CACHE_DIR": "1"}
    return _network() | _without_secrets(variables) | View(variables=quiet)


def npm_settings() -> View:
    settings, variables = {}, {}
    with suppress(OSError, ValueError):
        # Asked from the root folder, so that no project's own .npmrc counts.
        command = ["npm", "config", "list", "--json"]
        settings = json.loads(subprocess.run(command, cwd="/", capture_output=True).stdout)
    for key in _NPM.split():
        value = settings.get(key) or ""
        text = ",".join(value) if isinstance(value, list) else str(value)
        variables["npm_config_" + key.replace("-", "_")] = "true" if value is True else text
    return _network() | _without_secrets(variables)


def _pip_files() -> dict[str, str]:
    """pip's configuration files, in the order that its manual gives."""
    shared = os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(":")
    personal = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    files = [*(Path(folder, "pip/pip.conf") for folder in shared), Path("/etc/pip.conf")]
    named = os.environ.get("PIP_CONFIG_FILE", "")
    if named == os.devnull:
        return {}
    if not Path(named).is_file():
        files += [Path.home() / ".pip/pip.conf", personal / "pip/pip.conf"]
    parser = configparser.RawConfigParser(strict=False)
    with suppress(configparser.Error, UnicodeError):
        parser.read([*files, Path(sys.prefix, "pip.conf"), Path(named)], encoding="utf-8-sig")
    sections = (name for name in ("global", "install") if parser.has_section(name))
    return {key.replace("_", "-"): value for name in sections for key, value in parser.items(name)}


def _without_secrets(settings: Mapping[str, str]) -> View:
    """Leaves out addresses that carry a login or a query, and shows the paths that are named."""
    variables, paths = {}, []
    for name, value in settings.items():
        words = [word for word in value.split() if not set(word) & set("@?")]
        # An index on disk links to files elsewhere, which the sandbox does not show.
        words = [word for word in words if "INDEX" not in name or not word.startswith("file:")]
        words = [word.removeprefix("file://") for word in words]
        paths += [Path(word) for word in words if word.startswith("/")]
        if words:
            variables[name] = " ".join(words)
    return shown(*paths) | View(variables=variables)
