"""`review`: four functions from four real fixes, one of which still has its bug."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from builder._questions.companions import Entrant, companions
from builder._questions.twin_set import Twin, TwinSet, items_of
from builder._records import Defect, Item, digest
from builder._records.exhibits import Exhibit
from builder._syntax.languages import language_named


def review_items(
    entrants: Iterable[Entrant], load: Callable[[str], tuple[Defect, Exhibit]], seed: int
) -> Iterator[Item]:
    """Sets among the entrants, whatever their order. `load` takes the id of a defect."""
    for members in companions(entrants, seed):
        defects, exhibits = zip(*(load(each.defect_id) for each in members), strict=True)
        shown = [
            exhibit if member.profile.shows_report else replace(exhibit, report="")
            for member, exhibit in zip(members, exhibits, strict=True)
        ]
        yield from items_of(partial(_twin_set, defects, shown, seed), defects, seed)


def _twin_set(
    defects: Sequence[Defect], exhibits: Sequence[Exhibit], seed: int, is_disguised: bool
) -> TwinSet:
    listings = [each.disguised if is_disguised else each.plain for each in exhibits]
    headings = [each.profile.heading for each in exhibits]
    # The code stands in the order of the options.
    salt = digest(str(seed), sorted(each.id for each in defects), is_disguised)
    order = sorted(range(len(defects)), key=lambda number: digest(salt, headings[number]))

    def section(number: int, is_faulty: bool) -> str:
        listing = listings[number]
        code = listing.faulty if is_faulty else listing.fixed
        parts = [f"{headings[number]}:\n{code}", exhibits[number].report, listing.beside]
        return "\n\n".join(filter(None, parts))

    def twin(faulty: int) -> Twin:
        return Twin(
            code="\n\n---\n\n".join(section(n, n == faulty) for n in order),
            answer=order.index(faulty),
            rationales=tuple(
                f"Right: commit {defects[n].commit[:12]} fixed it:\n{listings[n].patch}"
                if n == faulty
                else f"Wrong: it stands as commit {defects[n].commit[:12]} left it, once fixed."
                for n in order
            ),
            is_base=True,
        )

    language = language_named(defects[0].language, defects[0].path).settings.title
    return TwinSet(
        task="review",
        introduction=(
            f"Each of these four {language} functions once had a bug, and is followed by a test or"
            " a report of that bug. Three are shown as they were after its fix, and one as it was"
            " before. A fix need not be perfect, and no other flaw counts."
        ),
        ask="Going by its test or report, which function has not had its fix yet?",
        choices=tuple(headings[number] for number in order),
        twins=tuple(map(twin, range(len(defects)))),
        is_ordered=True,
    )
