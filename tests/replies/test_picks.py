import subprocess
import sys
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from builder._records import LETTERS, NONE_OF_THESE
from builder._replies import picks, responses
from builder._replies.picks import ABSTAINED, UNPARSED, read_reply
from tests.support.replies import REPLIES, fill

CHOICES = (
    "x = 1",
    "return  total",
    "Yes, it has.",
    *(f"line {n}: pass" for n in range(6)),
    NONE_OF_THESE,
)
FORMS = [
    "{}",
    " {}\n",
    "{}.",
    "({})",
    "[{}]",
    "**{}**",
    "__{}__",
    "`{}`",
    "'{}'",
    "\x1b[1;32m{}\x1b[0m",
    "Option {}",
    "{}) the second line",
    "{}. if not items:\n   return None",
    "{}\n\nA loop is missing here.",
    "A loop is missing here.\r\n\r\n{}",
    "**Answer:** {}",
    "**Answer**: ({})",
    "ANSWER: {}",
    "Answer - {}",
    "## Final Answer\n\n**{}**",
    "The answer is {}.",
    "The correct answer is:\n\n{}. x = 1",
    "So the best option is option {}.",
    "The answer to this question is {}",
    "I'd go with {}.",
    "I\u2019ll pick ({}).",
    "\\boxed{{{}}}",
    "The final answer is $\\boxed{{\\text{{{}}}}}$",
    "\\[ \\boxed{{\\textbf{{({})}}}} \\]",
    "<answer>{}</answer>",
    '```json\n{{"why": "A and C fail", "answer": "{}"}}\n```',
    "<think>Answer: C? Or the answer is D.</think>\n{}",
    "A. is wrong.\nC. is wrong too.\n\nAnswer: {}",
    "The answer is C. Wait, that drops a line. Final answer: {}",
    "I'm not sure, but my answer is {}.",
    "Answer: {}\n\nThe answer is not C, and option D is correct only for empty lists.",
]


@pytest.mark.parametrize("form", FORMS)
def test_every_letter_is_read_in_every_dress(form):
    for letter in LETTERS[: len(CHOICES)]:
        assert read_reply(form.format(letter), CHOICES) == letter
        assert read_reply(form.format(letter.lower()), CHOICES) == letter


@pytest.mark.parametrize(
    ("reply", "pick"),
    [
        ("The answer is A because the loop ends early.", "A"),
        ("Answer: B, and C is close.", "B"),
        ("Having read them all, option B is correct.", "B"),
        ("B is the correct answer.", "B"),
        ("Line 4 is off by one, so the faulty line is **B**.", "B"),
        ("B, because the loop ends early.", "B"),
        ("`return total`", "B"),
        ("yes.", "C"),
        ("C. It overflows.\n\nA. changes nothing.\nB. drops a line.", "C"),
        ("**Answer:** Line 1", "E"),
        ("None of the above", "J"),
        ("A race condition is to blame.", UNPARSED),
        ("The answer is a loop.", UNPARSED),
        ("Answer: A loop is missing.", UNPARSED),
        ("The answer is C++ specific.", UNPARSED),
        ("answer = a.b", UNPARSED),
        ("It is written in C.", UNPARSED),
        ("Answer: A or B", UNPARSED),
        ("Answer: A, B", UNPARSED),
        ("Answer: A/B", UNPARSED),
        ("The answer is not B.", UNPARSED),
        ("A. x = 1\nB. return total\nC. Yes", UNPARSED),
        ("A\nB\nC", UNPARSED),
        ("K", UNPARSED),
        ("2", UNPARSED),
        ("", UNPARSED),
        ("<think>The answer is B, unless", UNPARSED),
        ("I don't know.", ABSTAINED),
        ("Answer: I don\u2019t know", ABSTAINED),
        ("It cannot be determined from the code shown.", ABSTAINED),
        ("There is not enough information.", ABSTAINED),
    ],
)
def test_prose_picks_only_what_it_states(reply, pick):
    assert read_reply(reply, CHOICES) == pick


@pytest.mark.parametrize(("form", "meaning"), REPLIES)
def test_a_reply_is_read_as_it_was_meant(form, meaning):
    for meant, other in permutations("ABCD", 2):
        pick = read_reply(fill(form, meant, other), CHOICES)
        assert pick == (meant if meaning == "meant" else meaning)


def test_the_modules_that_a_release_copies_need_only_the_standard_library():
    for module in (picks, responses):
        code = Path(module.__file__).read_text(encoding="utf-8")
        subprocess.run([sys.executable, "-I", "-S", "-"], input=code.encode(), check=True)


PIECES = st.sampled_from(["answer", " is ", ":", "\\boxed{", "*", "\n", "(", *"ABZab"]) | st.text()


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(PIECES, max_size=8).map("".join), st.sampled_from("AB"))
def test_any_text_gives_an_offered_letter_and_the_last_answer_wins(text, letter):
    assert read_reply(text, CHOICES[:2]) in {"A", "B", UNPARSED, ABSTAINED}
    assert read_reply(f"{text}\n\nFinal answer: {letter}", CHOICES[:2]) == letter
