"""The request and result files of OpenAI's and Anthropic's batch services."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal

from builder._files import json_line
from builder._records import Record
from builder._replies.responses import replies_in
from builder._scoring.replies import Tokens
from builder._scoring.sheets import ABLATIONS

Provider = Literal["openai", "anthropic"]

# The most requests and bytes that one batch may hold.
_LIMITS = {"openai": (50_000, 200_000_000), "anthropic": (100_000, 256_000_000)}
_WRAPPER_BYTES = 100
# Anthropic allows no colon in an id.
_ABLATED = re.compile(rf"-(?=(?:{'|'.join(ABLATIONS)})\Z)")


class BatchResult(Record, frozen=True):
    """OpenAI gives `response` or `error`, and Anthropic `result`."""

    custom_id: str
    response: dict[str, Any] | None = None
    error: Any = None
    result: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        if not (self.response or self.error or self.result):
            raise ValueError('it has no "response", "error" or "result"')

    @property
    def prompt_id(self) -> str:
        return _ABLATED.sub(":", self.custom_id)

    @property
    def body(self) -> dict[str, Any]:
        """Empty if the request failed, expired or was cancelled."""
        if self.result:
            return dict(self.result["message"]) if self.result["type"] == "succeeded" else {}
        is_served = self.response and self.response.get("status_code", 200) == 200
        return dict(self.response["body"]) if self.response and is_served else {}

    @property
    def text(self) -> str:
        return replies_in(self.body)[0]

    @property
    def tokens(self) -> Tokens:
        if not (usage := self.body.get("usage")):
            return Tokens()

        def total(*names: str) -> int:
            return sum(int(usage.get(name) or 0) for name in names)

        cached = ("cache_read_input_tokens", "cache_creation_input_tokens")
        details = usage.get("completion_tokens_details") or usage.get("output_tokens_details") or {}
        return Tokens(
            replies=1,
            input=total("prompt_tokens", "input_tokens", *cached),
            output=total("completion_tokens", "output_tokens"),
            thinking=int(details.get("reasoning_tokens") or 0),
        )


def request_files(
    prompts: Mapping[str, str], provider: Provider, model: str, max_tokens: int, budget: str
) -> Iterator[bytes]:
    """The content of as few files as the provider's limits allow."""
    most_requests, most_bytes = _LIMITS[provider]
    lines: list[bytes] = []
    size = _WRAPPER_BYTES
    for prompt_id, prompt in prompts.items():
        body = {"model": model, "messages": [{"role": "user", "content": prompt}]}
        request = _REQUESTS[provider](body, max_tokens, budget)
        line = json_line({"custom_id": prompt_id.replace(":", "-")} | request)
        if len(lines) == most_requests or size + len(line) + 1 > most_bytes:
            yield _file(provider, lines)
            lines, size = [], _WRAPPER_BYTES
        lines.append(line)
        size += len(line) + 1
    yield _file(provider, lines)


def _openai_request(body: dict[str, Any], max_tokens: int, budget: str) -> dict[str, Any]:
    body |= {"max_completion_tokens": max_tokens} | ({"reasoning_effort": budget} if budget else {})
    return {"method": "POST", "url": "/v1/chat/completions", "body": body}


def _anthropic_request(body: dict[str, Any], max_tokens: int, budget: str) -> dict[str, Any]:
    if budget.isdigit():
        body |= {"thinking": {"type": "enabled", "budget_tokens": int(budget)}}
    elif budget:
        body |= {"thinking": {"type": "adaptive"}, "output_config": {"effort": budget}}
    return {"params": body | {"max_tokens": max_tokens}}


_REQUESTS = {"openai": _openai_request, "anthropic": _anthropic_request}


def _file(provider: Provider, lines: list[bytes]) -> bytes:
    """OpenAI takes an upload of JSON Lines, and Anthropic one JSON object."""
    return b"".join(lines) if provider == "openai" else b'{"requests":[\n%s]}\n' % b",".join(lines)
