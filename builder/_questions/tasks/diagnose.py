"""`diagnose`: the cause of the bug, in words."""

from builder._questions.case import Case, Place
from builder._questions.causes import CAUSES, LACKS_CHECK, LACKS_STEP, OPPOSITES, Cause
from builder._questions.diagnosis import diagnose
from builder._questions.drafts import Design, Draft, Option, drawn, sampled_designs
from builder._questions.rivals.gaps import gap_of, wrong_gaps
from builder._questions.rivals.placements import may_compensate
from builder._questions.rivals.swaps import swappable
from builder._syntax.flow import exclusive
from builder._syntax.tree import Node

# So that options often share their cause and differ in place, as well as the reverse.
_SAME_CAUSE = 12
_GRID_WEIGHT = 6
_WRONG = "Wrong: the fix left that code alone. It is a common cause, claimed where it fits."


def draft(case: Case) -> Draft | None:
    place = case.main
    found = diagnose(place) if len(case.places) == 1 else None
    if found is None:
        return None
    cause, at = found
    right = _option(case, cause, at, "Right: it describes what the real fix changed.")
    others = [node for node in swappable(place.faulty) if node.named and _is_apart(place, at, node)]
    ends = _statements_after_wrong_gaps(place, cause, at, others)
    pool: list[Option] = []
    grids, source = [], case.random("diagnose")
    for each in CAUSES:
        candidates = ends if each in (LACKS_CHECK, LACKS_STEP) else others
        nodes = [node for node in candidates if each.fits(place.faulty, node)]
        credibility = (_SAME_CAUSE if each is cause else each.frequency) / max(len(nodes), 1)
        options = {_option(case, each, node, _WRONG, credibility): node for node in nodes}
        pool += options
        if each is cause and cause in OPPOSITES:
            opposite = _option(case, OPPOSITES[cause], at, "Wrong: it is the cause's opposite.")
            for option in drawn(list(options), 6, source):
                across = _option(case, OPPOSITES[cause], options[option], _WRONG)
                grids.append(Design((right, opposite, option, across), _GRID_WEIGHT))
    designs = [d for d in sampled_designs(right, pool, source) if _on_separate_lines(d)]
    return Draft(
        task="diagnose",
        introduction=f"The {case.language.settings.title} code below has a bug.",
        ask="What causes the bug?",
        code=lambda view, chosen: view.with_callees(case.faulty),
        shown=case.faulty,
        designs=grids + designs,
    )


def _on_separate_lines(design: Design) -> bool:
    """The right option has its line to itself, so the wrong ones must too."""
    return len({option.line for option in design.options}) == len(design.options)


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


def _statements_after_wrong_gaps(
    place: Place, cause: Cause, at: Node, others: list[Node]
) -> list[Node]:
    """The statements before which no new code could mend the bug."""
    change = place.changes[0]
    right = gap_of(place.faulty, change) if cause in (LACKS_CHECK, LACKS_STEP) else None
    if right:
        starts = {w.gap.offset for w in wrong_gaps(place, change, right) if not w.is_near_miss}
        return [node for node in others if node.is_statement and node.start in starts]
    return [node for node in others if node.is_statement and exclusive(at, node)]


def _option(case: Case, cause: Cause, node: Node, rationale: str, credibility: float = 1) -> Option:
    function = case.main.faulty
    return Option(
        lambda view: cause.sentence.format(code=view.quote(function, node), line=node.line + 1),
        rationale,
        node.line,
        credibility,
    )
