"""Makes multiple-choice questions from a defect, its context and its evidence."""

from builder._questions.companions import Entrant
from builder._questions.items import build_exhibit, build_items
from builder._questions.results import can_show
from builder._questions.tasks.review import review_items

# Raise this whenever the same defect would get other items.
VERSION = 21

__all__ = [
    "VERSION",
    "Entrant",
    "build_exhibit",
    "build_items",
    "can_show",
    "review_items",
]
