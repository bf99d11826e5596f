"""Bots in a game with a billion moves."""

import pytest

import kibitz
from kibitz.arena.cost_model import CostModel
from kibitz.playtest import live_games
from kibitz.playtest.record import read_record
from kibitz.playtest.replay import Replayer
from kibitz.runtime.compiled import moves
from long_lists import discarding
from support import shelf


@pytest.mark.parametrize("spec", ["policy:first", "policy:shed", "mcts:8", "policy:{}:lowest"])
def test_a_bot_plays_and_its_record_replays(tmp_path, spec):
    (tmp_path / "own.py").write_text("def lowest(view): return view.answers()[0]")
    game, path = discarding(), tmp_path / "game.jsonl"
    live_games.record_game(game, [spec.format(tmp_path / "own.py"), "random"], 1, path)
    verdict = Replayer(game).replay(read_record(path))
    assert (verdict.word, verdict.number) == ("OK", 4)


def test_a_strategy_is_budgeted_by_the_moves_that_it_tries():
    few, many = (
        CostModel(discarding(size=n)).seconds("policy:shed", "policy:shed") for n in (3, 30)
    )
    assert many > 50 * few


def test_an_agent_gives_its_chances_where_it_cannot_list_its_policy(monkeypatch):
    view = shelf("connect_four").start(seed=1).view(0)
    seat = kibitz.seat("agent:shelf", view.game)
    chances = seat.evaluate(view).win_chances
    monkeypatch.setattr(moves, "MAX_MOVES", 3)
    monkeypatch.setattr(moves, "_LISTED_UNCOUNTED", 0)
    found = seat.evaluate(view)
    assert (found.win_chances, found.policy) == (chances, {})
