"""`llm:MODEL`: a language model, given the rules, its view and its moves."""

from __future__ import annotations

import os
import re

from kibitz.engine.game import Game
from kibitz.engine.rules_text import rules_text
from kibitz.engine.view import View
from kibitz.errors import IllegalMove, KibitzError, suggest_or_list
from kibitz.seats import table
from kibitz.seats.base import Decision, Seat
from kibitz.seats.chat import Chat, checked_url
from kibitz.seats.outside import OutsideSeat, SeatError, excerpt, read_move, seconds
from kibitz.seats.uniform import RandomSeat

MAX_LISTED = 200
RECENT_MOVES = 12

_DEFAULTS = {"tries": "3", "timeout": "120", "otherwise": "stop"}
_OPTIONS = ("url", *_DEFAULTS, "temperature", "max_tokens")
_HOW_TO_REPLY = "Think briefly, then end with one line in this form:\nMOVE: your move"
_MARKED = re.compile(r"\bmove\W{0,3}:[\s*]*(.+)", re.IGNORECASE)


class ModelSeat(OutsideSeat):
    def __init__(
        self, spec: str, game: Game, seed: int, chat: Chat, tries: int, *, guesses: bool
    ) -> None:
        super().__init__(spec, game, seed)
        self._chat, self._tries, self._guesses = chat, tries, guesses
        self._briefing = f"You are playing a tabletop game, to win.\n\n{rules_text(game)}"

    def choose(self, view: View) -> Decision:
        seed = self._begin(view)
        messages = [_message("system", self._briefing), _message("user", _prompt(view))]
        for _ in range(self._tries):
            reply = self._chat.reply(messages)
            if thoughts := "\n".join(filter(None, (reply.reasoning, reply.text))):
                self._note(thoughts)
            try:
                return self._with_notes(_move_in(reply.text, view))
            except IllegalMove as refusal:
                self.illegal_tries += 1
                why = str(refusal)
            messages.append(_message("assistant", reply.text or "(nothing)"))
            messages.append(_message("user", f"{why}\n{_HOW_TO_REPLY}"))
        failure = f"gave no legal move in {self._tries} {'try' if self._tries == 1 else 'tries'}"
        if not self._guesses:
            raise SeatError(f'"{self.spec}" {failure}. The last: {excerpt(why, 400)}')
        self._note(f"The model {failure}, so this move was made at random.")
        return self._with_notes(RandomSeat("random", self.game, seed).choose(view))


def _message(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}


def _prompt(view: View) -> str:
    legal, seen = view.moves(), view.to_json()
    listed, title = legal, "Your legal moves:"
    if len(legal) > MAX_LISTED:
        # Spread over the list, and with every opening word, so that no action goes unseen.
        openers = {move.split()[0]: move for move in reversed(legal)}
        spread = {legal[n * len(legal) // MAX_LISTED] for n in range(MAX_LISTED)}
        shown = spread.union(list(openers.values())[:MAX_LISTED])
        listed = [move for move in legal if move in shown]
        title = f"You have {len(legal):,} legal moves and may play any. Here are {len(listed)}:"
    lines = [
        f"You are {seen['observer']}.",
        *("", "The latest events:", *table.happenings(seen["events"][-RECENT_MOVES:])),
        *("", *table.draw(view)),
        *("", title, *listed, "", _HOW_TO_REPLY),
    ]
    return "\n".join(lines)


def _move_in(reply: str, view: View) -> Decision:
    answer = reply.rpartition("</think>")[2].strip()
    candidates = _MARKED.findall(answer) or answer.splitlines()
    if not candidates:
        raise IllegalMove("Your reply names no move.")
    written = candidates[-1].strip()
    try:
        return read_move(view, written)
    except IllegalMove:
        return read_move(view, written.strip("`*\"'.<>} "))


def _endpoint(given: str | None) -> tuple[str, str]:
    """OPENAI_API_KEY goes to OPENAI_BASE_URL, and to no other address."""
    url, key = given or os.environ.get("KIBITZ_LLM_URL"), os.environ.get("KIBITZ_LLM_KEY")
    if not url:
        url, key = os.environ.get("OPENAI_BASE_URL"), key or os.environ.get("OPENAI_API_KEY")
    if not url:
        raise KibitzError(
            "an llm: seat needs an endpoint, and there is no default: set KIBITZ_LLM_URL, "
            "or write llm:MODEL,url=http://localhost:8080/v1"
        )
    key = (key or "").strip()
    if not (key.isascii() and key.isprintable()):
        raise KibitzError("the key has a character that cannot be sent")
    return checked_url(url.strip()), key


def _count(text: str, name: str, most: int) -> int:
    if not re.fullmatch(r"[0-9]{1,7}", text) or not 1 <= int(text) <= most:
        raise KibitzError(f'{name} should be a whole number from 1 to {most:,}, not "{text}"')
    return int(text)


def make(argument: str, game: Game, seed: int) -> Seat:
    model, *written = (part.strip() for part in argument.split(","))
    if not model:
        raise KibitzError("an llm: seat starts with the model's name, as in llm:MODEL,tries=3")
    options = dict(_DEFAULTS)
    for name, _, value in (option.partition("=") for option in written):
        if name not in _OPTIONS:
            raise KibitzError(f'llm: has no option "{name}"{suggest_or_list(name, _OPTIONS)}')
        options[name] = value
    if options["otherwise"] not in ("stop", "random"):
        raise KibitzError(f'otherwise should be stop or random, not "{options["otherwise"]}"')
    settings: dict[str, object] = {"model": model}
    if "max_tokens" in options:
        settings["max_tokens"] = _count(options["max_tokens"], "max_tokens", 1_000_000)
    if "temperature" in options:
        if not re.fullmatch(r"[0-9](\.[0-9]+)?", options["temperature"]):
            raise KibitzError("temperature should be a number such as 0.7")
        settings["temperature"] = float(options["temperature"])
    url, key = _endpoint(options.get("url"))
    chat = Chat(url, seconds(options["timeout"], "timeout"), settings, key)
    tries, guesses = _count(options["tries"], "tries", 20), options["otherwise"] == "random"
    return ModelSeat(f"llm:{argument}", game, seed, chat, tries, guesses=guesses)
