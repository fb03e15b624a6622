"""The reply in a provider's response, marked if it was cut short."""

from collections.abc import Mapping
from typing import Any

# Room to reason, within what the common providers accept.
MAX_TOKENS = 16_384
PROMPT_CUT = "[prompt_cut]"
OUT_OF_TOKENS = "[out_of_tokens]"

_MARKS = {
    "length": OUT_OF_TOKENS,
    "max_tokens": OUT_OF_TOKENS,
    "max_output_tokens": OUT_OF_TOKENS,
    "model_context_window_exceeded": OUT_OF_TOKENS,
    "model_length": PROMPT_CUT,
}


def marked(text: str | None, stop_reason: str | None) -> str:
    return _MARKS.get(stop_reason or "", "") + (text or "")


def replies_in(body: Mapping[str, Any]) -> list[str]:
    """One for each prompt of a completion, a chat completion, a response or a message."""
    if "choices" in body:
        choices = sorted(body["choices"], key=lambda choice: choice.get("index", 0))
        return [marked(_text_of_choice(each), each.get("finish_reason")) for each in choices]
    if "output" in body:
        messages = [part for part in body["output"] if part["type"] == "message"]
        text = "".join(_text(message["content"]) for message in messages)
        return [marked(text, (body.get("incomplete_details") or {}).get("reason"))]
    return [marked(_text(body["content"]), body.get("stop_reason"))]


def inspect_reply(output: Any, max_tokens: int | None) -> str:
    """Some of Inspect's providers give no reason for stopping, but do count their tokens."""
    is_full = max_tokens and output.usage and output.usage.output_tokens >= max_tokens
    is_unexplained = output.stop_reason == "unknown"
    return marked(output.completion, "length" if is_unexplained and is_full else output.stop_reason)


def _text_of_choice(choice: Mapping[str, Any]) -> str:
    return _text(choice["message"].get("content") if "message" in choice else choice["text"])


def _text(content: Any) -> str:
    """Blocks of thinking are left out."""
    if content is None or isinstance(content, str):
        return content or ""
    return "".join(block["text"] for block in content if block["type"] in ("text", "output_text"))
