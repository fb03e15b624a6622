"""Reads the table of runs: what each version of the code made of each scenario."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from msgspec.structs import replace

from builder._mutants import is_telling
from builder._questions.case import Case
from builder._questions.printing import fenced, quoted
from builder._questions.reach import Lines, Reach
from builder._questions.symptoms import holds, outcome_text, scenario_listing
from builder._questions.view import View
from builder._records import Context, Defect, Definition, Version
from builder._records.runs import REVERSAL, Mutant, Outcome, Run, Scenario

_KEPT_FAILURES = 3
_CHECK = re.compile(r"(?i)assert|expect|equal|must|should|raises|\bt\.\w+\(")


@dataclass(frozen=True, eq=False)
class Variant:
    """A mutant, as a prompt can show it."""

    # The functions that the real fix changed, without comments.
    version: Version
    # If it differs from the fix in just one function: that function there, and here.
    correct: Definition | None = None
    faulty: Definition | None = None
    # Whether that function is none of those that the real fix changed.
    is_elsewhere: bool = False


@dataclass(frozen=True, eq=False)
class Result:
    mutant: Mutant
    variant: Variant
    outcome: Outcome
    # The outcome in words, as in "fails with: ...".
    told: str
    # None if it was not traced.
    reached: Lines | None

    @property
    def version(self) -> Version:
        return self.variant.version

    @property
    def function(self) -> Definition:
        """The one function in which a fault lies, as the fix has it."""
        assert self.variant.correct
        return self.variant.correct

    def shown(self, function: Definition) -> Definition:
        """A function of the fix, as it stands where this is the fault."""
        return self.variant.faulty or function if function == self.function else function

    @property
    def origin(self) -> str:
        """How it was made, for a rationale."""
        if self.mutant.operator == REVERSAL:
            return "a part of the real bug"
        real = "the real bug" if self.mutant.origin.endswith("bug") else "the real fix"
        return f"{real}, but {self.mutant.description}" if self.mutant.operator else real


@dataclass(frozen=True, eq=False)
class Results:
    """One scenario that tells the bug from the fix, and every fair outcome that it had."""

    case: Case
    scenario: Scenario
    listing: str
    fix: Result
    bug: Result
    crafted: tuple[Result, ...]

    @property
    def noun(self) -> str:
        return "test" if self.scenario.kind == "test" else "program"

    @cached_property
    def news(self) -> list[Result]:
        """The crafted results that end unlike the fix and the bug, and so were run twice."""
        return [each for each in self.crafted if each.told not in (self.fix.told, self.bug.told)]

    @cached_property
    def breakages(self) -> list[Result]:
        """The bug, its parts, and the other edits of the fix that the scenario noticed."""
        found = (e for e in self.crafted if e.mutant.is_real or e in self.news)
        edits = [e for e in found if e.mutant.origin == "edited fix" and differ(e, self.fix)]
        edits.sort(key=lambda each: (not each.mutant.is_real, each.told != self.bug.told))
        return [self.bug, *edits]

    @cached_property
    def faults(self) -> list[Result]:
        """Those that lie in one function. Nobody ships a test that is turned round."""
        return [e for e in self.breakages if e.variant.faulty and e.mutant.operator != "negation"]

    @cached_property
    def _real_reach(self) -> Reach:
        return self._reach([], sites_of(self.case))

    @property
    def share_shown(self) -> float:
        """Of the other code that the bug and the fix ran."""
        return self._real_reach.share

    @property
    def has_callees(self) -> bool:
        return self._real_reach.has_callees

    def symptom(self, result: Result) -> str:
        """The scenario, and how it goes wrong."""
        parts = [f"This {self.noun} shows the fault:", self.listing]
        if self.scenario.kind != "test":
            parts.append(f"With correct code it {self.fix.told}")
        return "\n\n".join([*parts, f"With the fault it {result.told}"])

    def clue(self, result: Result) -> str:
        """The same, without our own wording."""
        code = re.sub(r"(?m)^```.*|^From the test suite:|^The case that runs is", "", self.listing)
        return "\n".join([code, self.fix.outcome.text, outcome_text(result.outcome.text)])

    def reference(
        self, view: View, chosen: Sequence[Result], listed: Sequence[Definition] = ()
    ) -> Callable[[Result | None], str]:
        """The code that ran besides the sites or `listed`: for one result's twin, or for all."""
        listed = listed or sites_of(self.case)
        reach = self._reach(chosen, listed)
        texts = {each: " ".join(_texts(self.case, each, listed)) for each in chosen}
        return lambda own: (
            reach.text(view, texts[own], texts.values()) if own else reach.text(view, "")
        )

    def _reach(self, chosen: Sequence[Result], listed: Sequence[Definition]) -> Reach:
        results = [self.fix, *chosen] if chosen else [self.fix, self.bug]
        traces = [each.reached for each in results if each.reached is not None]
        texts = [text for each in results for text in _texts(self.case, each, listed)]
        return Reach(self.case, self.listing, traces, listed, texts)


