"""Leaks are planted in items that are otherwise fair, and the audit must name each."""

import random

import msgspec
import pytest

from builder._audit import audit
from builder._records import NONE_OF_THESE
from tests.support.nonsense import fair_questions, phrase, planted


def overall(questions):
    return audit(questions).sections[0]


def near_copies(rng, truth, wrong):
    words = truth.split()
    return truth, [" ".join([*words[:n], phrase(rng, 1), *words[n + 1 :]]) for n in range(3)]


@pytest.mark.parametrize(
    ("plant", "cue"),
    [
        (lambda rng, truth, wrong: (truth + "\n", wrong), "the option with a trailing newline"),
        (lambda rng, truth, wrong: (f"{truth} {phrase(rng)}", wrong), "the longest option"),
        (near_copies, "the centre of the options: most like the others"),
    ],
)
def test_a_leak_in_the_options_is_named(plant, cue):
    section = overall(planted(plant))
    assert (section.verdict, section.best.cue) == ("leaks", cue)


def test_a_word_of_the_symptom_is_named():
    section = overall(
        msgspec.structs.replace(q, question=q.choices[q.answer].split()[0], code_span=(0, 0))
        for q in fair_questions(60)
    )
    assert section.verdict == "leaks"
    assert section.best.cue == "the most words shared with the symptom"


def test_a_favourite_position_is_named():
    section = overall(msgspec.structs.replace(q, answer=2) for q in fair_questions(60))
    assert (section.verdict, section.best.cue) == ("leaks", "always C")


def test_the_place_of_a_line_is_read_from_numbered_code():
    rng = random.Random(0)
    questions = []
    for question in fair_questions(60):
        numbers = rng.sample(range(10, 30), 4)
        code = "\n".join(
            f"{n} | {'    ' * (n == numbers[question.answer])}{phrase(rng)}" for n in range(10, 30)
        )
        choices = tuple(f"line {n}: {phrase(rng)}" for n in numbers)
        questions.append(msgspec.structs.replace(question, question=code, choices=choices))
    assert overall(questions).best.cue == "the most deeply nested line"


def test_the_function_that_an_option_names_is_found_under_its_caption():
    questions = []
    for question in fair_questions(30):
        code = "".join(
            f"{name}:\n```go\n" + "step\n" * (2 + (n == question.answer)) + "```\n\n"
            for n, name in enumerate(question.choices)
        )
        questions.append(msgspec.structs.replace(question, question=code))
    assert overall(questions).best.cue == "the longest block or function"


def test_a_token_that_only_answers_have_is_learned():
    section = overall(planted(lambda rng, truth, wrong: (truth[:-6] + "zigzag", wrong)))
    [bag] = [score for score in section.solvers if "bag of tokens" in score.cue]
    assert bag.leaks
    assert "zigzag" in bag.cue


def test_an_answer_that_is_always_second_longest_is_learned():
    def plant(rng, truth, wrong):
        first, second, third, fourth = (phrase(rng, n) for n in sorted(rng.sample(range(2, 30), 4)))
        return third, [first, second, fourth]

    section = overall(planted(plant, count=150))
    [trees] = [score for score in section.solvers if "trees" in score.cue]
    assert trees.leaks


def test_none_of_these_that_is_never_right_is_named():
    section = overall(planted(lambda rng, truth, wrong: (truth, [NONE_OF_THESE]), count=60))
    assert section.verdict == "leaks"
    assert section.best.cue == 'never "none of these"'


@pytest.mark.parametrize(("tell", "verdict"), [("guard", "leaks"), ("", "passes")])
def test_fixed_options_are_solved_from_the_question(tell, verdict):
    rng = random.Random(0)
    twins = [
        msgspec.structs.replace(
            question,
            question=f"{question.question} {tell if answer and tell else phrase(rng, 1)[:5]}",
            choices=("Yes", "No"),
            answer=answer,
        )
        for question in fair_questions(150)
        for answer in (0, 1)
    ]
    section = overall(twins)
    assert section.verdict == verdict
    assert ("`guard`" in section.best.cue) == bool(tell)


def test_fair_items_pass_with_any_number_of_options():
    questions = fair_questions(1500, sizes=(3, 4, 6), none_share=0.3)
    report = audit(questions)
    [section] = report.sections
    assert (section.verdict, report.failed_tasks) == ("passes", ())
    assert section.chance == pytest.approx(sum(1 / len(q.choices) for q in questions) / 1500, 1e-3)


def test_twins_are_never_learned_from_each_other_and_add_no_confidence():
    questions = fair_questions(120)
    once, repeated = overall(questions), overall(questions * 6)
    assert repeated.verdict != "leaks"
    assert repeated.best.accuracy < 0.45
    assert repeated.best.high - repeated.best.low > 0.8 * (once.best.high - once.best.low)


def test_a_leak_in_one_language_fails_its_task_alone():
    leaky = planted(lambda rng, truth, wrong: (truth + "\n", wrong), count=15)
    fair = fair_questions(15, seed=1)
    report = audit(
        [msgspec.structs.replace(q, task="repair", language="go") for q in leaky]
        + [msgspec.structs.replace(q, task="repair", language="c") for q in fair]
        + [msgspec.structs.replace(q, task="locate") for q in fair]
    )
    verdicts = {(s.task, s.language): s.verdict for s in report.sections}
    assert report.failed_tasks == ("repair",)
    assert (verdicts["repair", "go"], verdicts["repair", "c"]) == ("leaks", "too_few")


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_few_items_tell_nothing_even_if_all_are_solved(count):
    section = overall(planted(lambda rng, truth, wrong: (truth + "\n", wrong), count))
    assert (section.verdict, section.best.accuracy) == ("too_few", 1)


def test_the_report_does_not_depend_on_the_order_of_items():
    questions = fair_questions(40)
    assert audit(questions) == audit(reversed(questions))
