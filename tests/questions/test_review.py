import random
from collections import defaultdict
from itertools import pairwise

import pytest
from msgspec.structs import replace

import builder
from builder._questions import Entrant, build_exhibit
from builder._questions.companions import _are_apart, companions
from builder._records import Proof, is_whole_set
from builder._records.exhibits import Profile
from builder._store import standing_profiles
from builder._workflows.steps.reviews import review_items
from tests.support.questions import mined
from tests.support.repos import Repository


def function(name, size, step="+"):
    guards = "".join(f"    if {name}_n == {n + 2}:\n        return {n}\n" for n in range(size))
    return f"def {name}({name}_n):\n    total = {name}_n * 2\n{guards}    return total {step} 1\n"


def fix(repo, name, size, step="-"):
    test = f"def test_{name}():\n    assert {name}(90) == {repo.clock}\n"
    files = {f"shop/{name}.py": function(name, size, step), f"tests/test_{name}.py": test}
    return repo.commit(f"Fix wrong total in {name}", files)


def project(folder, sizes):
    repo = Repository(folder)
    repo.commit("Add a shop", {f"shop/{name}.py": function(name, n) for name, n in sizes.items()})
    for name, size in sizes.items():
        fix(repo, name, size)
    return repo


def reviews(out):
    return [item for item in builder.Store(out).items() if item.task == "review"]


SIZES = {"alpha": 1, "beta": 2, "gamma": 3, "delta": 4}


def test_each_twin_leaves_one_function_unfixed(tmp_path):
    builder.mine(project(tmp_path / "repo", SIZES).path, out=tmp_path / "out", jobs=1)
    sets = defaultdict(list)
    for item in reviews(tmp_path / "out"):
        sets[item.twin_set].append(item)
        parts = item.question.split("\n---\n")
        assert ["+ 1" in part for part in parts] == [n == item.answer for n in range(4)]
        for part, choice in zip(parts, item.choices, strict=True):
            assert f"assert {choice.split('`')[1]}(90) ==" in part
        assert item.symptom_span[0] == item.symptom_span[1]
        assert item.choices[item.answer] == f"`{item.symbol}` in {item.symbol}.py"
    assert len(sets) == 2
    assert all(map(is_whole_set, sets.values()))
    store = builder.Store(tmp_path / "out")
    three = [defect.id for defect in store.defects()][:3]
    assert not list(review_items(store.database, 0, among=three))


@pytest.mark.parametrize(("has_test", "standing"), [(True, 2), (False, 1)])
def test_a_later_fix_puts_a_report_in_doubt_but_not_a_test(tmp_path, has_test, standing):
    repo = Repository(tmp_path / "repo")
    repo.commit("Add a shop", {"shop/beta.py": function("beta", 2)})
    test = {"tests/test_beta.py": "def test_beta():\n    assert beta(90) == 179\n"}
    files = {"shop/beta.py": function("beta", 2, "-")} | (test if has_test else {})
    repo.commit("Fix prices being wrong for a large basket", files)
    last = fix(repo, "beta", 2, step="//")
    builder.mine(repo.path, out=tmp_path / "out", jobs=1)
    store = builder.Store(tmp_path / "out")
    commits = {each.id: each.commit for each in store.defects()}
    found = [commits[row[3]] for row in standing_profiles(store.database)]
    assert len(commits) == 2
    assert len(found) == standing
    assert last in found
    for *_, defect_id, profile in standing_profiles(store.database):
        assert profile.shows_report == (commits[defect_id] == last)


def test_small_repositories_are_pooled_whatever_the_order_of_mining(tmp_path):
    one = project(tmp_path / "one", {"alpha": 1, "beta": 2}).path
    two = project(tmp_path / "two", {"gamma": 3, "delta": 4}).path
    builder.mine([one, two], out=tmp_path / "together", jobs=2)
    for repo in (two, one):
        builder.mine(repo, out=tmp_path / "apart", jobs=1)
    assert len({item.repo for item in reviews(tmp_path / "apart")}) == 2
    assert reviews(tmp_path / "apart") == reviews(tmp_path / "together")


def entrants(count, source):
    for number in range(count):
        lines, guards = source.randrange(5, 90), source.randrange(14)
        sizes = ((lines, lines + source.randrange(4)), (guards, guards + source.randrange(2)))
        profile = Profile(heading=str(number), characters=lines * 40, sizes=sizes, traits=())
        yield Entrant("python", f"repo {source.randrange(8)}", number, f"id {number}", profile)


@pytest.mark.parametrize("seed", range(3))
def test_order_by_size_and_guards_is_the_same_in_every_twin(seed):
    pool = list(entrants(200, random.Random(seed)))
    sets = list(companions(pool, seed))
    placed = [each for members in sets for each in members]
    assert len(set(placed)) == len(placed) > 170
    assert list(companions(reversed(pool), seed)) == sets
    for members in sets:
        for measure in range(2):
            twins = [[m.profile.sizes[measure][m is not own] for m in members] for own in members]
            assert len({tuple(map(sorted(values).index, values)) for values in twins}) == 1


@pytest.mark.parametrize("field", ["functions", "references"])
def test_no_function_stands_twice_in_a_set(field):
    def entrant(n):
        profile = Profile(heading=str(n), characters=9, sizes=((n, n),), traits=())
        return Entrant("python", "repo", n, str(n), profile)

    *three, last = map(entrant, range(4))
    assert list(companions([*three, last], 0))
    showing = last._replace(profile=replace(last.profile, **{field: ("0",)}))
    assert not list(companions([*three, showing], 0))


def test_a_new_defect_disturbs_few_sets():
    pool = list(entrants(404, random.Random(0)))
    sets = [set(companions(pool[:count], 0)) for count in range(400, 405)]
    assert all(len(old & new) > 0.85 * len(old) for old, new in pairwise(sets))


