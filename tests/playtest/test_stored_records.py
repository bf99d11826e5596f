"""The stored records are a promise to later releases. Never write them again to make
this pass: if one fails, either the change is wrong or it needs a migration."""

from pathlib import Path

import pytest

import kibitz
from kibitz.playtest.live_games import record_game
from kibitz.playtest.record import read_record
from kibitz.playtest.replay import Replayer
from support import plain_twin, shelf, written

TESTS = Path(__file__).parent.parent
# Those of the first release, and those of games that joined the shelf later.
RECORDS = {
    path.stem: path
    for folder in ("records", "games/records")
    for path in (TESTS / folder).iterdir()
}


@pytest.mark.parametrize("name", kibitz.games())
def test_a_stored_game_replays_with_fast_paths_on_and_off(name):
    record = read_record(RECORDS[name])
    assert record.end
    for game in (shelf(name), plain_twin(name)):
        verdict = Replayer(game).replay(record)
        assert (verdict.word, verdict.reasons) == ("OK", ())
        assert verdict.state.history == [line["move"] for line in record.moves]


def test_a_record_holds_none_of_kibitzs_own_notes(tmp_path):
    game = written("""
        components:
          card:
            abilities: ability
            active_in: mat
            kinds:
              Clerk: {ability: "after work first time each turn: total += 1"}
              Cooper: {ability: "after work once a turn: total += 1"}
        containers: {mat: {type: row, start: card}}
        variables: {total: {}}
        actions: {work: [total += 1]}
        flow: [turns: {actions: work, times: 2, limit: 2}]
    """)
    record_game(game, ["random"] * 2, 0, tmp_path / "game.jsonl")
    record = read_record(tmp_path / "game.jsonl")
    assert record.header["names"] == ["mat", "total", "eliminated players"]
    assert record.header["piece_states"] == []
    assert Replayer(game).replay(record).word == "OK"
