"""Takes away a test's title where it says what the fix does. The test's body says the rest."""

import re

from builder._records import Defect, RegressionTest
from builder._syntax.lines import words

_STEM_LETTERS = 5
_COMMON_WORDS = words(
    "the and for not with that this self return const let var new def end else true false null"
    " none nil err error string int void get set value when line must case where before needs test"
)
_QUOTED_TITLE = re.compile(
    r"""(?m)(^\s*(?:@|\w+\.)?(?:it|test|specify|Run|TEST_CASE|SECTION|DisplayName)(?:\.\w+)*\(?\s*)"""
    r"""(["'`])((?:\\.|(?!\2).)+)\2"""
)


def stems(text: str) -> set[str]:
    """The less common words, cut so that `revivers` and `reviver` are one."""
    return {word.removesuffix("s")[:_STEM_LETTERS] for word in words(text) - _COMMON_WORDS}


def without_telling_title(test: RegressionTest, code: str, telling: set[str]) -> str:
    """`code` is the test as it is to be shown, and `telling` the stems that a title must lack."""
    name = re.split(r"\.|::", test.name)[-1]
    code = _QUOTED_TITLE.sub(
        lambda title: (
            f"{title[1]}{title[2]}works{title[2]}" if stems(title[3]) & telling else title[0]
        ),
        code,
    )
    if name.isidentifier() and stems(name) & telling:
        # Only in the heading, since a test is often named after the function that it calls.
        code = re.sub(rf"(?<![\w.@\"']){name}(?=\s*[()])", _plain_name(name), code, count=1)
    return code


def stems_of_the_fix(defect: Defect) -> set[str]:
    """Those that would point at the faulty function, or at its changed lines."""
    texts = [defect.symbol]
    for site in defect.sites:
        lines = site.before.split("\n")
        for edit in site.edits:
            texts += [*lines[edit.start : edit.end], *edit.added]
    return stems("\n".join(texts))


def _plain_name(name: str) -> str:
    return "TestCase" if name[0].isupper() else "test_case" if name.islower() else "testCase"
