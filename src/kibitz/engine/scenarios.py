"""Running a rules file's scenarios."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from kibitz.engine import loading
from kibitz.engine.game import Game
from kibitz.engine.history import Origin
from kibitz.engine.staging import Stage
from kibitz.engine.state import State
from kibitz.errors import IllegalMove, KibitzError, Problem, RulesError, suggest
from kibitz.language import forms
from kibitz.language.model import Scenario
from kibitz.language.nodes import Fields, Text

_OUTCOME = re.compile(r"(\w+) (wins|loses|is asked)|a draw|the game (is over|goes on)")


def failed_scenarios(game: Game) -> Iterator[Problem]:
    """Each is played under the file's own numbers, but for those that it sets."""
    games = {(game.players, repr(dict(game._source.overrides))): game}
    for scenario in game._rules.scenarios:
        players = scenario.players or game.player_counts[0]
        key = players, repr(dict(scenario.numbers))
        try:
            if key not in games:
                source = replace(game._source, players=players, overrides=scenario.numbers)
                games[key] = loading.build(source)
            _run(games[key], scenario)
        except KibitzError as error:
            first, *rest = getattr(error, "problems", [Problem(str(error))])
            yield Problem(
                f'in "{scenario.name.value}": {first.message}', first.span or scenario.name.span
            )
            yield from rest


def _run(game: Game, scenario: Scenario) -> None:
    position = scenario.position.value if scenario.position else None
    block = bytearray(game._set_up(scenario.seed, position))
    fixed = game._native.read(block, game._cx.chance.fixed)
    fixed[: len(scenario.rolls) + 1] = bytes([len(scenario.rolls), *reversed(scenario.rolls)])
    state = State._begin(game, bytes(block), Origin(scenario.seed, position))
    me = state.seat or 0
    texts = [node for line, node in scenario.script if line == "expect" and isinstance(node, Text)]
    conditions = {
        text: forms.as_expression(text, '"expect"')
        for text in texts
        if not _OUTCOME.fullmatch(text.value)
    }
    evaluator = game._native.program.evaluator(list(conditions.values())) if conditions else 0
    for line, node in scenario.script:
        if isinstance(node, Fields):
            stage = Stage(game, state._block)
            stage.give(node, me)
            state = State(game, bytes(stage.block), state._history, state._origin)
        elif isinstance(node, Text) and line == "expect":
            if node in conditions:
                holds = bool(
                    game._native.evaluate(state._block, list(conditions).index(node), me, evaluator)
                )
            else:
                holds = _came_out(state, node, me)
            if not holds:
                raise RulesError(f'"{node.value}" does not hold', node.span)
        elif isinstance(node, Text):
            state = _attempt(state, line, node)


def _attempt(state: State, line: str, move: Text) -> State:
    try:
        after = state.play(move.value)
    except IllegalMove as refusal:
        if line == "refused":
            _check_spelling(state.game, move)
            return state
        raise RulesError(str(refusal), move.span) from None
    if line == "refused":
        raise RulesError(f'"{move.value}" should be refused, but it is legal', move.span)
    return after if line == "play" else state


def _check_spelling(game: Game, move: Text) -> None:
    """A misspelt move is refused too, which would prove nothing."""
    cx = game._cx
    texts = [
        *game.answer_names,
        *cx.words.texts,
        *(m.name for m in cx.mentions.all),
        *cx.rules.containers,
    ]
    texts += [
        str(part)
        for action in cx.rules.actions.values()
        for part in action.notation or ()
        if isinstance(part, str)
    ]
    known = {"none", *re.findall(r"[^\W_]+", " ".join(texts).lower())}
    for word in re.findall(r"[^\W_]+", move.value.lower()):
        if word.isalpha() and len(word) > 2 and word not in known:
            raise RulesError(f'nothing in the game is "{word}"{suggest(word, known)}', move.span)


def _came_out(state: State, text: Text, me: int) -> bool:
    found = _OUTCOME.fullmatch(text.value)
    assert found is not None
    if found[1] is None:
        drawn = state.over and not state.cut_off and not any(state.returns)
        return {"is over": state.over, "goes on": not state.over}.get(found[3], drawn)
    seat = Stage(state.game, state._block).relative_seat(replace(text, value=found[1]), me)
    result = state.returns[seat]
    return {"wins": result > 0, "loses": result < 0}.get(found[2], state.seat == seat)
