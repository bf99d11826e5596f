"""Running a rules file's scenarios."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from kibitz.errors import IllegalMove, KibitzError, Problem, RulesError, suggest
from kibitz.language import forms
from kibitz.language.model import Scenario
from kibitz.language.nodes import Fields, Text
from kibitz.runtime import loading
from kibitz.runtime.compiled.game import CompiledGame, as_compiled
from kibitz.runtime.compiled.history import Origin
from kibitz.runtime.compiled.state import CompiledState
from kibitz.runtime.compiled.stated_positions import PositionEditor
from kibitz.runtime.entry_points import callable_at
from kibitz.runtime.game import Game

_OUTCOME = re.compile(r"(\w+) (wins|loses|is asked)|a draw|the game (is over|goes on)")


def failed_scenarios(game: Game, *at_other_counts: Game) -> Iterator[Problem]:
    """Play each scenario, under the file's numbers and its own, and yield what goes wrong."""
    games = {(g.players, repr(dict(g.source.overrides))): g for g in (game, *at_other_counts)}
    for scenario in game.rules.scenarios:
        players = scenario.players or game.player_counts[0]
        key = players, repr(dict(scenario.numbers))
        try:
            if key not in games:
                source = replace(game.source, players=players, overrides=scenario.numbers)
                games[key] = loading.build(source)
            _run(as_compiled(games[key]), scenario)
        except KibitzError as error:
            first, *rest = getattr(error, "problems", [Problem(str(error))])
            yield Problem(
                f'in "{scenario.name.value}": {first.message}', first.span or scenario.name.span
            )
            yield from rest


def _run(game: CompiledGame, scenario: Scenario) -> None:
    position = scenario.position.value if scenario.position else None
    block = game.with_rolls(game.set_up(scenario.seed, position), scenario.rolls)
    state = CompiledState.opening(game, block, Origin(scenario.seed, position))
    me = state.seat or 0
    texts = [node for line, node in scenario.script if line == "expect" and isinstance(node, Text)]
    conditions = {
        text: forms.as_expression(text, '"expect"')
        for text in texts
        if not _OUTCOME.fullmatch(text.value)
    }
    address = game.program.evaluator(list(conditions.values())) if conditions else 0
    evaluator = callable_at(address, like="evaluate")
    for line, node in scenario.script:
        if isinstance(node, Fields):
            editor = PositionEditor(game, state.block)
            editor.give(node, me)
            state = state.altered(editor.block)
        elif isinstance(node, Text) and line == "expect":
            if node in conditions:
                which = list(conditions).index(node)
                holds = bool(game.entry_points.evaluate(state.block, which, me, evaluator))
            else:
                holds = _came_out(state, node, me)
            if not holds:
                raise RulesError(f'"{node.value}" does not hold', node.span)
        elif isinstance(node, Text):
            state = _attempt(state, line, node)


def _attempt(state: CompiledState, line: str, move: Text) -> CompiledState:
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
    """Refuse a misspelt move: play refuses it too, which would prove nothing."""
    schema = game.schema
    parts = (part for action in game.rules.actions.values() for part in action.notation or ())
    texts = [*game.answer_names, *schema.words, *game.rules.containers]
    texts += [*(m.name for m in schema.mentions), *(p for p in parts if isinstance(p, str))]
    known = {"none", *re.findall(r"[^\W_]+", " ".join(texts).lower())}
    for word in re.findall(r"[^\W_]+", move.value.lower()):
        if word.isalpha() and len(word) > 2 and word not in known:
            raise RulesError(f'nothing in the game is "{word}"{suggest(word, known)}', move.span)


def _came_out(state: CompiledState, text: Text, me: int) -> bool:
    found = _OUTCOME.fullmatch(text.value)
    assert found is not None
    if found[1] is None:
        drawn = state.over and not state.cut_off and not any(state.returns)
        return {"is over": state.over, "goes on": not state.over}.get(found[3], drawn)
    seat = PositionEditor(state.game, state.block).relative_seat(replace(text, value=found[1]), me)
    result = state.returns[seat]
    return {"wins": result > 0, "loses": result < 0}.get(found[2], state.seat == seat)
