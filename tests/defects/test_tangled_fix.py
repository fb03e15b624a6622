"""The versions of a tangled fix, and the search among them. The tests run in this process."""

import itertools
import random

import pytest

from builder._defects.context import gather
from builder._defects.drops import DroppedError
from builder._defects.needed_hunks import bugs_in, fewest_hunks
from builder._defects.tangled_fix import TangledFix
from builder._syntax.lines import apply_edits
from tests.support.commits import MemoryHistory


def tangled(path, before, after):
    history = MemoryHistory({path: before}, {path: after})
    return TangledFix(history.commit, history, "shop")


def version(fix, chosen, path, after):
    return fix.files_with(chosen).get(path, after.encode()).decode()


def search(before, after, *checks):
    """The first bug's defect. Each check is an expression that holds once it is mended."""
    fix = tangled("a.py", before, after)

    def passing(chosen):
        passed = set()
        for check in checks:
            try:
                exec(version(fix, chosen, "a.py", after), names := {})
                passed.update([check] * bool(eval(check, names)))
            except Exception:
                continue
        return frozenset(passed)

    bug = next(bugs_in(fix, passing(fix.whole) - passing(frozenset()), passing))
    return fix.defect(fewest_hunks(fix, bug, passing))


def functions(*bodies):
    return "\n\n".join(f"def f{n}(x):\n    {body}\n" for n, body in enumerate(bodies))


def faults(defect):
    return {site.symbol: site.lines for site in defect.sites}


def test_a_second_change_in_the_same_function_is_not_at_fault():
    before = functions("limit = 5\n    x = min(x, limit)\n    return x + 1")
    after = before.replace("= 5", "= 6").replace("x + 1", "x")
    assert faults(search(before, after, "f0(1) == 1")) == {"f0": (4,)}


def test_a_variable_goes_with_the_line_that_uses_it():
    before = functions("x = abs(x)\n    x = x * 2\n    x = int(x)\n    return x + 1")
    after = before.replace("x = abs(x)", "most = 9\n    x = abs(x)").replace("x + 1", "x")
    after = after.replace("int(x)", "min(int(x), most)")
    assert faults(search(before, after, "f0(1) == 2")) == {"f0": (5,)}


def test_functions_that_one_test_needs_are_one_bug():
    before, after = functions("return x", "return -x", "return 0"), functions(*["return 1"] * 3)
    assert faults(search(before, after, "f0(5) + f1(7) == 2")) == {"f0": (2,), "f1": (6,)}


def test_a_line_that_the_failing_test_never_ran_is_not_at_fault():
    before = functions("if x > 9:\n        return x - 1\n    return x")
    fix = tangled("a.py", before, functions("if x > 9:\n        return x, 1\n    return x, 0"))
    ran = fix.texts_before([("a.py", 2), ("a.py", 4), ("b.py", 3)])
    assert faults(fix.defect(fix.whole)) == {"f0": (3, 4)}
    assert faults(fix.defect(fix.whole, ran)) == {"f0": (4,)}


def test_of_a_fix_that_is_repeated_in_many_functions_one_is_taken():
    before, after = functions(*["return x > 1"] * 8), functions(*["return x >= 1"] * 8)
    assert faults(search(before, after, *(f"f{n}(1)" for n in range(8)))) == {"f0": (2,)}


def test_helpers_and_imports_follow_the_code_that_uses_them():
    before = "import os\n\n\ndef old(x):\n    return os.sep\n\n\n"
    after = "import math\n\n\ndef new(x):\n    return math.floor(x)\n\n\n"
    before += functions("return round(x)", "return old(x)")
    after += functions("return new(x)", "return '/'")
    defect = search(before, after, "f0(1.9) == 1", "f1(0) == '/'")
    assert (faults(defect), "adds_definitions" in defect.evidence) == ({"f0": (9,)}, True)


def test_a_fix_that_lies_in_a_new_method_is_no_defect():
    before = "class A:\n    def size(self):\n        return 1\n"
    after = before.replace("1", "2") + "\n    def __len__(self):\n        return 3\n"
    with pytest.raises(DroppedError):
        search(before, after, "len(A()) == 3")


