import pytest

from builder._syntax import patterns
from builder._syntax.calls import parameters_of, usages_of
from builder._syntax.canonical import behaviour
from builder._syntax.changes import changes
from builder._syntax.flow import exclusive, flow_of
from builder._syntax.scopes import scopes_of
from builder._syntax.values import lookalikes
from tests.support.questions import parsed

TOTAL = """
def total(self, prices, rate):
    count = len(prices)
    label = "sum"
    if not count:
        return 0
    amount = sum(prices)
    if rate:
        extra = amount * rate
    else:
        note = label
    return amount / count
"""


def form(body):
    return behaviour(parsed(f"def f(a, b):\n    {body}"))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("return a > b", "return (b < a)"),
        ("return not a == b", "return b != a"),
        ("return not (a in b)", "return a not in b"),
        ("a += 1", "a = 1 + a"),
        ("x = a; return x", "y = a; return y"),
        ("return g('x', b,)", 'return g("x", b)'),
        ("raise ValueError('no good')", "raise ValueError(f'bad {a}')"),
        ("log.info(a); return b", "return b"),
    ],
)
def test_plainly_equal_code_has_one_form(one, other):
    assert form(one) == form(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("return a > b", "return a >= b"),
        ("return a - b", "return b - a"),
        ("return a + b", "return b + a"),
        ("return (a or b) and a", "return a or b and a"),
        ("return a[1:]", "return a[:1]"),
        ("return (a,)", "return (a)"),
        ("return 'x'", "return b'x'"),
        ("return r'\\n'", "return '\\n'"),
        ("raise ValueError('no good')", "raise TypeError('no good')"),
        ("if a == 'not at all': b()", "if a == 'not at home': b()"),
    ],
)
def test_different_code_has_different_forms(one, other):
    assert form(one) != form(other)


def test_a_local_set_on_one_branch_is_not_visible_after_it():
    function = parsed(TOTAL)
    visible = scopes_of(function).visible_at(function.statements[-1].start)
    assert [local.name for local in visible] == ["prices", "rate", "count", "label", "amount"]


def test_an_inner_declaration_hides_an_outer_one():
    function = parsed("function f(x) { { let x = 1; g(x) } return x }", "a.js")
    assert [len(local.occurrences) for local in scopes_of(function).locals] == [2, 2]


def test_a_slice_follows_data_and_control():
    function = parsed(TOTAL)
    flow, last = flow_of(function), function.statements[-1]
    assert sorted(node.line for node in flow.backward_slice(last)) == [1, 3, 5, 10]
    assert sorted(node.line for node in flow.backward_slice(last, control=False)) == [1, 5, 10]
    assert sorted(node.line for node in flow.forward_slice(function.statements[1])) == [2, 9]


def test_branches_and_exits_part_statements():
    at = {node.line: node for node in parsed(TOTAL).statements}
    assert exclusive(at[7], at[9])
    assert exclusive(at[4], at[10])
    assert not exclusive(at[7], at[10])


def test_only_a_variable_of_the_same_type_can_stand_in():
    function = parsed("int f(int low, int high, String name) { return low; }", "A.java")
    assert [name for name, _ in lookalikes(function, function.leaves[-2])] == ["high"]


def test_usages_and_signature():
    function = parsed("def f(self, a, b=1):\n    return self.g(a, b) + a.size + os.getpid()")
    found = [(u.receiver, u.name, u.arity, u.is_static) for u in usages_of(function)]
    assert found == [("self", "g", 2, False), ("a", "size", None, False), ("os", "getpid", 0, True)]
    assert len(parameters_of(function)) == 2


def test_the_tree_diff_finds_the_smallest_part():
    found = changes(parsed(TOTAL), parsed(TOTAL.replace("sum(prices)", "sum(set(prices))")))
    assert [tuple(node.text for node in each.pair) for each in found] == [("prices", "set(prices)")]


@pytest.mark.parametrize(
    ("code", "old", "new", "expected"),
    [
        ("a.b is None", "$a is None", "not $a", ["not a.b"]),
        ("x and y == z", "$a == $b", "$a is $b", ["y is z"]),
        ("d[k + 1]", "$a[$b]", "$a.get($b)", ["d.get(k + 1)"]),
        ("2 * len(x)", "len($a)", "len($a) - 1", ["(len(x) - 1)"]),
        ("a + b is None", "$a is None", "not $a", ["not (a + b)"]),
        ("length(x)", "len($a)", "$a", []),
    ],
)
def test_patterns_keep_precedence(code, old, new, expected):
    nodes = parsed(f"def f():\n    return {code}").nodes
    found = [patterns.filled(new, h, node) for node in nodes if (h := patterns.match(old, node))]
    assert found == expected
