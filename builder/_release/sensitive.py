"""Secrets and personal data in mined text. Nothing here uses the network."""

import re
from collections.abc import Iterable
from functools import cache

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.plugins.base import RegexBasedDetector

SECRET = "secret"
PERSONAL_DATA = "personal_data"

# These match ordinary code: any address in a parser's tests, `APEXCONSTANT`, and `iam_key = …`,
# which the last pattern below covers in far less time.
_SKIPPED_DETECTORS = ("IPPublic", "Artifactory", "Cloudant", "IbmCloudIam", "IbmCos", "Softlayer")
_OTHER_SECRETS = (
    r"AIza[\w-]{35}",
    r"github_pat_\w{50}",
    r"hf_[A-Za-z]{34}\b",
    r"sk-(?:ant|proj)-[\w-]{40}",
    r"""(?i:key|secret|token|passw(?:or)?d)["']?\s*(?::=|=>|[:=])\s*["']"""
    r"""(?=[\w+/=-]*\d)(?=[\w+/=-]*[A-Za-z])[\w+/=-]{20,}["']""",
)
_ADDRESS = re.compile(r"(?<![\w.+-])([\w.+-]+)@((?:[A-Za-z0-9-]+\.)+[a-z]{2,})\b(?!\()")
_NOBODY_S_DOMAIN = re.compile(
    r"(.*\.)?(example(\.\w+)?|test|invalid|localhost|local|png|jpg|svg|js|ts|json)"
)
_HOME = re.compile(
    r"(?:/home/|/Users/|:\\+Users\\+)"
    r"(?!(?i:user|username|me|you|name|test|foo|bar|example|runner|shared|public)\b)"
    r"[A-Za-z][\w.-]+[/\\]"
)


def sensitive(lines: Iterable[str]) -> str:
    """SECRET or PERSONAL_DATA if one of the lines holds such a thing, or else ""."""
    text = "\n;\n".join(lines)  # No pattern matches across this.
    if any(pattern.search(text) for pattern in _secrets()):
        return SECRET
    addresses = _ADDRESS.findall(text) if "@" in text else []
    if any(user != "git" and not _NOBODY_S_DOMAIN.fullmatch(host) for user, host in addresses):
        return PERSONAL_DATA
    return PERSONAL_DATA if _HOME.search(text) else ""


@cache
def _secrets() -> list[re.Pattern[str]]:
    detectors: list[type] = list(get_mapping_from_secret_type_to_class().values())
    known = [
        pattern
        for detector in detectors
        if issubclass(detector, RegexBasedDetector)
        and not detector.__name__.startswith(_SKIPPED_DETECTORS)
        for pattern in detector().denylist
    ]
    return known + [re.compile(pattern) for pattern in _OTHER_SECRETS]
