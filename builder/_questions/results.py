"""Reads the table of runs: what each version of the code made of each scenario."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

from msgspec.structs import replace

from builder._mutants import is_telling
from builder._questions.case import Case
from builder._questions.printing import fenced, quoted, title
from builder._questions.symptoms import outcome_text, singled_out
from builder._questions.twin_set import Twin
from builder._questions.view import View
from builder._records import Definition, Version
from builder._records.runs import Mutant, Outcome, Scenario
from builder._syntax.lines import tokens

# Three options are better than a fourth that is not credible.
_SET_SIZES = (4, 3)
_MOST_CANDIDATES = 14
_KEPT_FAILURES = 3
_CHECK = re.compile(r"(?i)assert|expect|equal|must|should|raises|\bt\.\w+\(")


@dataclass(frozen=True, eq=False)
class Result:
    mutant: Mutant
    outcome: Outcome
    # The outcome in words, as in "fails with: ...".
    told: str
    # The functions that the real fix changed, without comments.
    version: Version
    # Any other function that the mutant changed, with its new text.
    elsewhere: Definition | None

    @property
    def origin(self) -> str:
        """How it was made, for a rationale."""
        real = "the real bug" if self.mutant.origin.endswith("bug") else "the real fix"
        return f"{real}, but {self.mutant.description}" if self.mutant.operator else real


@dataclass(frozen=True, eq=False)
class Results:
    """One scenario that tells the bug from the fix, and every fair outcome that it had."""

    scenario: Scenario
    listing: str
    fix: Result
    bug: Result
    crafted: tuple[Result, ...]
    # Whether a prompt can show all the code that it reached.
    is_complete: bool
    # Whether it can at least show all of that code which the fix's functions call.
    has_callees: bool

    @property
    def noun(self) -> str:
        return "test" if self.scenario.kind == "test" else "program"

    @property
    def faults(self) -> list[Result]:
        """The edits of the fix that the scenario noticed."""
        edits = (each for each in self.crafted if each.mutant.origin == "edited fix")
        # A test that is turned round passes for a wrong fix, but not for a bug that was shipped.
        return [e for e in edits if e.told != self.fix.told and e.mutant.operator != "negation"]

    def symptom(self, result: Result) -> str:
        """The scenario, and how it goes wrong."""
        parts = [f"This {self.noun} shows the fault:", self.listing]
        if self.scenario.kind != "test":
            parts.append(f"With correct code it {self.fix.told}")
        return "\n\n".join([*parts, f"With the fault it {result.told}"])

    def gives_away(self, chosen: Sequence[Result], options: Sequence[str]) -> bool:
        """Whether, in some twin, matching the symptom's words would find the answer."""
        return any(
            number in singled_out(each.outcome.text, options)
            or _quotes_one(each.outcome.text, options, number)
            or singled_out(f"{self.listing} {each.outcome.text}", options) == {number}
            for number, each in enumerate(chosen)
        )

    def code(self, view: View, listing: str, without: Sequence[Definition] = ()) -> str:
        """A listing, and the other code that ran."""
        return "\n\n".join(filter(None, [listing, view.reference(self.scenario, without).text]))


def _quotes_one(text: str, options: Sequence[str], number: int) -> bool:
    """Whether a text has a code or a long number, such as `SHA1`, that only one option has."""
    codes = set(re.findall(r"\b(?=\w*\d)\w{3,}", text))
    return any([n for n, e in enumerate(options) if code in e] == [number] for code in codes)


def selections(
    case: Case,
    task: str,
    candidates: Callable[[Results], Sequence[Result]],
    is_fair: Callable[[Results, Sequence[Result]], bool],
    *,
    agree: Callable[[Result, Result], bool] = lambda one, other: True,
    sizes: Sequence[int] = _SET_SIZES,
) -> Iterator[tuple[Results, tuple[Result, ...]]]:
    """Sets of results with an outcome each, the largest first.

    The first candidate is the real one, which leads every set. Each pair must `agree`.
    """
    source = case.random(task)
    columns = sorted(results_of(case), key=lambda each: source.random())
    pools = []
    for results in columns:
        if found := candidates(results):
            real, *others = found
            source.shuffle(others)
            fitting = [each for each in others if _differ(real, each) and agree(real, each)]
            pools.append((results, real, _varied(fitting)))
    for size in sizes:
        for results, real, others in pools:
            for rest in combinations(others, size - 1):
                pairs = combinations(rest, 2)
                if all(_differ(*pair) and agree(*pair) for pair in pairs) and is_fair(
                    results, (real, *rest)
                ):
                    yield results, (real, *rest)
                    break


def _varied(results: list[Result]) -> list[Result]:
    """The first with each outcome come before the second with any."""
    told = [each.told for each in results]
    turns = sorted(range(len(told)), key=lambda number: told[:number].count(told[number]))
    return [results[number] for number in turns[:_MOST_CANDIDATES]]


def _differ(one: Result, other: Result) -> bool:
    """Whether neither outcome, as it is shown, could be said of the other version too."""
    ends = one.outcome, other.outcome
    are_failures = all(each.status == "failed" for each in ends)
    return one.told != other.told and not (
        are_failures and (_could_be_part(*ends) or _could_be_part(*ends[::-1]))
    )


