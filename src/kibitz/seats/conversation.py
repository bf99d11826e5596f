"""A prompt and the corrections that follow it, with a check that the model was shown them all.

Some servers, as Ollama does by default, drop part of a prompt that is too long and answer as if
nothing had happened. Only `usage.prompt_tokens` shows it. We do not have the model's tokeniser, so
a count that looks wrong is tested: the prompt is sent again with some words added, and if the count
stays the same, the server is not reading all of it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from kibitz.seats.chat import Chat, Message
from kibitz.seats.completion import ChatReply

_WORD = re.compile(r"[^\W\d_]+|\d+")  # a tokeniser makes at least one token of each
_SMALLEST_CONTEXT = 256  # a first count below this is a server's stand-in for a real one
_ROUND_NUMBERS, _NEAR = (1000, 1024), 8  # a context's length is a multiple; a few are set aside
_PADDING = "Ignore this line. " * 8 + "\n"


class Exchange(NamedTuple):
    reply: str
    correction: str


class Conversation:
    def __init__(self, chat: Chat, prompt: str, *, system: str = "") -> None:
        self._chat, self._prompt, self._system = chat, prompt, system
        self._opening_tokens = 0

    def reply(self, exchanges: Sequence[Exchange] = ()) -> ChatReply:
        """The model's reply to the prompt and these exchanges. A cut prompt is a `SeatError`."""
        reply = self._chat.reply(self._messages(self._prompt, exchanges))
        if not exchanges and reply.prompt_tokens >= _SMALLEST_CONTEXT:
            self._opening_tokens = reply.prompt_tokens
        if self._opening_tokens and reply.prompt_tokens:
            self._check(reply.prompt_tokens, exchanges)
        return reply

    def _messages(self, prompt: str, exchanges: Sequence[Exchange]) -> list[Message]:
        said = [("system", self._system)] * bool(self._system) + [("user", prompt)]
        for reply, correction in exchanges:
            said += [("assistant", reply or "(nothing)"), ("user", correction)]
        return [{"role": role, "content": content} for role, content in said]

    def _check(self, counted: int, exchanges: Sequence[Exchange]) -> None:
        later = [text for exchange in exchanges for text in exchange]
        least = _words(self._system, self._prompt, *later)
        is_round = any((counted + _NEAR) % size <= 2 * _NEAR for size in _ROUND_NUMBERS)
        if counted >= max(least, self._opening_tokens + _words(*later)) and not is_round:
            return
        # The padding goes in the prompt, because some servers drop the oldest messages whole.
        padded = self._chat.prompt_tokens(self._messages(_PADDING + self._prompt, exchanges))
        if padded == counted or (not padded and counted < least):
            # Our prompts come to about 1.7 tokens a word, and the reply needs room too.
            enough = 1 << (2 * max(least, counted) + 2048).bit_length()
            raise self._chat.error(
                f"cut the prompt, and showed the model only {counted:,} tokens of it. Give the "
                f"model a longer context; for Ollama, start it with OLLAMA_CONTEXT_LENGTH={enough}"
            )


def _words(*texts: str) -> int:
    return sum(len(_WORD.findall(text)) for text in texts)
