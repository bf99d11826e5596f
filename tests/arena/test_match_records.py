import pytest

from kibitz import KibitzError, arena
from kibitz.playtest.record import read_record
from kibitz.playtest.replay import Replayer
from support import shelf

SPECS = ["policy:first", "random"]


def test_each_game_is_kept_as_it_was_played(tmp_path):
    game, how = shelf("crazy_eights"), {"games": 6, "opening": 2, "seed": 3, "workers": 1}
    result = arena.match(game, SPECS, out=tmp_path, **how)
    assert result == arena.match(game, SPECS, **how)
    paths = sorted(tmp_path.iterdir())
    assert [path.stem for path in paths[1:3]] == ["deal-0001-game-2", "deal-0002-game-1"]
    records = list(map(read_record, paths))
    assert [Replayer(game).replay(record).word for record in records] == ["OK"] * 6
    assert [record.header["seats"] for record in records] == [SPECS, SPECS[::-1]] * 3
    assert all(list(record.notes) == [1, 2] for record in records)
    own = [record.end["returns"][record.header["seats"].index(SPECS[0])] for record in records]
    assert sum(own) / 6 == pytest.approx(result.returns[0])
    assert sum(len(record.moves) for record in records) / 6 == result.mean_moves


def test_deals_that_were_dropped_for_repeating_are_not_kept(tmp_path):
    specs = ["policy:first"] * 2
    result = arena.match(
        shelf("tic_tac_toe"), specs, games=16, opening=None, workers=1, out=tmp_path
    )
    assert result.opening
    assert [1 in read_record(path).notes for path in tmp_path.iterdir()] == [True] * 16


def test_an_interrupted_match_keeps_the_games_that_it_counts(tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        arena.match(shelf("tic_tac_toe"), SPECS, workers=1, out=tmp_path, progress=interrupt)
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("name", "message"),
    [(".", "already has records"), ("old.jsonl", "is a file"), ("new.jsonl", "name a folder")],
)
def test_nothing_is_overwritten(tmp_path, name, message):
    (tmp_path / "old.jsonl").write_text("kept")
    with pytest.raises(KibitzError, match=message):
        arena.match(shelf("tic_tac_toe"), SPECS, workers=1, out=tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]