def _could_be_part(part: Outcome, whole: Outcome) -> bool:
    """Some runners go on after a failure, and only the first few failures are kept."""
    own, theirs = (each.text.split("\n\n") for each in (part, whole))
    if len(theirs) >= _KEPT_FAILURES and len(own) > 1:
        headings = {each.partition("\n")[0]: each for each in theirs}
        shown = outcome_text(part.text).split("\n\n")
        kept = (each for each in own if each in shown)
        return all(headings.get(each.partition("\n")[0], each) == each for each in kept)
    return set(own) <= set(theirs) and (part.line in ("", whole.line) or len(theirs) > 1)


@lru_cache(maxsize=1)
def results_of(case: Case) -> list[Results]:
    table, view = case.table, View(case)
    if table is None or case.proof is None:
        return []
    outcomes: dict[tuple[str, str], set[Outcome]] = defaultdict(set)
    for run in table.runs:
        outcomes[run.scenario, run.mutant].add(run.outcome)
    shown = [(each, each.id, *_shown(case, each)) for each in table.mutants]
    found = []
    for scenario in table.scenarios:
        listing = view.scenario(scenario) if scenario.kind != "grid" else ""
        name, results = scenario.id, []
        for mutant, mutant_id, version, elsewhere in shown if listing else ():
            outcome, *others = outcomes[name, mutant_id] or [Outcome(status="unknown")]
            if version and not others and _is_fair(case, scenario, listing, mutant, outcome):
                told = _told(view, scenario, listing, outcome)
                results.append(Result(mutant, outcome, told, version, elsewhere))
        real = {each.mutant.origin: each for each in results}
        if "fix" in real and "bug" in real and _differ(real["fix"], real["bug"]):
            crafted = tuple(each for each in results if each.mutant.operator)
            text, is_complete = view.reference(scenario)
            called = set(tokens(" ".join((*case.faulty, *case.fixed))))
            callees = (each for each in case.reached_by(scenario) or () if each.name in called)
            has_callees = all(title(each.symbol, each.path) in text for each in callees)
            fix, bug = real["fix"], real["bug"]
            found.append(Results(scenario, listing, fix, bug, crafted, is_complete, has_callees))
    return [each for each in found if each.is_complete] or found


def can_be_followed(case: Case) -> bool:
    """Whether prompts show all the code that ran, or at least the way from a test to the fault."""
    return any(each.is_complete for each in results_of(case)) or case.symptom.route is not None


def _shown(case: Case, mutant: Mutant) -> tuple[Version, Definition | None]:
    """A mutant's text of the sites, and of one other function. No text if that is not known."""
    new = {(each.path, each.start_line): each for each in mutant.replacements}
    version = []
    for site in case.defect.sites:
        replacement = new.pop((site.after_path, site.after_start_line), None)
        version.append(case.tidied(replacement.new if replacement else site.after, site.after_path))
    # What else the bug replaces, such as an import, only lets it load.
    if not new or mutant.origin != "edited fix":
        return tuple(version), None
    [edit, *more] = new.values()
    known = (*(case.table.code if case.table else ()), *case.context.definitions)
    own = next((each for each in known if (each.path, each.text) == (edit.path, edit.old)), None)
    if own is None or more:
        return (), None
    return tuple(version), replace(own, text=edit.new, start_line=edit.start_line)


def _is_fair(case: Case, scenario: Scenario, listing: str, mutant: Mutant, end: Outcome) -> bool:
    if end.status in ("broken", "unknown") or (mutant.operator and not is_telling(end)):
        return False
    if end.status != "failed" or scenario.kind != "test":
        return True
    # A test that is shown in part may have failed in a part that is not.
    if end.line and _holds(listing, end.line):
        return True
    return not mutant.operator or all(test.is_whole for test in case.defect.tests)


def _holds(listing: str, line: str) -> bool:
    return "".join(line.split()) in "".join(listing.split())


def _told(view: View, scenario: Scenario, listing: str, outcome: Outcome) -> str:
    text = view.outcome(outcome)
    if outcome.status == "hung":
        return "never ends."
    if outcome.status == "passed":
        return "passes." if scenario.kind == "test" else f"gives:\n{fenced(text)}"
    is_plain = len(_CHECK.findall(listing)) == 1 and _CHECK.search(outcome.line)
    is_shown = outcome.line and _holds(listing, outcome.line)
    where = f" at {quoted(outcome.line)}" if is_shown and not is_plain else ""
    return f"fails{where} with:\n{fenced(text)}" if text else f"fails{where}."


def twins_of(
    chosen: Sequence[Result], symptom: Callable[[Result], str], code: Callable[[Result], str]
) -> tuple[Twin, ...]:
    """A twin for each result, whose option has the same number. The first is the base."""
    return tuple(
        Twin(
            symptom=symptom(own),
            code=code(own),
            answer=number,
            rationales=tuple(_rationale(each, is_right=each is own) for each in chosen),
            is_base=number == 0,
        )
        for number, own in enumerate(chosen)
    )


def _rationale(result: Result, *, is_right: bool) -> str:
    verdict = "Right: this is" if is_right else "Wrong: this holds for another version,"
    return f"{verdict} {result.origin}. When that was run, it {result.told}"
