"""builder.toml, or a plain list of repositories."""

from builder._config.reader import load_config
from builder._config.settings import (
    Config,
    PublishSettings,
    RefreshSettings,
    ReleaseSettings,
)
from builder._config.starter import canary, starter_config

__all__ = [
    "Config",
    "PublishSettings",
    "RefreshSettings",
    "ReleaseSettings",
    "canary",
    "load_config",
    "starter_config",
]
