"""Finds the constants that some functions name, in their own files or in another."""

import re
from collections.abc import Iterable, Iterator, Sequence

from builder._defects.context.declarations import declared_name, lines_in_scope, statement_at
from builder._defects.context.project import Project
from builder._records import Defect, Definition, Objects
from builder._syntax.languages import language_named
from builder._syntax.outline import Span

_MOST_LINES, _MOST_CHARACTERS = 25, 1500
# One constant is often put together from others.
_ROUNDS = 3
_NAME = re.compile(r"[A-Za-z_]\w+")
_CAPITALS = re.compile(r"_*[A-Z][A-Z_\d]{2,}")
_NO_CONSTANT = re.compile(
    r"^\s*(?:export )?(?:class|struct|type)\b|=>|\bfunction\b|\bTypeVar\(|[lL]ogger\b"
)


def constants_named_by(
    functions: Sequence[Definition], defect: Defect, objects: Objects
) -> list[Definition]:
    """The functions and the constants stand as they do in the fix."""
    language = language_named(defect.language, defect.after_path)
    project = Project(objects, defect.commit, language, defect.after_path)
    found: dict[tuple[str, int], Definition] = {}
    sought: set[str] = set()
    users: Iterable[Definition] = functions
    for _ in range(_ROUNDS):
        new = []
        for user in users:
            names = set(_NAME.findall(user.text)) - {user.name}
            new += (own := list(_in_scope(project, user, names)))
            names -= {each.name for each in own} | sought
            sought |= names
            new += filter(None, (_imported(project, name) for name in sorted(names)))
        users = [each for each in dict.fromkeys(new) if (each.path, each.start_line) not in found]
        found |= {(each.path, each.start_line): each for each in users}
    return [found[place] for place in sorted(found)]


def _in_scope(project: Project, user: Definition, names: set[str]) -> Iterator[Definition]:
    file, start = project.file(user.path), user.start_line - 1
    span = Span("", "", start, start + user.text.count("\n") + 1, is_test=False)
    left = set(names)
    for number in lines_in_scope(file, span) if start < len(file.lines) else ():
        if (name := declared_name(file.lines[number])) in left:
            left.remove(name)
            constant = _constant(project, user.path, number)
            if constant and not number <= start <= number + constant.text.count("\n"):
                yield constant


def _imported(project: Project, name: str) -> Definition | None:
    """A name in capitals, if only one file declares it at its top level."""
    if not _CAPITALS.fullmatch(name):
        return None
    places = [
        (path, number)
        for path in project.paths
        if project.mentions(path, name)
        for number in project.file(path).lines_naming(name)
        if not (line := project.file(path).lines[number])[:1].isspace()
        if declared_name(line) == name
    ]
    return _constant(project, *places[0]) if len(places) == 1 else None


def _constant(project: Project, path: str, number: int) -> Definition | None:
    file = project.file(path)
    text, name = statement_at(file, number), declared_name(file.lines[number])
    is_long = text.count("\n") >= _MOST_LINES or len(text) > _MOST_CHARACTERS
    if is_long or _NO_CONSTANT.search(file.lines[number]):
        return None
    return Definition(
        path=path, symbol=name, name=name, start_line=number + 1, text=text, relation="constant"
    )
