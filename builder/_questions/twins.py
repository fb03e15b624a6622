"""Turns a draft into a question and its twin."""

from collections.abc import Sequence
from itertools import islice

from builder._questions.balance import preferred_designs
from builder._questions.case import Case
from builder._questions.drafts import Design, Draft, Option, Question
from builder._questions.view import View
from builder._records import NONE_OF_THESE

_NONE_OF_THESE_SHARE = 0
_DISGUISED_SHARE = 2 / 3
_DESIGNS_TRIED = 6


def twins(case: Case, draft: Draft | None) -> list[Question]:
    if draft is None or not draft.designs:
        return []
    standing = (each for each in preferred_designs(case, draft) if _stands(case, draft, each))
    design = next((d for d in islice(standing, _DESIGNS_TRIED) if _is_sound(case, draft, d)), None)
    if design is None:
        return []
    source = case.random("twins", draft.task, "standard")
    options = list(design.options)
    if source.random() < _NONE_OF_THESE_SHARE and case.symptom.is_specific:
        # It takes the place of any option alike, so it is right as often as each of them.
        replaced = source.randrange(len(options))
        reason = "Wrong: another option is right." if replaced else "Right: the rest are all wrong."
        options[replaced] = Option(lambda view: NONE_OF_THESE, reason)
    order = source.sample(options, len(options))
    turn = source.randrange(1, len(options))
    turned = order[turn:] + order[:turn]
    base = _question(case, draft, "base", order, options[0])
    if source.random() < _DISGUISED_SHARE:
        twin = _question(case, draft, "disguised", turned, options[0])
        if twin.code != base.code and len(set(twin.choices)) == len(options):
            return [base, twin]
    return [base, _question(case, draft, "rotated", turned, options[0])]


def _stands(case: Case, draft: Draft, design: Design) -> bool:
    """Whether no run has shown that a wrong option is right, broken or in doubt."""
    trials = [case.trials.get(option.version) for option in design.options[1:] if option.version]
    return all(draft.refutes(trial) for trial in trials if trial)


def _is_sound(case: Case, draft: Draft, design: Design) -> bool:
    """Whether the options all differ, from each other and from the code shown, and all parse."""
    view = View(case)
    if len({option.show(view) for option in design.options}) < len(design.options):
        return False
    edited = [option.version for option in design.options if option.version]
    if not edited:
        return True
    behaviours = {case.behaviour_of(version) for version in (draft.shown, *edited)}
    if None in behaviours or len(behaviours) <= len(edited):
        return False
    # A variable that is never read does not compile in some languages, and looks wrong in all.
    return max(map(case.unread_locals, edited)) <= case.unread_locals(edited[0])


def _question(
    case: Case, draft: Draft, variant: str, options: Sequence[Option], right: Option
) -> Question:
    view = View(case, is_disguised=variant == "disguised")
    return Question(
        task=draft.task,
        variant=variant,
        tier="standard",
        introduction=draft.introduction,
        symptom=case.symptom.text,
        code=draft.code(view, options),
        ask=draft.ask,
        choices=tuple(option.show(view) for option in options),
        rationales=tuple(option.rationale + _outcome(case, option) for option in options),
        answer=options.index(right),
        versions=tuple(option.version for option in options if option.version),
    )


def _outcome(case: Case, option: Option) -> str:
    trial = case.trials.get(option.version) if option.version else None
    if trial is None or not trial.results:
        return ""
    passed = sum(result.passed for result in trial.results)
    return f" When run, it passed {passed} of {len(trial.results)} regression tests."
