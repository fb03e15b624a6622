"""Copies releases to where they are published, and back."""

from builder._config import PublishSettings
from builder._publish.destination import (
    DamagedCopyError,
    Destination,
    MissingTokenError,
    persistently,
)
from builder._publish.folder import Folder
from builder._publish.github import GitHub
from builder._publish.hub import Hub

__all__ = [
    "DamagedCopyError",
    "Destination",
    "MissingTokenError",
    "destinations",
    "home_page",
    "persistently",
]


def destinations(settings: PublishSettings) -> list[Destination]:
    named = ((Folder, settings.folder), (Hub, settings.huggingface), (GitHub, settings.github))
    return [kind(place) for kind, place in named if place]


def home_page(settings: PublishSettings) -> str:
    """Where the dataset can be seen, unless that is on a server of the publisher's own."""
    hub = settings.huggingface and Hub(settings.huggingface).page
    return hub or (settings.github and GitHub(settings.github).page)
