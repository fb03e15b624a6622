"""The tasks that are not yet built as twin sets."""

from builder import _limits
from builder._questions.case import Case, open_case
from builder._questions.drafts import Question
from builder._questions.tasks import diagnose, invert, locate, predict, repair, trace
from builder._questions.twin_set import Twin, TwinSet
from builder._questions.twins import twins
from builder._questions.view import Draft
from builder._records import NONE_OF_THESE, Context, Defect, Proof, Version, render_prompt

DRAFTS = {
    "locate": locate.draft,
    "repair": repair.draft,
    "invert": invert.draft,
    "trace": trace.draft,
    "diagnose": diagnose.draft,
}
# More would mostly ask the same thing again, and swell the output.
_MOST_TASKS = 4


def untried_versions(
    defect: Defect, context: Context, proof: Proof, seed: int
) -> tuple[Version, ...]:
    """The versions that a proved defect's questions rest on, or could use, not yet run."""
    case = open_case(defect, context, proof, seed)
    if case is None or case.proof is None:
        return ()
    wanted = [case.fixed, case.faulty]
    wanted += [version for group in _groups(case) for version in group[0].versions]
    if case.symptom.failing:
        wanted += repair.near_misses(case)
    return tuple(version for version in dict.fromkeys(wanted) if version not in case.trials)


def _groups(case: Case) -> list[list[Question]]:
    """Each group is a question and its twins."""
    fixed, faulty = case.trials.get(case.fixed), case.trials.get(case.faulty)
    if (fixed and fixed.status != "passes") or (faulty and faulty.status == "passes"):
        return []  # The tests say that what was isolated is not the whole fix.
    groups: list[list[Question]] = []
    for draft in DRAFTS.values():
        if len(groups) < _MOST_TASKS:
            groups += _within_budget(twins(case, draft(case)))
    if case.symptom.failing:
        groups += _within_budget(predict.questions(case))
    return groups


def _within_budget(group: list[Question]) -> list[list[Question]]:
    budgets = {"standard": _limits.PROMPT_CHARACTERS, "hard": _limits.HARD_PROMPT_CHARACTERS}
    fits = all(
        len(render_prompt(_text(each)[0], each.choices)) <= budgets[each.tier] for each in group
    )
    return [group] if group and fits else []


def _fit_to_ask(case: Case, group: list[Question]) -> list[list[Question]]:
    """The group, or what can stand in for it if its options have not all been run."""
    if group[0].task == "repair" and case.proof and not _was_run(case, group[0]):
        return _within_budget(twins(case, repair.unrun_draft(case)))
    return [group]


def _was_run(case: Case, question: Question) -> bool:
    have_run = bool(question.versions) and all(each in case.trials for each in question.versions)
    return have_run or question.tier == "hard"


def _text(question: Question) -> tuple[str, tuple[int, int], tuple[int, int]]:
    """The question without its options, and where its symptom and its code stand."""
    symptom_start = len(question.introduction) + 2
    code_start = symptom_start + len(question.symptom) + 2
    return (
        "\n\n".join([question.introduction, question.symptom, question.code, question.ask]),
        (symptom_start, code_start - 2),
        (code_start, code_start + len(question.code)),
    )


def sets(case: Case) -> list[TwinSet]:
    found = []
    groups = _groups(case) if case.symptom.text else []
    for group in (kept for each in groups for kept in _fit_to_ask(case, each)):
        first = group[0]
        members = [
            Twin(
                symptom=each.symptom,
                code=each.code,
                answer=each.answer,
                rationales=each.rationales,
                is_base=each.variant == "base",
            )
            for each in (group if first.task == "predict" else [first])
        ]
        if NONE_OF_THESE not in first.choices:
            found.append(
                TwinSet(
                    task=first.task,
                    tier=first.tier,
                    introduction=first.introduction,
                    ask=first.ask,
                    choices=first.choices,
                    twins=tuple(members),
                    rests_on_runs=_was_run(case, first),
                )
            )
    return found


def drafts(case: Case) -> list[Draft]:
    def draft(twin_set: TwinSet) -> Draft:
        return lambda view: twin_set

    return [draft(each) for each in sets(case)]
