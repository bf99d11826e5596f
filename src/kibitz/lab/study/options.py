"""What an answer is about: its action, and the card that it names."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from kibitz.lab import actions
from kibitz.runtime import plain_data
from kibitz.runtime.game import Game

_NOT_A_CARD = re.compile(r"[-+]?[0-9.]+|([a-zA-Z][0-9]{1,2}){1,2}|\W*")  # a number, cell or seat


class Topic(NamedTuple):
    sort: str  # "action", "card" or "option"
    name: str


class ParsedAnswer(NamedTuple):
    name: str
    action: str  # or the name of the question, after a move's first
    card: str | None

    def is_about(self, topic: Topic) -> bool:
        names = {"action": self.action, "card": self.card, "option": self.name}
        return names[topic.sort] == topic.name


@functools.lru_cache(maxsize=4)
def of_rules(game: Game) -> list[ParsedAnswer]:
    """The action and card of each answer in a rules file."""
    found = []
    for answer in game.schema.answers:
        action = answer.subject.removeprefix("more ")  # the rest of a set is the same choice
        name = f"{action} {answer.kind or answer.option}".strip()
        found.append(ParsedAnswer(name, action, answer.kind or None))
    return found


@functools.lru_cache(maxsize=1 << 14)
def of_text(move: str) -> ParsedAnswer:
    """Parse a Python game's move. Whatever it names after its action counts as a card."""
    action = actions.verb(move)
    words = _words(plain_data.parsed(move) if move.startswith(("{", "[")) else move)
    named = dict.fromkeys(
        w for w in words if w not in action.split() and not _NOT_A_CARD.fullmatch(w)
    )
    return ParsedAnswer(
        move, "move" if _NOT_A_CARD.fullmatch(action) else action, " ".join(named) or None
    )


def _words(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from re.split(r"[\s:(),]+", value)
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _words(each)


def declared_actions(game: Game) -> list[str]:
    if not game.has_rules:
        return list(dict.fromkeys(of_text(move).action for move in game.answer_names))
    return actions.Actions(game).declared
