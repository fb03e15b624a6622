"""Selects the runs that make a twin set: an outcome each, and nothing shallow to go by."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, islice

from builder._questions import cues
from builder._questions.case import Case
from builder._questions.results import Result, Results, differ, results_of
from builder._questions.twin_set import Twin, TwinSet

_MOST_CANDIDATES, _MOST_LEADERS, _MOST_SETS = 16, 2, 60
# What a set loses, in twins that some shallow measure would solve or miss beyond chance.
_FOR_AN_OPTION_LESS, _FOR_A_LOPSIDED_CLUE, _FOR_UNSEEN_CODE = 3, 6, 8
_FOR_A_PUBLISHED_TEST, _FOR_A_TURNED_TEST = 1, 1.5
# So many lines on each side of one are read along with it.
NEARBY = 2


@dataclass(frozen=True, kw_only=True)
class Rules:
    """What one task asks of a set."""

    task: str
    # The real fix or the real bug comes first, or else parts of that bug.
    candidates: Callable[[Results], Sequence[Result]]
    # The text that the second result's option stands for, in the twin of the first.
    option: Callable[[Results, Result, Result], str]
    # The same for the code around what the option points at.
    surroundings: Sequence[Callable[[Results, Result, Result], str]] = ()
    # What a reader would compare the options with, in a result's twin.
    clue: Callable[[Results, Result], str] = lambda results, own: results.clue(own)
    agree: Callable[[Result, Result], bool] = lambda one, other: True
    # What else counts against a set. None rules it out.
    flaws: Callable[[Results, Sequence[Result]], float | None] = lambda results, chosen: 0
    sizes: Sequence[int] = (4, 3)


def body(results: Results, own: Result, each: Result) -> str:
    """The whole function that holds one result's fault, in the twin of another."""
    return results.case.code_of(own.shown(each.function))


def selections(case: Case, rules: Rules) -> Iterator[tuple[Results, tuple[Result, ...]]]:
    """The best set of each scenario and size, the best first. Its real result leads each."""
    source, found = case.random(rules.task), []
    fit = cache(lambda one, other: differ(one, other) and rules.agree(one, other))
    for results in results_of(case):
        candidates = rules.candidates(results)
        real = [each for each in candidates if each.mutant.is_real]
        leaders = real[: _MOST_LEADERS if real and real[0].mutant.operator else 1]
        others = source.sample(candidates, len(candidates))
        for size in rules.sizes:
            sets = (
                (leader, *rest)
                for leader in leaders
                for rest in combinations(_varied([e for e in others if fit(leader, e)]), size - 1)
                if all(fit(*pair) for pair in combinations(rest, 2))
            )
            costs = ((_cost(rules, results, each), each) for each in sets)
            fair = islice(((cost, each) for cost, each in costs if cost is not None), _MOST_SETS)
            if best := min(fair, key=lambda pair: pair[0], default=None):
                found.append((best[0] + source.random(), results, best[1]))
    found.sort(key=lambda each: each[0])
    return ((results, chosen) for _, results, chosen in found)


def _varied(results: list[Result]) -> list[Result]:
    """The first with each outcome come before the second with any."""
    told = [each.told for each in results]
    turns = sorted(range(len(told)), key=lambda number: told[:number].count(told[number]))
    return [results[number] for number in turns[:_MOST_CANDIDATES]]


def _cost(rules: Rules, results: Results, chosen: Sequence[Result]) -> float | None:
    flaws = rules.flaws(results, chosen)
    clues = [rules.clue(results, own) for own in chosen]
    options, *wider = (
        [[text(results, own, each) for each in chosen] for own in chosen]
        for text in (rules.option, *rules.surroundings)
    )
    if flaws is None or cues.gives_away(clues, options):
        return None
    if any(cues.leads_there_alone(clues, each) for each in wider):
        return None
    gains = cues.gains(clues, options)
    if max(gains) > 1:
        return None
    return (
        flaws
        + sum(map(abs, gains))
        + sum(abs(gain) for each in wider for gain in cues.gains(clues, each)) / (len(wider) or 1)
        + _FOR_AN_OPTION_LESS * (4 - len(chosen)) ** 2
        + _FOR_A_LOPSIDED_CLUE * cues.is_lopsided(clues, options)
        + _FOR_UNSEEN_CODE * (1 - results.share_shown)
        + _FOR_A_PUBLISHED_TEST * (results.scenario.kind == "test")
        + _FOR_A_TURNED_TEST * sum(each.mutant.operator == "negation" for each in chosen)
    )


def twin_set(
    task: str,
    introduction: str,
    ask: str,
    choices: dict[Result, str],
    *,
    symptom: Callable[[Result], str],
    code: Callable[[Result], str],
) -> TwinSet:
    """A twin for each result, in which its own option is right. The first is the base."""
    twins = (
        Twin(
            symptom=symptom(own),
            code=code(own),
            answer=number,
            rationales=tuple(_rationale(each, is_right=each is own) for each in choices),
            is_base=number == 0,
        )
        for number, own in enumerate(choices)
    )
    return TwinSet(
        task=task,
        introduction=introduction,
        ask=ask,
        choices=tuple(choices.values()),
        twins=tuple(twins),
        rests_on_runs=True,
    )


def _rationale(result: Result, *, is_right: bool) -> str:
    verdict = "Right: this is" if is_right else "Wrong: this holds for another version,"
    return f"{verdict} {result.origin}. When that was run, it {result.told}"
