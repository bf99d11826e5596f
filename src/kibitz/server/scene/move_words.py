"""A move that has been made, in words: "discard 2 Estate" for `junk Estate Estate`.

It reads only the text that the observer was given, and the rules, so it can tell no secret.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from kibitz.language.model import Action
from kibitz.runtime.game import Game
from kibitz.server.scene import asking_steps, purposes
from kibitz.server.scene.choice_words import times
from kibitz.text.story.landmarks import Landmarks
from kibitz.text.story.sentences import lowered
from kibitz.wording.english import listed, spaced

_REPLIES = {"accept": "accept the offer", "decline": "decline the offer", "counter": "counter"}
_OF_A_TRADE = {"give": "give {}", "want": "ask for {}"}


@dataclass(frozen=True)
class _Vocabulary:
    choices: dict[str, str]  # by name, as a move spells it: words with a blank, or ""
    word: re.Pattern[str]  # a kind's name may have spaces
    has_trades: bool


_vocabularies: WeakKeyDictionary[Game, _Vocabulary] = WeakKeyDictionary()


def _vocabulary(game: Game) -> _Vocabulary:
    """Where choices of one name are for different things, that name has no words."""
    if game not in _vocabularies:
        rules, uses = game.rules, dict[str, set[str]]()
        for question in game.schema.questions:
            if (asking := asking_steps.of_question(rules, question)) and "id" in asking.step:
                name = spaced(asking.step["id"].name)
                words = purposes.purpose(rules, asking).replace(" your ", " their ")
                uses.setdefault(name, set()).add(words)
        has_trades = any(step.part == "trade" for step in rules.every_step())
        choices = {name: each.pop() if len(each) == 1 else "" for name, each in uses.items()}
        choices |= _OF_A_TRADE if has_trades else {}
        long = sorted((name for name in rules.catalog.by_name if " " in name), key=len)[::-1]
        word = re.compile("|".join([*(rf"{re.escape(name)}(?!\S)" for name in long), r"\S+"]))
        _vocabularies[game] = _Vocabulary(choices, word, has_trades)
    return _vocabularies[game]


def in_words(move: str, landmarks: Landmarks) -> str:
    """A move in an action's own `notation` stays as it is."""
    game, (first, *later) = landmarks.game, move.split(", ")
    name, _, chosen = first.partition(" ")
    action = game.rules.actions.get(name)
    if action and action.notation:
        return move
    opening = _opening(action, chosen, landmarks) if action else _clause(first, landmarks)
    clauses = [opening, *(_clause(each, landmarks) for each in later)]
    return ", ".join(filter(None, clauses)) or "choose nothing"


def _opening(action: Action, chosen: str, landmarks: Landmarks) -> str:
    """The action, with its first choice."""
    rules = landmarks.game.rules
    label, items = lowered(rules, action.name), _items(chosen, landmarks)
    if " " not in label or not chosen:
        return f"{label} {items}".strip()
    if chosen.partition(" ")[0] in rules.goods:
        asking = asking_steps.opening_choice(rules, action)
        is_trade = any(step.part == "trade" for step in action.steps)
        words = purposes.purpose(rules, asking) if asking else _OF_A_TRADE["give"] * is_trade
        items = (words or "{}").replace("{}", items)
    return f"{label}: {items}"


def _clause(text: str, landmarks: Landmarks) -> str:
    """A choice's name and what was chosen; "" if that was nothing."""
    known = _vocabulary(landmarks.game)
    if known.has_trades and text.startswith("reply ") and text[len("reply ") :] in _REPLIES:
        return _REPLIES[text[len("reply ") :]]
    name = max((each for each in known.choices if text.startswith(f"{each} ")), key=len, default="")
    chosen = text[len(name) + 1 :]
    if not name or chosen.lstrip("-").isdecimal():
        return text
    if chosen == "none":
        return ""
    return (known.choices[name] or f"{name} {{}}").replace("{}", _items(chosen, landmarks))


def _items(chosen: str, landmarks: Landmarks) -> str:
    rules = landmarks.game.rules
    words = _vocabulary(landmarks.game).word.findall(chosen)
    if words and all(word in rules.goods for word in words):
        counted = (f"{count} {word}" for word, count in Counter(words).items())
        return listed(counted) if words[1:] else chosen
    if words and all(word in rules.catalog.by_name for word in words):
        return listed(times(word, count) for word, count in Counter(words).items())
    return landmarks.of_word(chosen)
