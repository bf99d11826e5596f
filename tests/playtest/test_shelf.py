"""The general tests, which every game on the shelf gets at every player count."""

import pytest

import kibitz
from kibitz.playtest.live_games import record_game
from kibitz.playtest.record import read_record
from kibitz.playtest.replay import Replayer
from kibitz.playtest.values import HashedValues
from kibitz.runtime.checks import checking
from kibitz.runtime.value_readers import reader_for
from kibitz.seats import text_table
from kibitz.seats.picker import Picker
from kibitz.text.blurbs import blurbs
from kibitz.text.rules_text import rules_text
from support import random_states, shelf

TABLES = [(blurb.name, players) for blurb in blurbs() for players in blurb.players]
BRIEFLY = checking.Effort(games=10, answers=400, positions=6)


@pytest.mark.parametrize(("name", "players"), TABLES)
def test_the_general_tests_pass(name, players):
    outcome = checking.play_randomly(shelf(name, players), 1, BRIEFLY)
    assert [str(problem) for failure in outcome.failures for problem in failure.problems] == []
    assert outcome.moves > 0
    assert outcome.positions >= BRIEFLY.positions


@pytest.mark.parametrize("name", kibitz.games())
def test_a_record_replays_by_its_answers_and_by_its_text_alone(name, tmp_path):
    game, path = shelf(name), tmp_path / "game.jsonl"
    end = record_game(game, ["random"] * game.players, 3, path)
    record = read_record(path)
    assert Replayer(game).replay(record).state == end
    for move in record.moves[:60]:
        del move["answers"]
    assert Replayer(game).replay(record).state == end


@pytest.mark.parametrize("name", kibitz.games())
def test_reading_only_what_changed_misses_nothing(name):
    game = shelf(name)
    follower, fresh = reader_for(game, game.piece_states), reader_for(game, game.piece_states)
    ledger = HashedValues(follower.names)
    for state in random_states(game, 2, limit=300):
        ledger.update(follower.read(state))
        fresh.restart()
        assert ledger.values == fresh.read(state)


@pytest.mark.parametrize("name", kibitz.games())
def test_a_person_can_see_the_table_and_pick_a_move(name):
    game = shelf(name)
    state = game.start(seed=4)
    for turn in range(12):
        if state.over:
            break
        view, decision = state.view(state.seat), None
        assert text_table.draw(view)
        picker = Picker(view)
        while decision is None:
            labels = [option.label for option in picker.options]
            assert all(labels) and len(set(labels)) == len(labels)
            decision = picker.pick(picker.options[turn * 5 % len(labels)])
        state = state.play(decision.move)
        assert state.last_move == decision.move


@pytest.mark.parametrize("name", kibitz.games())
def test_the_rules_text_covers_every_action_and_kind(name):
    game = shelf(name)
    text = " ".join(rules_text(game).split())
    assert all(f" {action}: " in text for action in game.rules.actions)
    kinds = [kind.name for kind in game.rules.catalog.kinds if kind.copies]
    assert all(kind in text or kind.replace("_", " ") in text for kind in kinds)
    assert "{" not in text
