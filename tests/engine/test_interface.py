"""The one interface that the upper packages use, on both kinds of game."""

import ast
import itertools
from collections import Counter
from pathlib import Path
from random import Random

import pytest

import kibitz
from kibitz.runtime import events, what_if
from kibitz.runtime.series import Series
from support import random_states, shelf, written

SOURCE = Path(kibitz.__file__).parent
QUARRY = Path(__file__).parents[2] / "examples" / "quarry.py"
DICE = """
variables:
  total: {per: player}
actions:
  throw: ["total += roll(6)"]
flow: [turns: {actions: [throw], limit: 4}]
scoring: {score: total}
"""


@pytest.fixture(params=["jaipur", "tic_tac_toe", QUARRY], ids=lambda name: Path(name).name)
def game(request):
    return kibitz.load(QUARRY) if request.param == QUARRY else shelf(request.param)


def test_every_game_is_one_of_the_public_classes(game):
    state = game.start(1)
    assert isinstance(game, kibitz.Game) and isinstance(state, kibitz.State)
    assert isinstance(state.view(0), kibitz.View) and not isinstance(state.view(0), kibitz.State)


def test_a_move_that_is_tried_on_a_view_is_the_one_that_is_played(game):
    rng, state = Random(1), game.start(1)
    while not state.over and state.move_count < 12:
        view = state.view(state.seat)
        move = view.begin_move()
        while not move.finished:
            assert move.legal() == state.answers()
            assert move.question.name == state.view(state.seat).question["name"]
            answer = rng.choice(move.legal())
            move, state = move.after(answer), state.answer(answer)
        assert (move.text, move.failure, state.mid_move) == (state.last_move, None, False)
        assert view.read_move(move.text) == (move.text, move.answers)
        assert view.count_moves(10**6) == len(list(view.each_move())) == len(view.moves())


@pytest.mark.parametrize("name", ["jaipur", "tic_tac_toe", "cheat"])
def test_the_events_account_for_every_piece_that_moves(name):
    game = shelf(name)
    pieces = range(game.rules.catalog.size)
    states = (state for state in random_states(game, 2, 150) if not state.mid_move)
    for before, after in itertools.pairwise(states):
        if any(isinstance(each, events.Reset) for each in after.last_events):
            continue
        where = list(map(game.contents(before.block).location, pieces))
        for event in after.last_events:
            if isinstance(event, events.Moved):
                assert where[event.piece] is event.source
                where[event.piece] = event.destination
        assert where == list(map(game.contents(after.block).location, pieces))


def test_an_event_says_who_may_know_of_it():
    dealt = [e for e in shelf("kuhn_poker").start(1).last_events if isinstance(e, events.Moved)]
    known = {e.destination.label: [e.is_known_to(observer) for observer in range(3)] for e in dealt}
    assert known["hand[p1]"] == [True, False, False] and known["hand[p2]"] == [False, True, False]


def test_dice_can_be_loaded_without_changing_the_game():
    game = written(DICE)
    loadable = what_if.with_loadable_dice(game)
    assert (loadable.fingerprint, loadable.digest) == (game.fingerprint, game.digest)
    start = loadable.start(1).begin_move()
    for face in range(1, 7):
        move = what_if.rolling(start, start.legal()[0], [face])
        (roll,) = (each for each in move.events if isinstance(each, events.Rolled))
        assert (roll.sides, roll.face, roll.seat) == (6, face, 0)
        assert loadable.contents(move.block).variables()["total[p1]"] == face
        assert what_if.chance_used(start, move) == ["d6"]


def test_a_series_says_what_the_states_do():
    game = shelf("jaipur")
    series, states = Series(game, 1), list(random_states(game, 1, 40))
    for state in states:
        series.add(state.block)
    for row, state in zip(series.spots()[1:], states, strict=True):
        counts = Counter(game.schema.spots[spot].label for spot in row)
        assert all(counts[n] == each["count"] for n, each in state.to_json()["containers"].items())


def test_what_a_python_game_lacks_is_refused_in_words():
    game = kibitz.load(QUARRY)
    assert not game.has_rules and game.start(1).last_events == ()
    for ask in (lambda: game.schema, lambda: game.contents(game.start(1).block)):
        with pytest.raises(kibitz.KibitzError, match=r"needs a rules file \(\.grim\)"):
            ask()


def test_nothing_above_the_runtime_reaches_through_a_game_to_its_bytes():
    """Import-linter cannot see what is reached without an import."""
    below = {"ir", "language", "schema", "semantics", "lowering", "parts", "compiler", "runtime"}
    found = [
        f"{path.relative_to(SOURCE)}:{node.lineno}"
        for path in SOURCE.rglob("*.py")
        if path.relative_to(SOURCE).parts[0] not in below
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Attribute) and node.attr in ("cx", "storage", "derived")
    ]
    assert found == []
