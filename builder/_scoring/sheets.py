"""An answer sheet: the option that one model picked for each prompt of a release."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Literal

from builder._errors import BuilderError
from builder._records import Item, Record
from builder._replies.picks import PROMPT_CUT, read_reply
from builder._scoring.replies import Replies, Tokens

ABLATIONS = ("options_only", "no_code", "no_symptom")


class Sheet(Record, frozen=True, kw_only=True):
    """Holds picks, not marks, so that it can be scored again after errata."""

    schema_version: Literal[1, 2] = 2
    model: str
    # The last day, or month, of the model's training data; "" if unknown.
    cutoff: str = ""
    budget: str = ""
    tokens: Tokens = Tokens()
    # A letter, or why there is none, by the id of an item or of an ablated prompt.
    picks: dict[str, str]

    @property
    def heard(self) -> dict[str, str]:
        """The picks, less those for prompts that the model did not get whole."""
        return {key: pick for key, pick in self.picks.items() if pick != PROMPT_CUT}


def ablated_id(item: Item, kind: str) -> str:
    return f"{item.id}:{kind}"


def check_cutoff(text: str) -> str:
    """The cut-off, spelled so that it compares with the start of `fixed_at`."""
    for form in ("%Y-%m-%d", "%Y-%m"):
        try:
            return text and datetime.strptime(text, form).strftime(form)
        except ValueError:
            continue
    raise BuilderError(f"the cut-off {text!r} is not a date such as 2026-06 or 2026-06-30")


def make_sheet(
    model: str,
    files: Sequence[Replies],
    items: Mapping[str, Item],
    withdrawn: Collection[str] = (),
    cutoff: str = "",
    budget: str = "",
) -> Sheet:
    """Parse one model's replies. Replies to `withdrawn` items are passed over."""
    picks: dict[str, str] = {}
    for replies in files:
        strangers = []
        for prompt_id, text in replies.texts:
            item_id, colon, kind = prompt_id.partition(":")
            if colon and kind not in ABLATIONS:
                strangers.append(prompt_id)
            elif item_id in items:
                pick = read_reply(text, items[item_id].choices)
                if picks.setdefault(prompt_id, pick) != pick:
                    raise BuilderError(
                        f"{replies.source} gives a second, different reply to {prompt_id}; keep one"
                    )
            elif item_id not in withdrawn:
                strangers.append(prompt_id)
        if strangers:
            raise BuilderError(
                f"{replies.source} answers another release: {len(strangers):,} of its"
                f" {len(replies.texts):,} ids are not among these items,"
                f" such as {strangers[0][:60]!r}"
            )
    tokens = sum((replies.tokens for replies in files), Tokens())
    picks = dict(sorted(picks.items()))
    sheet = Sheet(model=model, cutoff=cutoff, budget=budget, tokens=tokens, picks=picks)
    if not sheet.heard.keys() & items.keys():
        sources = ", ".join(replies.source for replies in files)
        advice = ". Its prompts were cut: give the model a longer context"
        raise BuilderError(
            f"{sources} holds no reply to a whole prompt, so there is no score"
            + (advice if PROMPT_CUT in picks.values() else "")
        )
    return sheet
