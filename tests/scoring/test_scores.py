from itertools import product

import pytest
from msgspec.structs import replace

from builder._records import NONE_OF_THESE
from builder._scoring import Sheet, link, sum_up
from tests.support import models
from tests.support.models import make_exam, simulate, understands
from tests.support.records import make_defect, make_item


def score(items, picks, **fields):
    return sum_up("1", items, [Sheet(model="m", picks=picks, **fields)]).models[0]


def test_each_item_is_counted_once_and_accuracy_is_over_all():
    items = [make_item(make_defect(n)) for n in range(6)]
    picks = dict(zip((i.id for i in items), ["A", "A", "B", "unparsed", "abstained"], strict=False))
    result = score(items, picks)
    counts = result.counts
    assert (counts.right, counts.wrong) == (2, 1)
    assert (counts.unparsed, counts.abstained, counts.missing) == (1, 1, 1)
    assert result.accuracy == 2 / 6
    assert result.replied.raw.value == 2 / 5


def test_chance_follows_each_items_options():
    items = [make_item(choices="ab", task="detect"), make_item(make_defect(1), "abcdefghij")]
    result = score(items, {items[0].id: "A", items[1].id: "B"})
    assert result.replied.chance == pytest.approx(0.3)
    assert result.replied.corrected.value == pytest.approx(0.2 / 0.7)
    assert result.by["task"]["detect"].corrected.value == 1
    assert result.by["task"]["locate"].corrected.value == pytest.approx(-1 / 9)


def test_a_hard_group_needs_every_twin_and_a_skipped_twin_is_not_right():
    items = make_exam(2, tier="hard")
    picks = {item.id: item.target for item in items}
    picks[items[0].id] = "unparsed"
    del picks[items[3].id]
    result = score(items, picks)
    assert (result.hard_groups.raw.value, result.hard_groups.raw.count) == (0.5, 4)
    assert result.hard_groups.chance == pytest.approx((4**-3 + 5**-3) / 2)
    assert (result.consistency.raw.value, result.consistency.raw.count) == (2 / 3, 3)


def test_saying_yes_to_both_versions_is_never_consistent():
    items = [
        make_item(
            make_defect(n),
            ("Yes", "No"),
            answer,
            task="detect",
            variant=variant,
            twin_set=f"set {n}",
        )
        for n in range(5)
        for answer, variant in enumerate(("base", "counterpart"))
    ]
    result = score(items, {item.id: "A" for item in items})
    assert result.accuracy == 0.5
    assert result.consistency_by_task["detect"].raw.value == 0
    assert (result.position.favourite, result.position.excess.value) == ("A", 0.5)
    assert result.disguise is result.hard_groups is result.before_and_after is None


def test_none_of_these():
    choices = ("a", "b", NONE_OF_THESE)
    items = [make_item(make_defect(n), choices, key) for n, key in enumerate([2, 2, 0, 0, 0, 1])]
    result = score(items, dict(zip((item.id for item in items), "CACABB", strict=True)))
    assert result.none_of_these.when_right.value == 1 / 2
    assert result.none_of_these.when_wrong.value == 1 / 4


@pytest.mark.parametrize(
    ("cutoff", "before"), [("2026-06", 6), ("2026-06-15", 6), ("2026-06-14", 5)]
)
def test_the_cutoff_includes_its_own_day_or_month(cutoff, before):
    items = make_exam(12)
    result = score(items, simulate(models.oracle, items).picks, cutoff=cutoff)
    assert result.before_and_after.first.raw.defects == before
    assert list(result.by["month"]) == [f"2026-{month:02}" for month in range(1, 13)]
    assert result.by["evidence"]["none"].raw.defects == 6


def test_models_are_compared_on_the_items_that_both_answered():
    items = make_exam(60)
    sheets = [simulate(models.oracle, items), simulate(models.guesser, items[:180])]
    (comparison,) = sum_up("1", items, sheets).comparisons
    gap = comparison.paired
    assert (gap.gap.count, gap.gap.defects) == (180, 30)
    assert gap.gap.value == pytest.approx(1 - gap.second.raw.value)
    assert 0.6 < gap.gap.low < gap.gap.value


def test_anchors_remove_a_change_in_difficulty_between_releases():
    anchors = make_exam(150, anchor=True)
    easy, hard = make_exam(300, first=1000), make_exam(300, first=2000)
    able = understands(0.7)
    earlier = [simulate(able, anchors + easy)]
    picks = simulate(able, anchors).picks | simulate(understands(0.3), hard).picks
    later = [Sheet(model="same skill", picks=picks)]
    linked = link(anchors + hard, later, "1", anchors + easy, earlier)
    figure = linked.accuracy["same skill"]
    assert sum_up("2", anchors + hard, later).accuracy < 0.65 < figure.low
    assert figure.low < sum_up("1", anchors + easy, earlier).accuracy < figure.high
    assert linked.anchor_defects == 150
    unmarked = [replace(item, anchor=False) for item in anchors]
    assert link(unmarked + hard, later, "1", anchors + easy, earlier) is None


def test_thin_months_are_joined_but_never_across_the_cutoff():
    items = make_exam(120)
    result = score(items, simulate(models.oracle, items).picks, cutoff="2026-03")
    spans = [(period.first[5:], period.last[5:]) for period in result.periods]
    assert spans[:4] == [("01", "02"), ("03", "03"), ("04", "05"), ("06", "07")]
    assert sum(period.accuracy.raw.count for period in result.periods) == len(items)


def test_a_disguised_set_is_scored_apart_and_paired_with_its_base_twin():
    items = []
    for number, answer in product(range(3), range(2)):
        twin, copy = (make_defect(number, symptom=f"{word} {answer}") for word in ("Is", "Was"))
        variant = ("base", "counterpart")[answer]
        plain = make_item(twin, "ab", answer, twin_set=f"set {number}", variant=variant)
        fields = {"twin_set": f"copy {number}", "variant": "disguised", "disguise_of": plain.id}
        items += [plain, make_item(copy, "ab", answer, **fields)]
    result = score(items, {i.id: "B" if i.disguise_of else i.target for i in items})
    assert (result.sets_right, result.accuracy) == (0.5, 0.75)
    assert (result.disguise.gap.value, result.disguise.gap.count) == (1, 3)


def test_the_twins_of_a_review_set_count_as_one_cluster():
    def interval(twin_set):
        items = [make_item(make_defect(n), twin_set=twin_set(n)) for n in range(160)]
        picks = {item.id: "AB"[n // 4 % 2] for n, item in enumerate(items)}
        raw = score(items, picks).replied.raw
        assert (raw.value, raw.defects) == (0.5, 160)
        return raw.high - raw.low

    apart, in_fours = interval(lambda n: ""), interval(lambda n: f"set {n // 4}")
    assert in_fours == pytest.approx(2 * apart, rel=0.05)
