"""`diagnose`: the cause of the bug, in words."""

from builder._mutants.placements import may_compensate
from builder._mutants.swaps import swappable
from builder._questions.case import Case, Place
from builder._questions.causes import (
    CAUSES,
    LACKS_CHECK,
    LACKS_STEP,
    OF_CONTROL,
    OPPOSITES,
    UNCONVERTED,
    WRONG_VALUE,
    Cause,
)
from builder._questions.diagnosis import diagnose
from builder._questions.drafts import Design, Draft, Option, drawn, sampled_designs
from builder._syntax.flow import exclusive
from builder._syntax.tree import Node

# So that options often share their cause and differ in place, as well as the reverse.
_SAME_CAUSE = 12
_GRID_WEIGHT = 6
_MISSING = (LACKS_CHECK, LACKS_STEP)
# What could be mended instead, where a check or a step is missing.
_STAND_INS = (*OF_CONTROL, UNCONVERTED, WRONG_VALUE)
_WRONG = "Wrong: the fix left that code alone. It is a common cause, claimed where it fits."


def draft(case: Case) -> Draft | None:
    place = case.main
    found = diagnose(place) if len(case.places) == 1 else None
    if found is None:
        return None
    cause, at = found
    right = _option(case, cause, at, "Right: it describes what the real fix changed.")
    others = [node for node in swappable(place.faulty) if node.named and _is_apart(place, at, node)]
    apart = [node for node in others if _cannot_stand_in(at, node)]
    pool: list[Option] = []
    grids, source = [], case.random("diagnose")
    for each in CAUSES:
        # A missing check can be described in many ways, and placed anywhere on the failing path.
        is_vague = each in _MISSING or (cause in _MISSING and each in _STAND_INS)
        candidates = apart if is_vague else others
        if cause in OF_CONTROL and each in OF_CONTROL:
            candidates = [node for node in candidates if not _are_nested(at, node)]
        nodes = [node for node in candidates if each.fits(place.faulty, node)]
        credibility = (_SAME_CAUSE if each is cause else each.frequency) / max(len(nodes), 1)
        options = {_option(case, each, node, _WRONG, credibility): node for node in nodes}
        pool += options
        if each is cause and cause in OPPOSITES:
            opposite = _option(case, OPPOSITES[cause], at, "Wrong: it is the cause's opposite.")
            for option in drawn(list(options), 6, source):
                across = _option(case, OPPOSITES[cause], options[option], _WRONG)
                grids.append(Design((right, opposite, option, across), _GRID_WEIGHT))
    return Draft(
        task="diagnose",
        introduction=f"The {case.language.settings.title} code below has a bug.",
        ask="What causes the bug?",
        code=lambda view, chosen: view.with_callees(case.faulty),
        shown=case.faulty,
        designs=grids + sampled_designs(right, pool, source),
    )


def _is_apart(place: Place, at: Node, node: Node) -> bool:
    """Whether a claim about `node` cannot be another way to describe the same fault."""
    statement = node.statement
    if statement is None or node.line == at.line or statement is at.statement or node.holds(at):
        return False
    # A value can often be mended where it is made just as well as where it is used.
    names = {leaf.text for leaf in at.walk(into_blocks=False) if leaf.is_variable}
    targets = [] if statement.find("block") else statement.find("assignment.target", "binding")
    sets_it = any(target.text in names for target in targets)
    return not (sets_it and may_compensate(place.faulty, at, node))


def _are_nested(at: Node, node: Node) -> bool:
    """A further test works as well in an inner condition as in the one around it."""
    one, other = at.statement, node.statement
    is_inside = bool(one and other and (one.holds(other) or other.holds(one)))
    return is_inside and not exclusive(at, node)


def _cannot_stand_in(at: Node, node: Node) -> bool:
    """Whether no new check or step at `node` could mend a fault at `at`.

    One on an earlier path could, by keeping the failing case from ever reaching the fault.
    """
    is_inside = not (node.statement and node.statement.parent and node.statement.parent.holds(at))
    return exclusive(at, node) and (node.start > at.start or is_inside)


def _option(case: Case, cause: Cause, node: Node, rationale: str, credibility: float = 1) -> Option:
    function = case.main.faulty
    return Option(
        lambda view: cause.sentence.format(code=view.quote(function, node), line=node.line + 1),
        rationale,
        node.line,
        credibility,
    )
