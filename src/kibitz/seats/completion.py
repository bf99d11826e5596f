"""Reading what a chat server sends: a reply, why it is unfinished, or an error."""

from __future__ import annotations

import email.utils
import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from email.message import Message
from typing import Any

_TOKEN_LIMIT = "was cut short by the limit on its tokens"

# By `finish_reason`. Servers have many words for a natural end, so only the others are listed.
_UNFINISHED = {
    **dict.fromkeys(("length", "model_length", "max_tokens", "max_output_tokens"), _TOKEN_LIMIT),
    **dict.fromkeys(
        ("content_filter", "safety", "recitation", "prohibited_content", "sensitive"),
        "was stopped by the server's content filter",
    ),
    **dict.fromkeys(("tool_calls", "function_call"), "called a tool, and there are none"),
    "refusal": "was a refusal",
    "repetition": "was stopped for repeating itself",
}
_BROKEN_OFF = "error", "abort", "insufficient_system_resource", "network_error"

# The marks around reasoning, where a server leaves it in the text.
_TAG = r"(?:\w+:)?(?:think|thinking|thought|reasoning)"
_OPENS = rf"<{_TAG}>|\[THINK\]|<\|channel\|>analysis|<\|channel>thought"
_CLOSES = rf"</{_TAG}>|\[/THINK\]|<\|channel\|>final<\|message\|>|<channel\|>"
_MARK = re.compile(f"({_OPENS})|{_CLOSES}", re.IGNORECASE)


@dataclass(frozen=True)
class ChatReply:
    text: str  # without any reasoning
    whole: str  # the reasoning, the text and any refusal, for the record
    unfinished: str  # why, to follow "the reply"; "" if it came to its own end
    prompt_tokens: int  # 0 if the server does not say

    @property
    def explained(self) -> str:
        """`unfinished`, with what the user can do about it."""
        remedy = "; raise max_tokens=, or the server's context length"
        return self.unfinished + remedy * (self.unfinished == _TOKEN_LIMIT)


class ServerError(Exception):
    """An error in a response's body, whatever its status."""

    def __init__(self, said: str, code: object = None) -> None:
        super().__init__(said)
        self.code = str(code)


def error_in(document: Any) -> ServerError | None:
    if isinstance(document, list) and document:
        document = document[0]
    if not isinstance(document, dict):
        return None
    error = document if document.get("object") == "error" else document.get("error")
    if not isinstance(error, dict):
        return ServerError(str(error)) if error else None
    if not any(error.values()):
        return None
    return ServerError(str(error.get("message") or json.dumps(error)), error.get("code"))


def read_reply(document: Any, token_limit: int | None) -> ChatReply:
    """Reads a chat completion. Raises `ServerError` for an error, and anything for a non-reply."""
    if error := error_in(document) or error_in(document["choices"][0]):
        raise error
    choice, usage = document["choices"][0], document.get("usage") or {}
    reason = str(choice.get("finish_reason")).lower()
    if reason in _BROKEN_OFF:
        raise ServerError(f'the reply ended with "{reason}"')
    message = choice.get("message") or {} if reason in _UNFINISHED else choice["message"]
    content = message.get("content") or ""
    thoughts = [message.get("reasoning_content") or message.get("reasoning")]
    refusal = message.get("refusal")
    if isinstance(content, list):
        thoughts += [_text_of(part.get("thinking") or part.get("reasoning")) for part in content]
        refusal = refusal or "".join(part.get("refusal") or "" for part in content)
        content = _text_of(content)
    unfinished = _UNFINISHED.get("refusal" if refusal else reason, "")
    if token_limit and usage.get("completion_tokens") == token_limit:
        unfinished = unfinished or _TOKEN_LIMIT  # some servers call every end "stop"
    text, is_still_reasoning = _without_reasoning(content)
    if is_still_reasoning:
        unfinished = unfinished or "ended in the middle of its reasoning"
    whole = "\n".join(str(part).strip() for part in (*thoughts, content, refusal) if part)
    tokens = usage.get("prompt_tokens")
    return ChatReply(text, whole.strip(), unfinished, tokens if isinstance(tokens, int) else 0)


def _text_of(parts: Any) -> str:
    if not isinstance(parts, list):
        return str(parts or "")
    return "".join(part.get("text", "") for part in parts if part.get("type", "text") == "text")


def _without_reasoning(content: str) -> tuple[str, bool]:
    """A reply's text without reasoning, and whether that never ended. It may lack an opening."""
    kept, start, is_inside = list[str](), 0, False
    for mark in _MARK.finditer(content):
        if mark[1] and not is_inside:
            kept.append(content[start : mark.start()])
        elif not mark[1] and not is_inside:
            kept.clear()
        start, is_inside = mark.end(), bool(mark[1])
    rest = "" if is_inside else re.sub(r"<\|(?:return|end)\|>\s*$", "", content[start:])
    return "\n".join([*kept, rest]).strip(), is_inside


def retry_after(headers: Message) -> float:
    """The seconds that a server asks us to wait; 0 if it does not say."""
    units = {"retry-after-ms": 1e-3, "x-ms-retry-after-ms": 1e-3, "Retry-After": 1}
    for name, unit in units.items():
        if number := re.fullmatch(r"\s*([0-9]+(?:\.[0-9]+)?)\s*s?\s*", headers.get(name, "")):
            return float(number[1]) * unit
    if until := _moment(headers.get("Retry-After", "")):
        # By the server's own clock, where it gives that, since ours may differ.
        now = _moment(headers.get("Date", "")) or datetime.now(UTC)
        return max((until - now).total_seconds(), 0)
    return 0


def _moment(text: str) -> datetime | None:
    try:
        moment = email.utils.parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
