"""The builder.toml that `builder init` writes."""

import json
import uuid
from importlib.resources import files
from string import Template

from builder._records.licenses import PERMISSIVE_LICENSES


def starter_config() -> str:
    folder = files("builder._config")
    lines = (folder / "starter_repos.txt").read_text(encoding="utf-8").splitlines()
    repos = [f"    {line}" if line.startswith("#") else f'    "{line}",' for line in lines if line]
    return Template((folder / "starter.toml.template").read_text(encoding="utf-8")).substitute(
        repos="\n".join(repos),
        canary=canary(uuid.uuid4()),
        licenses=json.dumps(PERMISSIVE_LICENSES),
    )


def canary(guid: uuid.UUID) -> str:
    return f"BENCHMARK DATA, NOT FOR TRAINING. canary GUID {guid}"
