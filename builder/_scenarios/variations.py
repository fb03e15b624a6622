"""Varies a regression test's literals, and picks the variations that are worth a question."""

import random
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from builder import _limits
from builder._records import Defect, Definition
from builder._records.runs import Run, Scenario
from builder._scenarios.comparisons import Comparer, Comparison, is_error
from builder._scenarios.dialects import dialect_of
from builder._scenarios.dialects.base import Dialect, Read
from builder._scenarios.edits import Editor, words_in
from builder._scenarios.listings import Change
from builder._scenarios.slices import slices
from builder._scenarios.templates import Signatures, Template
from builder._syntax.tree import parse_function

_MOST_TEMPLATES = 16
_KEPT_TEMPLATES = 4
_FIRST_DRAWS, _SECOND_DRAWS = 240, 320
_DIFFERING, _AGREEING = 4, 2
_ROUND_STEPS = 15_000_000


@dataclass(frozen=True)
class Survey:
    """What the bug and the fix show on some hundreds of variations."""

    comparer: Comparer
    words: Sequence[str]
    comparisons: Sequence[Comparison]
    # What the fix shows for the test's own literals, which its authors have published.
    published: Collection[str]


def survey(
    defect: Defect,
    code: Sequence[Definition],
    read: Read,
    comparer_for: Callable[[str], Comparer],
    source: random.Random,
) -> Survey | None:
    """Of the first test file in which a variation tells the bug from the fix."""
    for path in list(dict.fromkeys(test.path for test in defect.tests))[:2]:
        if not (dialect := dialect_of(path)):
            continue
        tests, signatures = [t for t in defect.tests if t.path == path], _signatures(code)
        found = islice(slices(dialect, tests, read), _MOST_TEMPLATES)
        templates = [Template(dialect, each.imports, each.body, signatures) for each in found]
        words = _words(dialect, defect)
        if templates and (result := _surveyed(templates, comparer_for(path), words, source)):
            return result
    return None


def _surveyed(
    templates: Sequence[Template], comparer: Comparer, words: Sequence[str], source: random.Random
) -> Survey | None:
    editor = Editor(source, words)
    originals = [template.original for template in templates]
    draws = [editor.varied(each) for each in originals * (_FIRST_DRAWS // len(originals))]
    first = comparer.compare([*originals, *draws], _ROUND_STEPS)
    seeds = list(shortest_differing(first, 3))
    if not seeds:
        return None
    again = [seed.design for seed in seeds]
    draws = [
        editor.varied(design, shrinks=source.random() < 0.5)
        for design in again * (_SECOND_DRAWS // len(again))
    ]
    second = comparer.compare([*again, *draws], _ROUND_STEPS, repeat=1)
    repeated = {each.design: (each.bug, each.fix) for each in second}
    steady = {seed.design.template for seed in seeds}
    steady -= {s.design.template for s in seeds if repeated.get(s.design) != (s.bug, s.fix)}
    comparisons = {
        each.design: each for each in (*first, *second) if each.design.template in steady
    }
    published = {each.fix for each in first if each.design in originals}
    return Survey(comparer, words, list(comparisons.values()), published) if steady else None


def shortest_differing(comparisons: Sequence[Comparison], each: int) -> Iterator[Comparison]:
    """Some for each of the templates whose variations differ in the most ways."""
    differing = [one for one in comparisons if one.differs]
    ways = Counter(
        t for t, *_ in dict.fromkeys((c.design.template, c.bug, c.fix) for c in differing)
    )
    for template, _ in ways.most_common(_KEPT_TEMPLATES):
        own = [one for one in differing if one.design.template is template]
        yield from sorted(own, key=lambda one: one.design.length)[:each]


def variations(
    found: Survey, change: Change, source: random.Random
) -> tuple[list[Scenario], list[Run]]:
    """Some on which the versions differ, and some that reach the changed lines and agree."""
    fresh = [each for each in found.comparisons if _is_readable(each, found.published)]
    # Short ones are likelier, and an error says less than a value does.
    fresh.sort(
        key=lambda each: (
            (len(each.design.text) + len(each.fix))
            * source.uniform(1, 2)
            * (1 + 2 * is_error(each.fix))
        )
    )
    distinct = list({(each.bug, each.fix): each for each in reversed(fresh)}.values())
    distinct.sort(key=fresh.index)
    chosen = [each for each in distinct if each.differs][: _DIFFERING + 1]
    chosen += [each for each in distinct if not each.differs][: 3 * _AGREEING]
    if not chosen:
        return [], []
    comparer = found.comparer
    scenarios = comparer.scenarios([each.design for each in chosen])
    traced = comparer.execute(scenarios, repeat=0, trace=True)
    again = comparer.execute(scenarios, repeat=1, trace=False)
    kept, runs, room = [], list[Run](), Counter({True: _DIFFERING, False: _AGREEING})
    for each, scenario, first, second in zip(chosen, scenarios, traced, again, strict=True):
        outcomes = [(run.outcome.status, run.outcome.text) for run in (*first, *second)]
        is_repeatable = outcomes == 2 * [("passed", each.bug), ("passed", each.fix)]
        reached = first[1].reached
        if not (is_repeatable and room[each.differs] and (each.differs or change.is_in(reached))):
            continue
        if change.is_steady(each.design.template, comparer.path, reached or {}):
            room[each.differs] -= 1
            kept.append(scenario)
            runs += [*first, *second]
    return kept, runs


def _is_readable(comparison: Comparison, published: Collection[str]) -> bool:
    design, shown = comparison.design, (comparison.bug, comparison.fix)
    # A few results, such as an error or a truth, recur whatever the input.
    is_known = comparison.fix in published and len(comparison.fix) > 5 and not is_error(shown[1])
    return (
        design.body != design.template.body
        and not is_known
        and all(0 < len(text) <= _limits.VARIATION_RESULT_CHARACTERS for text in shown)
        and len(design.text) <= _limits.VARIATION_CHARACTERS
    )


def _words(dialect: Dialect, defect: Defect) -> list[str]:
    """Those of the changed lines count three times."""
    added = [line.strip() for site in defect.sites for edit in site.edits for line in edit.added]
    return 3 * words_in(dialect, added) + sorted({*words_in(dialect, [defect.after.strip()])})


def _signatures(code: Sequence[Definition]) -> Signatures:
    signatures = {}
    for definition in code:
        dialect = dialect_of(definition.path)
        function = dialect and parse_function(dialect.language, definition.text)
        if function and (lists := function.find("parameters")):
            names = [each.find("name")[0].text for each in lists[0].operands if each.find("name")]
            receivers = function.language.settings.receivers
            signatures[definition.name] = [name for name in names if name not in receivers]
    return signatures
