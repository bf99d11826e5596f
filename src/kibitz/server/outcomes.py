"""Telling apart, in words, the positions that a roll can lead to."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from kibitz.language.model import Variable
from kibitz.runtime.game import Game
from kibitz.server.dice import chance
from kibitz.server.refusals import Json
from kibitz.text.looks import naming
from kibitz.text.looks.values import DICE, shown_variables
from kibitz.wording.english import listed as in_words
from kibitz.wording.english import spaced

MOST_OUTCOMES = 12
_MOST_COMPARED = 256  # positions; past this, only what becomes of the turn is told
_NOTHING, _TURN_ENDS = "nothing changes", "your turn ends"

# By name: a count or else a value in words, and the words that go before it.
_Facts = dict[str, tuple[object, str]]


class Reached(NamedTuple):
    block: bytes
    ends_turn: bool


def position_key(game: Game, block: bytes) -> object:
    """What tells outcomes apart: pieces, variables, who is asked and any result, but not dice."""
    points = game.entry_points
    return game.contents(block).key, points.seat(block), tuple(points.returns(block))


def listed(
    game: Game, seat: int, before: bytes, chances: Mapping[Reached, Fraction]
) -> list[Json] | None:
    """Each outcome's chance, and words for what it changes.

    With too many to read, they are told apart only by whether the turn or the game ends. None
    if that says nothing either.
    """
    results = {each: _result(game, seat, each) for each in chances}
    is_risky = len(set(results.values())) > 1
    is_few = len(chances) <= _MOST_COMPARED
    changes = _changes(game, seat, before, list(chances)) if is_few else {}
    texts = {
        each: "; ".join(filter(None, [*said, results[each] * is_risky])) or _NOTHING
        for each, said in changes.items()
    }
    if not 0 < len(set(texts.values())) <= MOST_OUTCOMES:
        if not is_risky and (is_few or any(results.values())):
            return None
        bust = _TURN_ENDS + _lost_with_the_turn(game, seat, before)
        words = {"": "you go on", _TURN_ENDS: bust}
        texts = {each: words.get(result, result) for each, result in results.items()}
    merged: defaultdict[str, Fraction] = defaultdict(Fraction)
    for each, text in texts.items():
        merged[text] += chances[each]
    return [{"text": text, **chance(value)} for text, value in merged.items()]


def _changes(game: Game, seat: int, before: bytes, ends: list[Reached]) -> dict[Reached, list[str]]:
    """What each position has that the one before had not, but for what all of them have."""
    labels = _labels(game, seat, before)
    then = _facts(game, seat, before, labels)
    told = {each: _facts(game, seat, each.block, labels) for each in ends}
    names = dict.fromkeys(name for facts in told.values() for name in facts)
    varying = [name for name in names if len({facts.get(name) for facts in told.values()}) > 1]
    found: dict[Reached, list[str]] = {}
    for each, facts in told.items():
        found[each] = []
        for name in (name for name in varying if name in facts and facts[name] != then.get(name)):
            value, words = facts[name]
            where = name.partition(":")[0]
            # The state of a piece that has gone goes without saying.
            if where != name and facts.get(where) != then.get(where):
                continue
            old = then.get(name, (0, ""))[0]
            if isinstance(value, int) and isinstance(old, int):
                found[each] += [f"{words} {value - old:+}"] * (value != old)
            else:
                found[each].append(f"{words} {_plain(value)}")
    return found


def _lost_with_the_turn(game: Game, seat: int, block: bytes) -> str:
    """Words for the numbers that have been built up in this turn, and go when it does."""
    rules, seen = game.rules, game.contents(block, seat).variables()
    names = [
        f"\u201c{naming.label(rules, each.name)}\u201d"
        for each in _variables(game, seen)
        if "turn" in each.resets and each.type == "number" and each.start is None
        if any(seen[each.label(n)] for n in range(each.instances))
    ]
    return f", and {in_words(names)} {'are' if names[1:] else 'is'} lost" if names else ""


def _variables(game: Game, seen: Mapping[str, Any]) -> list[Variable]:
    """Those that are on the table, but for the dice themselves."""
    shown = (each for each in shown_variables(game.rules, seen) if each.name not in DICE)
    return [each for each in shown if not game.rules.display.styling(each.name).show]


def _places(game: Game, seat: int, block: bytes) -> dict[int, str]:
    """Where each piece is that the seat can point to."""
    contents = game.contents(block, seat)
    pieces = (piece for spot in game.schema.spots for piece in contents.pieces_in(spot))
    known = ((piece, contents.location(piece)) for piece in pieces if contents.known >> piece & 1)
    return {piece: spaced(at.label) if at.cell is None else at.label for piece, at in known}


def _name(game: Game, piece: int) -> str:
    return spaced(game.rules.catalog.group(piece).kind.name)


def _labels(game: Game, seat: int, block: bytes) -> dict[int, str]:
    at = game.contents(block, seat).location
    return {
        piece: f"{_name(game, piece)} {'in' if at(piece).cell is None else 'on'} {place}"
        for piece, place in _places(game, seat, block).items()
    }


def _facts(game: Game, seat: int, block: bytes, labels: Mapping[int, str]) -> _Facts:
    contents, facts = game.contents(block, seat), _Facts()
    hands = {holding.hand for holding in game.rules.holdings}
    for piece, place in _places(game, seat, block).items():
        if contents.location(piece).spot.container.name in hands:
            continue  # hidden goods are counted, below
        label, where = labels.get(piece) or _name(game, piece), f"piece {piece}"
        facts[where] = place, f"{label} goes to"
        for name, value in contents.piece(piece).get("state", {}).items():
            facts[f"{where}:{name}"] = _hashable(value), f"{label}: {spaced(name)}"
    for spot in game.schema.hidden_spots:
        facts[spot.label] = len(contents.pieces_in(spot)), spot.label
    seen = contents.variables()
    for variable in _variables(game, seen):
        for n in range(variable.instances):
            owner, index = variable.owner(n), naming.indexes(variable, n)
            whose = "" if owner in (None, seat) else f"{naming.seat_id(owner or 0)}'s "
            words = f"{whose}{naming.label(game.rules, variable.name).lower()} {index}".strip()
            facts[f"variable {variable.label(n)}"] = _hashable(seen[variable.label(n)]), words
    return facts


def _hashable(value: object) -> object:
    return value if type(value) is int else _plain(value)


def _result(game: Game, seat: int, reached: Reached) -> str:
    asked = game.entry_points.seat(reached.block)
    if asked is not None:
        if reached.ends_turn:
            return _TURN_ENDS
        return "" if asked == seat else f"p{asked + 1} has to choose"
    returns = game.entry_points.returns(reached.block)
    winners = [f"p{n + 1}" for n, result in enumerate(returns) if result > 0]
    return f"{in_words(winners)} win{'s' * (len(winners) == 1)}" if winners else "the game ends"


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