def sites_of(case: Case) -> list[Definition]:
    """The functions that the real fix changed, as it left them."""
    return [
        Definition(
            path=site.after_path,
            symbol=site.symbol,
            name=re.split(r"\.|::", site.symbol)[-1],
            start_line=site.after_start_line,
            text=site.after,
            relation="reached",
        )
        for site in case.defect.sites
    ]


def _texts(case: Case, result: Result, listed: Sequence[Definition]) -> list[str]:
    """Some functions of the fix, as a result's mutant has them."""
    new = {(each.path, each.start_line): each.new for each in result.mutant.replacements}
    return [case.tidied(new.get((e.path, e.start_line), e.text), e.path) for e in listed]


def differ(one: Result, other: Result) -> bool:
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


def can_show(defect: Defect, context: Context, scenario: Scenario) -> bool:
    """Whether a question could be asked about a scenario."""
    return scenario.kind != "grid" and bool(scenario_listing(defect, context, scenario))


@lru_cache(maxsize=1)
def results_of(case: Case) -> list[Results]:
    table = case.table
    if table is None or case.proof is None:
        return []
    runs: dict[tuple[str, str], list[Run]] = defaultdict(list)
    for run in table.runs:
        runs[run.scenario, run.mutant].append(run)
    variants = [(e, e.id, variant) for e in table.mutants if (variant := _variant(case, e))]
    found = []
    for scenario in (each for each in table.scenarios if each.kind != "grid"):
        listing = scenario_listing(case.defect, case.context, scenario)
        name, results = scenario.id, []
        for mutant, mutant_id, variant in variants if listing else ():
            own = runs[name, mutant_id]
            outcome, *others = {run.outcome for run in own} or [Outcome(status="unknown")]
            if not others and _is_fair(case, scenario, listing, mutant, outcome):
                told = _told(scenario, listing, outcome)
                results.append(Result(mutant, variant, outcome, told, _reached(mutant, own)))
        real = {each.mutant.origin: each for each in results}
        if "fix" in real and "bug" in real and differ(real["fix"], real["bug"]):
            crafted = tuple(each for each in results if each.mutant.operator)
            found.append(Results(case, scenario, listing, real["fix"], real["bug"], crafted))
    return found


def _reached(mutant: Mutant, runs: Sequence[Run]) -> Lines | None:
    trace = next((run.reached for run in runs if run.reached), None)
    if trace is None:
        return None
    return frozenset((p, mutant.line_in_fix(p, n)) for p, lines in trace.items() for n in lines)


def _variant(case: Case, mutant: Mutant) -> Variant | None:
    """None if it changes a function whose place is not known."""
    new = {(each.path, each.start_line): each for each in mutant.replacements}
    version, changed = [], []
    for site in sites_of(case):
        edit = new.pop((site.path, site.start_line), None)
        version.append(case.tidied(edit.new if edit else site.text, site.path))
        if edit and version[-1] != case.code_of(site):
            changed.append((site, replace(site, text=edit.new)))
    # What else the bug replaces, such as an import, only lets it load.
    if not new or mutant.origin != "edited fix":
        return (
            Variant(tuple(version), *changed[0]) if len(changed) == 1 else Variant(tuple(version))
        )
    [edit, *more] = new.values()
    known = (*(case.table.code if case.table else ()), *case.context.definitions)
    own = next((each for each in known if (each.path, each.text) == (edit.path, edit.old)), None)
    if own is None or more:
        return None
    own = replace(own, start_line=edit.start_line)
    return Variant(tuple(version), own, replace(own, text=edit.new), is_elsewhere=True)


def _is_fair(case: Case, scenario: Scenario, listing: str, mutant: Mutant, end: Outcome) -> bool:
    if end.status in ("broken", "unknown") or (mutant.operator and not is_telling(end)):
        return False
    if end.status != "failed":
        return True
    # What a variation throws is part of its result. If it fails, its driver gave up.
    if scenario.kind != "test":
        return False
    # A test that is shown in part may have failed in a part that is not.
    if end.line and holds(listing, end.line):
        return True
    return not mutant.operator or all(test.is_whole for test in case.defect.tests)


def _told(scenario: Scenario, listing: str, outcome: Outcome) -> str:
    text = outcome_text(outcome.text)
    if outcome.status == "hung":
        return "never ends."
    if outcome.status == "passed":
        return "passes." if scenario.kind == "test" else f"gives:\n{fenced(text)}"
    is_plain = len(_CHECK.findall(listing)) == 1 and _CHECK.search(outcome.line)
    is_shown = outcome.line and holds(listing, outcome.line)
    where = f" at {quoted(outcome.line)}" if is_shown and not is_plain else ""
    return f"fails{where} with:\n{fenced(text)}" if text else f"fails{where}."
