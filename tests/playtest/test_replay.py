import hashlib
import json

import pytest

from kibitz.errors import KibitzError
from kibitz.playtest.live_games import record_game
from kibitz.playtest.record import read_record
from kibitz.playtest.replay import Replayer, ReplayerCache
from kibitz.playtest.values import patched
from support import plain_twin, shelf


def recorded(folder, name, seed=1):
    record_game(shelf(name), ["random", "random"], seed, folder / f"{name}{seed}.jsonl")
    return read_record(folder / f"{name}{seed}.jsonl")


@pytest.fixture
def quarry(tmp_path):
    """A game in which somebody tunnels and nobody sculpts."""
    records = (recorded(tmp_path, "quarry", seed) for seed in range(50))
    return next(r for r in records if first(r, "tunnel") and not first(r, "sculpt"))


def first(record, action):
    return next((move for move in record.moves if move["move"].startswith(action)), None)


def verdict(record, **numbers):
    return Replayer(shelf(record.header["game"], **numbers)).replay(record)


def rewritten(record, change):
    lines = [json.loads(line) for line in record.path.read_text().splitlines()]
    change(lines)
    record.path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return read_record(record.path)


def test_a_points_change_that_nobody_touched_is_ok(quarry):
    found = verdict(quarry, statue_points=9)
    assert (found.word, found.remarks) == ("OK", ("statue_points was 7 and is now 9",))


def test_a_yield_change_diverges_at_its_first_use(quarry):
    found, move = verdict(quarry, ore_yield=3), first(quarry, "tunnel")
    ore = move["changed"][f"ore[{move['seat']}]"]
    assert (found.word, found.number, found.seat) == ("DIVERGED", move["number"], move["seat"])
    assert found.reasons == (f"{move['seat']}'s ore: {ore} recorded, {ore + 1} now",)


def test_one_more_round_diverges_at_the_end(quarry):
    found = verdict(quarry, rounds=7)
    assert (found.word, found.number) == ("DIVERGED", len(quarry.moves))
    assert found.reasons[0] == "the game ended here, but now it is not over"


