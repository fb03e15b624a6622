"""`detect`: whether one version has the bug. Its twin shows the other version."""

from collections.abc import Iterator

from builder._questions.case import Case
from builder._questions.twin_set import Twin, TwinSet
from builder._questions.view import Draft, View
from builder._syntax.lines import words

_YES, _NO = "Yes, this version has the bug.", "No, in this version it is fixed."


def drafts(case: Case) -> Iterator[Draft]:
    if not case.symptom.is_specific or _can_be_searched_for(case):
        return
    base = case.random("detect").randrange(2)

    def twin(view: View, answer: int) -> Twin:
        when = ("before", "after")[answer]
        return Twin(
            symptom=case.symptom.text,
            code=view.with_callees((case.faulty, case.fixed)[answer]),
            answer=answer,
            rationales=tuple(
                f"{'Right' if n == answer else 'Wrong'}: this is the code from {when} the fix."
                for n in range(2)
            ),
            is_base=answer == base,
        )

    yield lambda view: TwinSet(
        task="detect",
        introduction=f"The {case.language.settings.title} code below had a bug at one time.",
        ask="Does this version of the code have that bug?",
        choices=(_YES, _NO),
        twins=(twin(view, 0), twin(view, 1)),
    )


def _can_be_searched_for(case: Case) -> bool:
    """Whether a word of the symptom stands in one version alone, so that a search would tell."""
    differing = words(" ".join(case.faulty)) ^ words(" ".join(case.fixed))
    return any(len(word) > 3 for word in differing & case.symptom.words)
