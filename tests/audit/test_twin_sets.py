"""Twin sets, whose options tell nothing, with and without a cue in the rest of the question."""

import random

import pytest
from msgspec.structs import replace

from builder._audit import Question, audit
from tests.support.nonsense import fair_questions, phrase, planted


def twin_sets(write, count=40, spans_defects=False):
    """`write(rng)` gives the options and, for each answer, a symptom and code."""
    rng, questions = random.Random(0), []
    for number in range(count):
        choices, twin = write(rng)
        for answer in range(len(choices)):
            symptom, code = twin(answer)
            questions.append(
                Question(
                    group=f"{number}.{answer * spans_defects}",
                    twin_set=f"set {number}",
                    question=f"{symptom}\n{code}",
                    choices=tuple(choices),
                    answer=answer,
                    symptom_span=(0, len(symptom)),
                    code_span=(len(symptom) + 1, len(symptom) + 1 + len(code)),
                )
            )
    return questions


def review(faulty, fixed):
    def write(rng):
        names = [f"`{phrase(rng, 1)}`" for _ in range(4)]
        bodies = ["".join(f"    {phrase(rng)}\n" for _ in range(rng.randint(2, 20))) for _ in names]

        def twin(answer):
            return "", "\n".join(
                f"{name}:\n```python\n{body}{faulty if n == answer else fixed}\n```\n"
                for n, (name, body) in enumerate(zip(names, bodies, strict=True))
            )

        return names, twin

    return twin_sets(write, spans_defects=True)


def leaks(questions):
    return " | ".join(score.cue for score in audit(questions).sections[0].solvers if score.leaks)


def test_the_function_without_a_guard_is_found():
    assert "with the fewest" in leaks(review("    use(x)", "    if x: return"))


def test_a_token_that_only_faulty_functions_have_is_learned():
    assert "the code pointed at: " in leaks(review("    x.sort(y)", "    x.tidy(y)"))


def test_a_function_that_lacks_a_word_of_its_own_test_is_found():
    def write(rng):
        names, words = [f"`f{n}`" for n in range(4)], [phrase(rng, 1) for _ in range(5)]

        def twin(answer):
            return "", "\n".join(
                f"{name}:\n```python\n{words[4 if n == answer else n]}()\n```\n\nTest: {words[n]}\n"
                for n, name in enumerate(names)
            )

        return names, twin

    assert "below it" in leaks(twin_sets(write, spans_defects=True))


def test_an_odd_line_is_found():
    def write(rng):
        lines = [f"{phrase(rng, 1)} = {phrase(rng, 1)} + 1" for _ in range(4)]

        def twin(answer):
            odd = f"{lines[answer][:-3]}{rng.choice('-*/%&^@~')} {rng.randrange(2, 99)}"
            shown = [odd if n == answer else line for n, line in enumerate(lines)]
            return "", "\n".join(f"{n + 1} | {line}" for n, line in enumerate(shown))

        return [f"Line {n + 1}" for n in range(4)], twin

    assert "odd" in leaks(twin_sets(write))


def test_a_kind_of_failure_that_goes_with_a_kind_of_option_is_learned():
    causes = {"index": "Bounds", "check": "Absent", "order": "Sorted", "types": "Wrongs"}

    def write(rng):
        kinds = rng.sample(list(causes), 4)
        return [f"{phrase(rng, 1)} {kind}" for kind in kinds], lambda n: (causes[kinds[n]], "x")

    assert "learned pairs of an option's and the symptom's tokens" in leaks(twin_sets(write))


@pytest.mark.parametrize("tells", [True, False])
def test_a_larger_grid_must_not_mean_a_larger_count(tells):
    def write(rng):
        counts = sorted(rng.sample(range(101, 999, 2), 4))
        sizes = sorted(rng.sample(range(1000, 9000), 4))
        if not tells:
            rng.shuffle(sizes)
        return list(map(str, counts)), lambda n: ("", f"Of the {sizes[n]:,} inputs, how many?")

    found = leaks(twin_sets(write, 60))
    assert "the grid's size" in found if tells else not found


def test_no_learner_meets_a_twin_or_a_copy_of_what_it_scores():
    def write(rng):
        """Each twin can be told by its own word, but only by one who has seen that very twin."""
        names, marks = [phrase(rng, 1) for _ in range(4)], [phrase(rng, 1) for _ in range(4)]

        def twin(answer):
            listings = (
                f"{name}:\n```c\n{marks[(n - answer) % 4]}\n```" for n, name in enumerate(names)
            )
            return "", "\n".join(listings)

        return names, twin

    sets = twin_sets(write, spans_defects=True)
    copies = [replace(question, twin_set=f"{question.twin_set}, disguised") for question in sets]
    [section] = audit(sets + copies).sections
    assert (section.groups, section.clusters) == (160, 40)
    assert section.best.accuracy < 0.4
    assert "options" not in {score.family for score in section.solvers}


def test_singles_are_judged_apart_from_sets():
    leaky = planted(lambda rng, truth, wrong: (truth + "\n", wrong), count=15)
    report = audit([replace(q, is_single=True) for q in leaky] + fair_questions(15, seed=1))
    assert [(s.singles, s.verdict) for s in report.sections] == [
        (False, "too_few"),
        (True, "leaks"),
    ]
    assert (report.fails("", singles=True), report.fails("", singles=False)) == (True, False)


def test_a_marked_line_is_paired_with_the_kind_of_failure():
    causes = {"index": "Bounds", "check": "Absent", "order": "Sorted", "types": "Wrongs"}

    def write(rng):
        kinds = rng.sample(list(causes), 4)
        code = "\n".join(f"  | step()\n{n} | {kind}()" for n, kind in enumerate(kinds, 1))
        return [f"At marked line {n}." for n in range(1, 5)], lambda n: (causes[kinds[n]], code)

    assert "learned pairs of an option's and the symptom's tokens" in leaks(twin_sets(write))


def test_a_value_of_the_grid_that_goes_with_high_counts_is_learned():
    def write(rng):
        counts = sorted(rng.sample(range(101, 999, 2), 4))
        return list(map(str, counts)), lambda n: (f"a in {'None' if n > 1 else 'True'}", "x")

    assert "count` with `" in leaks(twin_sets(write, 60))
