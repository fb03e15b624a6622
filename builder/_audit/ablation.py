"""Prompts with a part withheld, to learn whether a model needs that part."""

from builder._audit.questions import Question
from builder._errors import BuilderError
from builder._records import Item, render_prompt

ABLATIONS = ("options_only", "no_code", "no_symptom")


def ablate(item: Item | Question, kind: str) -> str:
    """The item's prompt without the part that `kind` names. The options keep their order."""
    if kind not in ABLATIONS:
        raise BuilderError(f"no ablation is called {kind!r}: choose from {', '.join(ABLATIONS)}")
    if kind == "options_only":
        notice = "The question is withheld. Choose the option that is most likely its answer."
        return render_prompt(notice, item.choices)
    part, span = ("code", item.code_span) if kind == "no_code" else ("symptom", item.symptom_span)
    if not span:
        raise BuilderError(
            f"item {item.id} has no {part}_span to say where its {part} stands, "
            "so only options_only can be written"
        )
    start, end = span
    notice = f"[The {part} is withheld.]" if start < end else ""
    return render_prompt(item.question[:start] + notice + item.question[end:], item.choices)
