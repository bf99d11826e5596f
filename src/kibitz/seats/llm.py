"""`llm:MODEL`: a language model, given the rules, its view and its moves."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from random import Random

from kibitz.errors import IllegalMove, KibitzError, Span
from kibitz.language import decoding
from kibitz.runtime.game import Game
from kibitz.runtime.positions import MAX_MOVES, TooManyMoves, View
from kibitz.seats import text_table
from kibitz.seats.answer_line import move_in
from kibitz.seats.base import Decision, Seat
from kibitz.seats.chat import Chat, connect, count
from kibitz.seats.conversation import Conversation, Exchange
from kibitz.seats.outside import OutsideSeat, SeatError, excerpt
from kibitz.seats.uniform import RandomSeat
from kibitz.text.rules_text import rules_text

MAX_LISTED = 200
RECENT_MOVES = 12
BY_THE_BOOK = "rulebook"  # the option that gives a model only what a player would read
OPTIONS = "tries", "otherwise", BY_THE_BOOK  # besides those of any chat
GUESSED = "so this move was made at random."

_DEFAULTS = {"tries": "3", "otherwise": "stop"}
_LONGEST_BOOK, _GAMES_FOR_EXAMPLES = decoding.MEGABYTE, 3
_LEGAL_MOVES = re.compile(r"\s*The (?:nearest )?legal moves are .*", re.DOTALL)
_HOW_TO_REPLY = "Think briefly, then end with one line in this form:\nMOVE: your move"


class ModelSeat(OutsideSeat):
    def __init__(
        self, spec: str, game: Game, seed: int, chat: Chat, options: Mapping[str, str]
    ) -> None:
        super().__init__(spec, game, seed)
        if options["otherwise"] not in ("stop", "random"):
            raise KibitzError(f'otherwise should be stop or random, not "{options["otherwise"]}"')
        self._chat, self._tries = chat, count(options["tries"], "tries", 20)
        self._guesses, self._lists = options["otherwise"] == "random", BY_THE_BOOK not in options
        rules = rules_text(game) if self._lists else _by_the_book(game, options[BY_THE_BOOK])
        self._system_prompt = f"You are playing a tabletop game, to win.\n\n{rules}"

    def choose(self, view: View) -> Decision:
        seed, prompt = self.begin(view), _prompt(view, lists_moves=self._lists)
        conversation = Conversation(self._chat, prompt, system=self._system_prompt)
        corrections: list[Exchange] = []
        for _ in range(self._tries):
            reply = conversation.reply(corrections)
            if reply.whole:
                self._note(reply.whole)
            if reply.unfinished:
                why, told = f"The reply {reply.explained}.", f"Your reply {reply.unfinished}."
                self._note(why)
            else:
                try:
                    return self._with_notes(move_in(reply.text, view))
                except IllegalMove as refusal:
                    self.illegal_tries += 1
                    why = told = str(refusal) if self._lists else _LEGAL_MOVES.sub("", str(refusal))
            corrections.append(Exchange(reply.text, f"{told}\n{_HOW_TO_REPLY}"))
        failure = f"gave no legal move in {self._tries} {'try' if self._tries == 1 else 'tries'}"
        if not self._guesses:
            raise SeatError(f'"{self.spec}" {failure}. The last: {excerpt(why, 400)}')
        self._note(f"The model {failure}, {GUESSED}")
        return self._with_notes(RandomSeat("random", self.game, seed).choose(view))


def _by_the_book(game: Game, file: str) -> str:
    """A rulebook's text, and an example of each sort of move, to show how moves are typed."""
    data = decoding.read_bytes(
        Path(file), limit=_LONGEST_BOOK, label=file, span=Span(file, 1, 1, "")
    )
    examples: dict[str, str] = {}
    for seed in range(_GAMES_FOR_EXAMPLES):
        state, chooser = game.start(seed), Random(seed)
        while not state.over:
            state = state.answer(chooser.choice(state.answers()))
            if state.last_move and not state.mid_move:
                opening = state.last_move.split()[0]
                sort = opening if opening.replace("_", "").isalpha() else f"{len(opening)}"
                examples.setdefault(sort, state.last_move)
    shown = "\n".join(list(examples.values())[:MAX_LISTED])
    return f"{decoding.decode(data)}\n\nMoves are typed like these, from other deals:\n{shown}"


def _prompt(view: View, *, lists_moves: bool) -> str:
    seen = view.to_json()
    lines = [
        f"You are {seen['observer']}.",
        *("", "The latest events:", *text_table.happenings(seen["events"][-RECENT_MOVES:])),
        *("", *text_table.draw(view), ""),
    ]
    question = (view.question or {}).get("prompt") or "It is your move."
    return "\n".join([*lines, *(_listing(view) if lists_moves else [question]), "", _HOW_TO_REPLY])


def _listing(view: View) -> list[str]:
    try:
        legal = view.moves()
    except TooManyMoves:
        title = f"You have more than {MAX_MOVES:,} legal moves and may play any. Here are some:"
        return [title, *view.example_moves(MAX_LISTED)]
    listed, title = legal, "Your legal moves:"
    if len(legal) > MAX_LISTED:
        # Spread over the list, and with every opening word, so that no action goes unseen.
        openers = {move.split()[0]: move for move in reversed(legal)}
        spread = {legal[n * len(legal) // MAX_LISTED] for n in range(MAX_LISTED)}
        shown = spread.union(list(openers.values())[:MAX_LISTED])
        listed = [move for move in legal if move in shown]
        title = f"You have {len(legal):,} legal moves and may play any. Here are {len(listed)}:"
    return [title, *listed]


def make(argument: str, game: Game, seed: int) -> Seat:
    chat, options = connect(argument, OPTIONS, timeout=120)
    return ModelSeat(f"llm:{argument}", game, seed, chat, {**_DEFAULTS, **options})
