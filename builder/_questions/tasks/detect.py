"""`detect`: whether one version has the bug. Its twin shows the other version."""

from builder._questions.case import Case
from builder._questions.drafts import Question
from builder._questions.view import View
from builder._syntax.lines import words

_YES, _NO = "Yes, this version has the bug.", "No, in this version it is fixed."


def questions(case: Case) -> list[Question]:
    if not case.symptom.is_specific or _can_be_searched_for(case):
        return []
    source = case.random("detect")
    choices = tuple(source.sample([_YES, _NO], 2))
    # Both are disguised, or the fixed version would be the one that matches today's upstream.
    view = View(case, is_disguised=True)
    sides = source.sample([(case.faulty, _YES, "before"), (case.fixed, _NO, "after")], 2)
    return [
        Question(
            task="detect",
            variant=variant,
            tier="standard",
            introduction=f"The {case.language.settings.title} code below had a bug at one time.",
            symptom=case.symptom.text,
            code=view.with_callees(version),
            ask="Does this version of the code have that bug?",
            choices=choices,
            rationales=tuple(
                f"{'Right' if choice == answer else 'Wrong'}: this is the code from {when} the fix."
                for choice in choices
            ),
            answer=choices.index(answer),
            versions=(case.faulty, case.fixed),
        )
        for variant, (version, answer, when) in zip(("base", "counterpart"), sides, strict=True)
    ]


def _can_be_searched_for(case: Case) -> bool:
    """Whether a word of the symptom stands in one version alone, so that a search would tell."""
    differing = words(" ".join(case.faulty)) ^ words(" ".join(case.fixed))
    return any(len(word) > 3 for word in differing & case.symptom.words)
