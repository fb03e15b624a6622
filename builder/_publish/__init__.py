"""Copies releases to where they are published, and back."""

from builder._config import PublishSettings
from builder._publish.destination import Destination, MissingTokenError, persistently
from builder._publish.folder import Folder
from builder._publish.github import GitHub
from builder._publish.hub import Hub

__all__ = ["Destination", "MissingTokenError", "destinations", "persistently"]


def destinations(settings: PublishSettings) -> list[Destination]:
    named = ((Folder, settings.folder), (Hub, settings.huggingface), (GitHub, settings.github))
    return [kind(place) for kind, place in named if place]
