"""From a fix commit to its defect."""

import re

from msgspec.structs import replace

from builder import _limits
from builder._defects.bystanders import lines_at_fault
from builder._defects.doubts import (
    code_doubts,
    is_clear_bug,
    is_worth_proving,
    least_doubts,
    message_doubts,
    require_clear_bug,
)
from builder._defects.drops import SEPARABLE, DroppedError
from builder._defects.files import ChangedFile
from builder._defects.kinds import KINDS, kind_of
from builder._defects.places import Place, changed_places
from builder._defects.regression import regression_tests
from builder._defects.small_fix import require_one_small_fix, require_small
from builder._defects.symptom import symptom_of, topic_of
from builder._records import Commit, Defect, FileChange, Isolation, Objects, Site, digest, timestamp
from builder._syntax.canonical import shape
from builder._syntax.languages import file_role

# Lines that a commit may change in a source file, comments and new helpers included.
_MOST_DIFF_LINES = 300
_DOCTEST = ">>> "
_MANUAL_PAGE = re.compile(r"(?i)^(?!.*(?:change|news|history)).*\.(?:md|rst|txt)$")


def changed_sources(commit: Commit) -> list[FileChange]:
    return [c for c in commit.changes if file_role(c.path) == "source" and c.blob != c.old_blob]


def screen(commit: Commit) -> str:
    """The reason to drop a commit that its paths alone give, or ""."""
    if len(commit.changes) > _limits.COMMIT_FILES:
        return "commit_too_large"
    sources = changed_sources(commit)
    if not sources:
        return "tests_only" if _changes_tests(commit) else "no_source"
    if len(sources) > _limits.FIX_SOURCE_FILES:
        return "too_many_files"
    return "" if all(c.blob and c.old_blob for c in sources) else "adds_or_removes_files"


def isolate(
    commit: Commit, objects: Objects, repo: str, certainty: float = 1, is_thorough: bool = False
) -> Isolation:
    """The defect that a commit fixed, given how certain it is to be a fix.

    `is_thorough` reads all the code, even once it is sure that the commit will be dropped.
    """
    files: list[ChangedFile] = []
    try:
        if reason := screen(commit):
            raise DroppedError(reason)
        files = source_files(commit, objects)
        doubts = message_doubts(commit, certainty)

        def give_up_early(places: list[Place]) -> None:
            """The rest of the code can only add to the size and to the doubts."""
            if places and not is_thorough:
                require_small(places)
                require_clear_bug(doubts | least_doubts(files, places))

        if not (is_thorough or is_clear_bug(doubts) or _is_worth_running(commit, files, certainty)):
            require_clear_bug(doubts)
        places = changed_places(files, give_up_early)
        require_one_small_fix(files, places, commit.message)
        require_clear_bug(doubts | code_doubts(files, places))
    except DroppedError as drop:
        may_wait = drop.reason in SEPARABLE and _is_worth_running(commit, files, certainty)
        return Isolation(
            dropped=drop.reason,
            notes=(drop.detail,) * bool(drop.detail),
            harmless=drop.reason == "no_behaviour_change",
            awaits_tests=may_wait,
        )
    else:
        return Isolation(defect=defect_of(commit, objects, repo, files, places))
    finally:
        for file in files:
            file.forest.close()


def may_be_untangled(commit: Commit) -> bool:
    """Whether its paths leave hope that its tests can single out a fix."""
    sources = changed_sources(commit)
    is_edit = any(change.blob and change.old_blob for change in sources)
    return is_edit and len(sources) <= _limits.TANGLED_FILES and _changes_tests(commit)


def _changes_tests(commit: Commit) -> bool:
    return any(file_role(change.path) == "test" for change in commit.changes)


def _is_worth_running(commit: Commit, files: list[ChangedFile], certainty: float) -> bool:
    has_test = may_be_untangled(commit) or any(file.adds_tests for file in files)
    if not has_test or not is_worth_proving(commit, certainty):
        return False
    return not files or any(file.functions.pairs or file.constants[0] for file in files)


def _adds_doctest(commit: Commit, objects: Objects, files: list[ChangedFile]) -> bool:
    if any(_DOCTEST in line for f in files for hunk in f.hunks for line in hunk.added):
        return True
    pages = [c for c in commit.changes if c.blob and _MANUAL_PAGE.search(c.path)]
    for page in pages:
        old, new = (objects.read(blob) or b"" for blob in (page.old_blob, page.blob))
        if new.count(_DOCTEST.encode()) > old.count(_DOCTEST.encode()):
            return True
    return False


def source_files(commit: Commit, objects: Objects) -> list[ChangedFile]:
    files = [ChangedFile(change, objects) for change in changed_sources(commit)]
    files = [file for file in files if not file.after.is_generated]
    if not files:
        raise DroppedError("generated")
    for file in files:
        if sum(h.end - h.start + len(h.added) for h in file.hunks) > _MOST_DIFF_LINES:
            raise DroppedError("change_too_large", file.change.path)
    return files


def _fingerprint(places: list[Place]) -> str:
    """Two halves, for the faulty and the fixed code. A change that undoes it has them swapped."""
    sides: tuple[list[str], list[str]] = ([], [])
    for place in places:
        for change in place.changes:
            for side, nodes in zip(sides, (change.old, change.new), strict=True):
                # An expression alone says too little, so its statement's heading is taken.
                whole = [n if n.is_statement else n.statement or n for n in nodes]
                leaves = [leaf for n in whole for leaf in n.walk(into_blocks=n in nodes)]
                words = [shape(leaf) for leaf in leaves if not leaf.children]
                side.append(" ".join([place.site.symbol, *words]))
    return "".join(digest(sorted(side))[:10] for side in sides)


def _without_bystanders(place: Place, files: list[ChangedFile]) -> Place:
    [file] = [file for file in files if file.change.path == place.site.after_path]
    lines = [place.site.start_line + line for line in lines_at_fault(place.fix, file.after.text)]
    return Place(replace(place.site, lines=tuple(lines)), place.name, place.fix)


def defect_of(
    commit: Commit, objects: Objects, repo: str, files: list[ChangedFile], places: list[Place]
) -> Defect:
    places = [_without_bystanders(place, files) for place in places]
    main = places[0]
    language = main.fix.faulty.language.name
    tests = regression_tests(commit, objects, files)
    messages = (commit.message, *[commit.merge_message] * (commit.merge_size == 1))
    evidence = {
        "test_changed": bool(tests)
        or _changes_tests(commit)
        or _adds_doctest(commit, objects, files),
        "issue_reference": bool(
            re.search(r"(?i)(?:fix|clos|resolv)\w*:? *\S*#\d", " ".join(messages))
        ),
        "adds_definitions": any(f.functions.added or f.functions.added_outside for f in files),
    }
    telling = set().union(*(place.names for place in places)) - {main.name}
    symptom = symptom_of(messages, telling)
    return Defect(
        id=digest(language, [(p.site.symbol, p.site.before, p.site.after) for p in places]),
        language=language,
        repo=repo,
        commit=commit.id,
        parent=commit.parents[0],
        kind=min((kind_of(p.changes) for p in places), key=KINDS.index),
        fixed_at=timestamp(min(commit.authored_at, commit.committed_at)),
        license="",
        evidence=tuple(name for name, holds in evidence.items() if holds),
        other_sites=tuple(place.site for place in places[1:]),
        fingerprint=_fingerprint(places),
        symptom=symptom,
        topic="" if symptom else topic_of(commit.message, telling, main.site.symbol),
        tests=tests,
        **{name: getattr(main.site, name) for name in Site.__struct_fields__},
    )
