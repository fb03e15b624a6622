"""builder.toml, or a plain list of repositories."""

from builder._config.loading import load_config
from builder._config.settings import (
    Config,
    PublishSettings,
    RefreshSettings,
    ReleaseSettings,
)

__all__ = [
    "Config",
    "PublishSettings",
    "RefreshSettings",
    "ReleaseSettings",
    "load_config",
]