def test_a_test_of_wording_proves_nothing():
    before = functions("return 'this is the old text'", "return x")
    after = functions("return 'this is the new text'", "return -x")
    with pytest.raises(DroppedError):
        search(before, after, "'new' in f0(0)")


def test_no_version_of_a_go_file_has_an_import_too_many_or_too_few():
    code = 'package a\n\nimport (\n\t"{0}"\n\t"os"\n)\n\nfunc A() {{\n\t{0}.Do()\n}}\n'
    code += "\nfunc B() {{\n\tos.Exit({1})\n}}\n"
    fix = tangled("a.go", code.format("math", 0), after := code.format("bytes", 1))
    first, second = fix.parts
    assert version(fix, first, "a.go", after) == code.format("bytes", 0)
    assert version(fix, second, "a.go", after) == code.format("math", 1)


@pytest.mark.parametrize("seed", range(15))
def test_each_choice_of_functions_gives_just_those_changes(seed):
    rng = random.Random(seed)
    lines = ["x += 1", "x *= 2", "x -= 3", "x = -x", "x = abs(x)"]
    old, new = (
        ["\n    ".join([*rng.sample(lines, rng.randint(1, 4)), end]) for _ in range(3)]
        for end in ("return x", "return x, 0")
    )
    fix = tangled("a.py", functions(*old), after := functions(*new))
    for picks in itertools.product((False, True), repeat=3):
        chosen = frozenset().union(*itertools.compress(fix.parts, picks))
        bodies = [(new if pick else old)[n] for n, pick in enumerate(picks)]
        assert version(fix, chosen, "a.py", after) == functions(*bodies)


@pytest.mark.parametrize(
    ("path", "code", "symbol"),
    [
        ("a.py", 'import re\n\nAGE = re.compile(\n    "[1-8]"\n)\n', "AGE"),
        ("a.py", 'class A:\n    ages: str = "[1-8]"\n', "A.ages"),
        ("a.js", "export const age = /[1-8]/;\n", "age"),
        ("a.js", "class A {\n  static age = /[1-8]/;\n}\n", "A.age"),
        ("a.ts", "const ages: Rules = {\n  old: /[1-8]/,\n};\n", "ages"),
        ("a.go", 'package a\n\nvar age = compile("[1-8]")\n', "age"),
        ("a.go", 'package a\n\nconst (\n\tName = "a"\n\tAge  = "[1-8]"\n)\n', "Age"),
        ("A.java", 'class A {\n  static final Pattern AGE = compile("[1-8]");\n}\n', "A.AGE"),
        ("A.cs", 'class A {\n  static readonly Regex Age = new("[1-8]");\n}\n', "A.Age"),
        ("a.rs", 'pub const AGE: &str = "[1-8]";\n', "AGE"),
        ("a.c", 'static const char age[] = "[1-8]";\n', "age"),
        ("a.cpp", 'const std::regex age = make("[1-8]");\n', "age"),
        ("a.rb", "class A\n  AGE = /[1-8]/\nend\n", "A::AGE"),
        ("a.php", "<?php\nclass A {\n  const AGE = '[1-8]';\n}\n", "A::AGE"),
    ],
)
def test_a_constant_is_a_site(path, code, symbol):
    fix = tangled(path, code, code.replace("1-8", "1-9"))
    defect = fix.defect(fix.whole)
    [line] = defect.lines
    assert (defect.symbol, "in_constant" in defect.evidence) == (symbol, True)
    assert "1-8" in code.split("\n")[line - 1]
    assert "\n".join(apply_edits(defect.before.split("\n"), defect.edits)) == defect.after


def test_a_faulty_constant_is_shown_with_its_users_and_without_its_fix():
    before = "LIMIT = 1\n\n\n" + functions("return x > LIMIT", "return LIMIT")
    after = before.replace("= 1", "= 22").replace("x > ", "x >= ")
    history = MemoryHistory({"a.py": before}, {"a.py": after})
    fix = TangledFix(history.commit, history, "shop")
    definitions = gather(fix.defect(fix.whole), history).definitions
    assert [(each.symbol, each.relation) for each in definitions] == [("f1", "caller")]