def test_one_round_fewer_is_illegal_where_that_round_began(quarry):
    found = verdict(quarry, rounds=5)
    assert (found.word, found.number) == ("ILLEGAL", len(quarry.moves) * 5 // 6 + 1)
    assert "over" in found.reasons[0]


def test_other_final_scores_diverge(quarry, edited):
    found = Replayer(edited("quarry", ("  score: ", "  score: 1 + "))).replay(quarry)
    score = quarry.end["scores"][0]
    assert (found.word, found.number) == ("DIVERGED", len(quarry.moves))
    assert found.reasons[0] == f"p1's final score: {score} recorded, {score + 1} now"


def test_another_turn_order_diverges(quarry, edited):
    found = Replayer(edited("quarry", ("first: leader", "first: leader.next"))).replay(quarry)
    assert str(found).endswith("the turn: p1's recorded, p2's now")
    assert (found.word, found.number) == ("DIVERGED", 1)


def test_new_moves_variables_and_piece_state_leave_a_game_ok(quarry, edited):
    game = edited(
        "quarry",
        ("variables:\n", "variables:\n  digs: {per: player}\n"),
        ("- send_to(pit)", "- send_to(pit); digs += 1"),
        ("actions:\n", "actions:\n  beg: [send_to(camp)]\n"),
        ("actions: [", "actions: [beg, "),
        ("copies: workers}", "copies: workers, state: {tired: {start: false}}}"),
    )
    found = Replayer(game).replay(quarry)
    assert (found.word, found.remarks) == ("OK", ("the rules have changed since this game",))


def test_an_edited_card_is_named(tmp_path):
    game = shelf("quarry", **{"building[Wall].points": 9})
    assert Replayer(game).replay(recorded(tmp_path, "quarry")).remarks == ("cards changed: Wall",)


def test_reordered_cards_leave_a_game_ok(tmp_path, edited):
    game = edited(
        "jaipur", ("      cloth: 8\n", ""), ("    kinds:\n", "    kinds:\n      cloth: 8\n")
    )
    assert game.answer_names != shelf("jaipur").answer_names
    assert Replayer(game).replay(recorded(tmp_path, "jaipur")).word == "OK"


def test_a_banned_move_is_illegal_with_its_reason(quarry, edited):
    ban = "- require: {that: round > 9, else: The shaft is flooded.}\n      - send_to(shaft)"
    found = Replayer(edited("quarry", ("- send_to(shaft)", ban))).replay(quarry)
    assert (found.word, found.number) == ("ILLEGAL", first(quarry, "tunnel")["number"])
    assert found.reasons == ('"tunnel" is not legal. The shaft is flooded.',)


def test_a_name_that_is_gone_matters_once_the_game_touches_it(quarry):
    def with_extra_name(lines):
        lines[0]["names"].append("gold")
        values = lines[1]["values"] = {**lines[1]["values"], "gold": 0}
        lines[4]["changed"]["gold"] = 1
        for line in lines[1:-1]:
            values = patched(values, line.get("changed", {}))
            line["hash"] = digest(values)

    found = verdict(rewritten(quarry, with_extra_name))
    assert (found.word, found.number) == ("DIVERGED", 3)
    assert found.reasons == ("gold: 1 recorded, but the rules no longer have it",)


def digest(values):
    text = json.dumps(values, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.mark.parametrize("name", ["jaipur", "tic_tac_toe"])
def test_each_hash_is_of_the_canonical_json_of_the_values(name, tmp_path):
    record = recorded(tmp_path, name)
    values = record.start["values"]
    for move in record.moves:
        values = patched(values, move["changed"])
        assert move["hash"] == digest(values)


def test_a_record_replays_without_the_fast_paths(quarry):
    assert Replayer(plain_twin("quarry")).replay(quarry).word == "OK"


def test_the_text_of_a_move_outranks_its_answers(tmp_path):
    record = recorded(tmp_path, "tic_tac_toe")
    played, other = record.moves[0]["move"], record.moves[1]["move"]
    found = verdict(rewritten(record, lambda lines: lines[2].update(move=other)))
    assert (found.word, found.number) == ("DIVERGED", 1)
    assert f"board {played}: mark (p1) recorded, empty now" in found.reasons


def test_a_changed_hash_is_noticed(quarry):
    found = verdict(rewritten(quarry, lambda lines: lines[3].update(hash="0" * 64)))
    assert (found.number, found.reasons) == (2, ("the record does not match its own hash",))


def test_a_record_cut_at_any_byte_replays_what_is_whole(tmp_path):
    record, replayer = recorded(tmp_path, "tic_tac_toe"), Replayer(shelf("tic_tac_toe"))
    data = record.path.read_bytes()
    for length in range(data.index(b"\n"), len(data), 7):
        record.path.write_bytes(data[:length])
        found = replayer.replay(read_record(record.path))
        whole = data[: length + 1].count(b"\n")
        assert (found.word, found.number) == ("OK", min(max(whole - 2, 0), len(record.moves)))
        torn = b"\n" not in data[length - 1 : length + 1]
        assert any("truncated" in remark for remark in found.remarks) == torn


def test_a_record_saved_again_on_windows_is_the_same(quarry):
    quarry.path.write_text(quarry.path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert read_record(quarry.path).moves == quarry.moves


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines[0].update(version=3), "version 3 .* may need a newer one"),
        (lambda lines: lines.pop(0), "is not a Kibitz record"),
        (lambda lines: lines.clear(), "is not a Kibitz record"),
        (lambda lines: lines[0].update(seed="one"), 'line 1: .*"seed"'),
        (lambda lines: lines[0].update(players=3), "a seat for each player"),
        (lambda lines: lines.pop(3), "line 4: .*move 3, where move 2 should be"),
        (lambda lines: lines.insert(3, [1]), "line 4: .*not a line of a record"),
        (lambda lines: lines[3].pop("changed"), 'line 4: .*"changed"'),
        (lambda lines: lines.append(lines[2]), "does not belong here"),
    ],
)
def test_what_is_not_a_sound_record_is_refused(tmp_path, change, message):
    with pytest.raises(KibitzError, match=message):
        rewritten(recorded(tmp_path, "tic_tac_toe"), change)


def test_a_record_of_another_game_is_refused(quarry):
    with pytest.raises(KibitzError, match="a record of Quarry, not Tic-tac-toe"):
        ReplayerCache("tic_tac_toe").replayer(quarry)


def test_a_record_never_names_code_to_run(quarry, tmp_path):
    (tmp_path / "game.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    record = rewritten(quarry, lambda lines: lines[0].update(file=str(tmp_path / "game.py")))
    with pytest.raises(KibitzError, match="give its rules by --game"):
        ReplayerCache().replayer(record)
    assert not (tmp_path / "ran").exists()


def test_a_designers_file_is_found_from_the_records_folder(tmp_path, edited, monkeypatch):
    game = edited("tic_tac_toe", ("value: 3", "value: 2"))
    monkeypatch.chdir(game.source.path.parent)
    path = game.source.path.parent / "records" / "first.jsonl"
    record_game(game, ["random", "random"], 1, path)
    monkeypatch.chdir(tmp_path)
    record = read_record(path)
    assert record.header["file"] == "tic_tac_toe.grim"
    assert ReplayerCache().replayer(record).game.fingerprint == game.fingerprint