CART = """
class Cart:
    def add(self, line):
        if line.count > 0:
            self.lines.append(line)
        self.store(line, False)
        return len(self.lines)
"""
TEST = {"tests/test_cart.py": "def test_add():\n    assert Cart().add(1) == 1\n"}


@pytest.mark.parametrize(
    ("old", "new", "is_shown"),
    [
        ("> 0", ">= 1 and line.price", True),
        ("False", "True", False),
        ("self.store", "self.persist", False),
        ("        return", "        self.notify()\n        return", False),
    ],
)
def test_a_bug_that_cannot_be_seen_in_its_function_is_not_reviewed(old, new, is_shown):
    assert bool(build_exhibit(*mined(CART, old, new, added=TEST), None, 0)) == is_shown


@pytest.mark.parametrize(
    ("check", "message", "is_shown"),
    [
        ("Cart().add(1) == 1", "Fix bug", True),
        ("checkout(count=1, state=1) == 1", "Fix bug", True),
        ("checkout(1) == 1", "Fix bug", False),
        ("", "Fix lines being lost when a basket holds one thing", True),
        ("", "Fix the handling of baskets with one thing", False),
        ("", "Fix lines being lost when a basket holds 77 things", False),
        ("Cart().add(1) == 'held back'", "Fix bug", False),
    ],
    ids=["direct", "indirect", "off topic", "report", "subject", "telling report", "string"],
)
def test_a_function_needs_an_expectation_that_takes_thought(check, message, is_shown):
    added = {"tests/test_cart.py": f"def test_it():\n    assert {check}\n"}
    found = mined(
        CART,
        "line.count > 0",
        "line.count > 77 and line.state != 'held back'",
        added=added if check else {},
        message=message,
    )
    exhibit = build_exhibit(*found, None, 0)
    assert bool(exhibit) == is_shown
    assert not exhibit or check in exhibit.plain.beside


def test_a_report_that_names_the_fix_is_left_out_beside_a_test():
    message = "Fix lines being lost when they have a price"
    plain, telling = (
        build_exhibit(*mined(CART, "> 0", new, added=TEST, message=message), None, 0).report
        for new in ("> 1", "> 0 or line.price")
    )
    assert "being lost" in plain
    assert "being lost" not in telling


def test_a_function_never_stands_beside_one_that_holds_it():
    code = "def cart(n):\n    def add(k):\n        k += n\n        return k > 0\n    return add\n"
    test = {"tests/test_cart.py": "def test_it():\n    assert cart(1).add(1)\n"}
    inner, outer = (
        build_exhibit(*mined(code, old, new, added=test), None, 0).profile
        for old, new in (("> 0", "> 1"), ("return add", "return n and add"))
    )
    assert not _are_apart(inner, outer)
    assert _are_apart(replace(inner, hosts=()), outer)


def test_all_the_functions_of_one_fix_stand_as_one_option():
    code = f"{CART}\n    def fits(self, line):\n        return line.count > 0\n"
    exhibit = build_exhibit(*mined(code, "> 0", "> 1", added=TEST), None, 0)
    assert exhibit.profile.heading == "`Cart.add` in sample.py with `Cart.fits` in sample.py"
    assert exhibit.plain.faulty.count("> 0") == exhibit.plain.fixed.count("> 1") == 2


def test_a_fix_that_its_tests_do_not_bear_out_is_not_reviewed():
    defect, context = mined(CART, "> 0", "> 1", added=TEST)
    assert build_exhibit(defect, context, None, 0)
    assert not build_exhibit(defect, context, Proof(defect_id=defect.id, status="unproved"), 0)


def test_a_report_alone_cannot_stand_for_state_that_is_not_shown():
    message = "Fix lines being lost when a basket holds one thing"
    new_state, new_logic = (
        build_exhibit(*mined(CART, "len(self.lines)", new, message=message), None, 0)
        for new in ("len(self.lines) + self.extras", "len(self.lines) + 1")
    )
    assert new_logic
    assert not new_state


@pytest.mark.parametrize(("match", "is_shown"), [("too few", False), ("", True)])
def test_a_message_that_the_fix_brings_in_is_not_quoted_beside_it(match, is_shown):
    check = f"with raises(ValueError, match={match!r}):\n        Cart().add(0)"
    added = {"tests/test_cart.py": f"def test_add():\n    {check}\n"}
    guard = "        assert line.count, 'too few things'\n        if line"
    assert (
        bool(build_exhibit(*mined(CART, "        if line", guard, added=added), None, 0))
        == is_shown
    )


@pytest.mark.parametrize(("new", "has_title"), [("> 1", True), ("> 0 or line.single", False)])
def test_a_title_stays_unless_it_has_a_word_of_one_version_alone(new, has_title):
    added = {"tests/test_cart.py": "def test_single_count():\n    assert Cart().add(1) == 1\n"}
    exhibit = build_exhibit(*mined(CART, "> 0", new, added=added), None, 0)
    assert ("test_single_count" in exhibit.plain.beside) == has_title


def test_a_set_is_split_to_take_in_four_that_are_too_alike_for_each_other():
    def entrant(repo, number, size):
        profile = Profile(heading=f"{repo}{number}", characters=9, sizes=(size,), traits=())
        return Entrant("python", repo, number, profile.heading, profile)

    spread = [entrant("a", n, (size, size)) for n, size in enumerate((1, 2, 90, 99))]
    alike = [entrant("b", n, size) for n, size in enumerate([(5, 9), (5, 9), (20, 29), (20, 29)])]
    assert not list(companions(alike, 0))
    sets = list(companions([*spread, *alike], 0))
    assert sorted(each for members in sets for each in members) == [*spread, *alike]
