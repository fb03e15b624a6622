"""`diagnose`: the cause of the bug, in words."""

from builder._questions.case import Case
from builder._questions.causes import CAUSES, OPPOSITES, Cause, cause_of
from builder._questions.drafts import Design, Draft, Option, drawn, sampled_designs
from builder._questions.rivals.placements import may_compensate
from builder._questions.rivals.swaps import swappable
from builder._syntax.tree import Node

# So that options often share their cause and differ in place, as well as the reverse.
_SAME_CAUSE = 4


def draft(case: Case) -> Draft | None:
    place = case.main
    found = cause_of(place.faulty, place.changes[0]) if len(place.changes) == 1 else None
    if len(case.places) > 1 or found is None:
        return None
    cause, at = found
    right = _option(case, cause, at, "Right: it describes what the real fix changed.")
    others = [
        node
        for node in swappable(place.faulty)
        if node.named and node.line != at.line and not node.holds(at) and not at.holds(node)
        if node.statement is not at.statement and not _may_be_true_too(case, at, node)
    ]
    rationale = "Wrong: the fix left that code alone. It is a common cause, claimed where it fits."
    pool, grids, source = [], [], case.random("diagnose")
    for each in CAUSES:
        nodes = [node for node in others if each.fits(place.faulty, node)]
        credibility = (_SAME_CAUSE * 3 if each is cause else each.frequency) / max(len(nodes), 1)
        options = {_option(case, each, node, rationale, credibility): node for node in nodes}
        pool += options
        if each is cause and cause in OPPOSITES:
            opposite = _option(
                case, OPPOSITES[cause], at, "Wrong: it is the opposite of the cause."
            )
            for option in drawn(list(options), 6, source):
                across = _option(case, OPPOSITES[cause], options[option], rationale)
                grids.append(Design((right, opposite, option, across), 6))
    return Draft(
        task="diagnose",
        introduction=f"The {case.language.settings.title} code below has a bug.",
        ask="What causes the bug?",
        code=lambda view, chosen: view.with_callees(case.faulty),
        shown=case.faulty,
        designs=grids + sampled_designs(right, pool, source),
    )


def _may_be_true_too(case: Case, at: Node, node: Node) -> bool:
    """A value can often be mended where it is made, or where it is used, just as well."""
    names = {leaf.text for leaf in at.leaves() if leaf.is_variable}
    statement = node.statement
    targets = (
        statement.core.find("assignment.target", "binding")
        if statement and not statement.find("block")
        else []
    )
    sets_it = any(target.text in names for target in targets)
    return sets_it and may_compensate(case.main.faulty, at, node)


def _option(case: Case, cause: Cause, node: Node, rationale: str, credibility: float = 1) -> Option:
    function = case.main.faulty
    return Option(
        lambda view: cause.sentence.format(code=view.quote(function, node), line=node.line + 1),
        rationale,
        node.line,
        credibility,
    )
