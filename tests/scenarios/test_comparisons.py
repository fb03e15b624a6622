from types import SimpleNamespace

from builder._records.runs import Outcome
from builder._scenarios.comparisons import Comparer
from builder._scenarios.dialects import dialect_of
from builder._scenarios.templates import Template


def test_a_search_ends_with_the_first_run_that_hangs():
    asked = []

    def execute(scenarios, **_):
        asked.extend(scenarios)
        hung = SimpleNamespace(outcome=Outcome(status="hung"))
        return [(hung, hung)]

    design = Template(dialect_of("test_a.py"), (), 'show(len("ab"))', {}).original
    comparer = Comparer("test_a.py", execute)
    assert [comparer.compare([design], 1000) for _ in range(3)] == [[], [], []]
    assert len(asked) == 1
