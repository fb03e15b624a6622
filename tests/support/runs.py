"""A table of runs for a sample of plain Python, whose mutants run in this process."""

import sys

from msgspec.structs import replace

from builder._defects.context import gather
from builder._records import CaseResult, Definition, Proof
from builder._records.runs import Mutant, Outcome, Replacement, Run, Scenario, Table
from builder._syntax.languages import language_of
from builder._syntax.outline import SourceFile
from builder._workflows.steps.mutant_runs import with_mutants
from tests.support.commits import MemoryHistory

PATH = "orders.py"
FAULTY = """\
def order_total(lines, coupon, region):
    subtotal = goods_cost(lines)
    grams = parcel_weight(lines) + 50
    if coupon and subtotal > 100:
        subtotal -= coupon
    delivery = postage(grams, region)
    tax = subtotal * 20 // 100
    if region != "home":
        tax += 7
    handling = len(lines) - 1
    return subtotal + delivery + tax + handling * 3 + tax // 10 + delivery // 9


def goods_cost(lines):
    cost = 0
    for price, weight, count in lines:
        cost += price * count - 1
    return cost


def parcel_weight(lines):
    grams = 0
    for price, weight, count in lines:
        grams += weight * count + 2
    return grams


def postage(grams, region):
    steps = grams // 10 + 1
    if region == "abroad":
        steps += 2
    return steps * 4


def bill(*order):
    return order_total(*order)
"""
FIXED = FAULTY.replace("subtotal -= coupon", "subtotal -= min(coupon, subtotal // 2) + 1")
CALL = 'bill([(60, 30, 2), (45, 11, 1)], 150, "abroad")'


def outcome_of(code, scenario, reached=None):
    """How a scenario ends on a module's text."""

    def trace(frame, event, argument):
        if frame.f_code.co_filename == PATH:
            reached.add(frame.f_lineno)
            return trace
        return None

    exec(compile(code, PATH, "exec"), scope := {})
    earlier = sys.gettrace()
    sys.settrace(earlier if reached is None else trace)
    try:
        value = eval(scenario.text or CALL, scope)
    except Exception as error:
        return Outcome(status="failed", text=f"{type(error).__name__}: {error}")
    finally:
        sys.settrace(earlier)
    if scenario.text or value == EXPECTED:
        return Outcome(status="passed", text=repr(value) if scenario.text else "")
    return Outcome(status="failed", text=f"AssertionError: assert {value} == {EXPECTED}")


exec(FIXED, _fixed := {})
EXPECTED = eval(CALL, _fixed)
TEST = Scenario(kind="test", path="tests/test_orders.py", test="tests/test_orders.py::test_big")
VARIATION = replace(TEST, kind="variation", text=CALL.replace("150", "95").replace("45", "38"))


def code_of(mutant):
    code = FIXED
    for each in mutant.replacements:
        assert code.count("\n", 0, code.index(each.old)) + 1 == each.start_line
        code = code.replace(each.old, each.new)
    return code


class Workspace:
    def __init__(self, *, compiles=False):
        self.compiles, self.traces = compiles, not compiles
        self.asked, self.slowest = [], 0.0

    def read(self, path):
        return FIXED

    def run(self, mutants, scenarios, *, repeat=0, trace=False, seconds=None):
        runs = []
        for mutant in mutants:
            self.asked.append(mutant)
            for scenario in scenarios:
                lines = set() if trace else None
                runs.append(
                    Run(
                        environment="here",
                        mutant=mutant.id,
                        scenario=scenario.id,
                        repeat=repeat,
                        outcome=outcome_of(code_of(mutant), scenario, lines),
                        reached={PATH: tuple(sorted(lines))} if trace else None,
                    )
                )
        return runs


def proved(workspace, scenarios=(TEST, VARIATION)):
    """The sample's defect, context and proof, and its table with only the fix and the bug."""
    test = f"def test_big():\n    assert {CALL} == {EXPECTED}\n"
    history = MemoryHistory({PATH: FAULTY}, {PATH: FIXED, TEST.path: test})
    defect = history.isolate().defect
    edit = Replacement(path=PATH, start_line=1, old=defect.after, new=defect.before)
    real = (Mutant(origin="fix"), Mutant(origin="bug", replacements=(edit,)))
    file = SourceFile(language_of(PATH), FIXED)
    code = [
        Definition(
            path=PATH,
            symbol=span.symbol,
            name=span.name,
            start_line=span.start + 1,
            text=file.text_of(span),
            relation="reached",
        )
        for span in file.functions_at(range(len(file.lines)))
    ]
    runs = workspace.run(real, scenarios, trace=workspace.traces)
    workspace.asked.clear()
    failure = CaseResult(test=TEST.test, passed=False, failure=outcome_of(FAULTY, TEST).text)
    proof = Proof(defect_id=defect.id, status="proved", fail_to_pass=(failure,))
    code = tuple(code) if workspace.traces else ()
    table = Table(mutants=real, scenarios=scenarios, runs=tuple(runs), code=code)
    return defect, gather(defect, history), proof, table


def filled(seed="0", scenarios=(TEST, VARIATION), workspace=None):
    workspace = workspace or Workspace()
    *facts, table = proved(workspace, scenarios)
    return *facts, with_mutants(workspace, *facts, table, seed)
