"""Every frame that a seat or a spectator is sent, byte for byte."""

import json
import random

import pytest

from kibitz import IllegalMove
from kibitz.server import replica, story
from kibitz.server.history import MoveHistory
from server.conftest import moved
from support import shelf

SEED = 8_642_097_531_864_209
SECRETIVE = ["cheat", "crazy_eights", "for_sale", "jaipur", "kuhn_poker", "leduc_poker"]
SECRETIVE += ["quarry", "star_realms"]


def keys_in(value):
    if isinstance(value, dict):
        yield from value
    for inner in value.values() if isinstance(value, dict) else value:
        if isinstance(inner, dict | list):
            yield from keys_in(inner)


@pytest.mark.parametrize(("game", "bots"), [("leduc_poker", 1), ("for_sale", 2), ("skirmish", 1)])
def test_a_whole_game_s_frames_hold_views_and_no_seed_link_or_panel(host, game, bots):
    table = host.table(game, None, *["rookie"] * bots, seed=SEED)
    observer, spectator = host.join(table["observer"]), host.join(table["spectator"], "scene=1")
    player = host.join(table["seats"][0]["link"], "scene=1")
    observer.ask("note", text="p2 is bluffing")
    end = player.play_on()
    spectator.at(end["move_count"])
    assert observer.panels_at(end["move_count"])["search"]

    states = [shelf(game).start(SEED)]
    for line in map(json.loads, host.http.get(end["record"]).text.splitlines()):
        states += [states[-1].play(line["move"])] if line["type"] == "move" else []
    for seat, client in ((0, player), (None, spectator)):
        sent, frames = "".join(client.frames), [json.loads(text) for text in client.frames]
        links = [table["observer"], table["seats"][0]["link"]]
        assert not any(
            secret in sent for secret in (str(SEED), host.token, *(t[3:] for t in links))
        )
        assert {frame["type"] for frame in frames} <= {"welcome", "table", "ack"}
        panels = {"seed", "win_chances", "search", "considered", "thought", "heat", "by_seat"}
        assert not panels & set(keys_in(frames))
        for frame in (frame for frame in frames if frame["type"] == "table"):
            if frame["status"] == "playing":
                assert (frame["record"], frame["notes"]) == (None, [])
            if not (frame["request"] and frame["request"]["draft"]):
                view = states[frame["move_count"]].view(seat).to_json()
                assert all(frame["view"][k] == view[k] for k in ("containers", "variables"))
        seen = enumerate(states[-1].view(seat).events)
        told = [story.of_event(states, {"number": n, **e}, seat) for n, e in seen]
        assert client.events == told


def random_move(play, seat, chooser):
    state, answers = play.asked[seat], []
    while not answers or state.mid_move:
        answers.append(chooser.choice(state.answers()))
        state = state.answer(answers[-1])
    return answers


def scripts(twins, observer, chooser):
    """Moves for two games, with the rivals' differing where they can, while they look alike."""
    plays, made = [MoveHistory(twin) for twin in twins], ([], [])
    while plays[0].asked and len(made[0]) < 5:
        seat = chooser.choice(sorted(plays[0].asked))
        answers = random_move(plays[0], seat, chooser)
        one = moved(plays[0], seat, answers)
        others = [] if seat == observer else [random_move(plays[1], seat, chooser) for _ in "abcde"]
        for other in (*others, answers):
            try:
                two = moved(plays[1], seat, other)
            except IllegalMove:
                continue
            if one.state.view(observer) == two.state.view(observer) and not one.state.over:
                break
        else:
            break
        plays = [one, two]
        made[0].append((seat, answers))
        made[1].append((seat, other))
    return made


def overheard(host, monkeypatch, name, twin, script, observer):
    """All that the observer is sent at a table that starts from this state."""
    seats = range(twin.game.players)
    monkeypatch.setattr(replica, "MoveHistory", lambda _: MoveHistory(twin))
    table = host.table(name, *[None for _ in seats])
    clients = {n: host.join(table["seats"][n]["link"]) for n in seats if n != observer}
    link = table["spectator"] if observer is None else table["seats"][observer]["link"]
    spy = clients[observer] = host.join(link, "scene=1")
    play = MoveHistory(twin)
    for seat, answers in script:
        mover, turn = clients[seat], play.turn(seat)
        if mover is spy:
            assert spy.send({"type": "move", "turn": turn, "move": "?"})["code"] == "illegal"
            spy.send({"type": "odds", "turn": turn, "move": "?"})
        else:
            mover.ask("note", text=f"I chose {answers}")
        assert mover.send({"type": "answer", "turn": turn, "answers": answers})["type"] == "ack"
        assert spy.receive()["type"] == "table"
        play = moved(play, seat, answers)
    return [text.replace(table["spectator"], "") for text in spy.frames]


@pytest.mark.parametrize("name", SECRETIVE)
def test_games_that_differ_only_in_secrets_give_the_same_bytes(start, patchable, name):
    host = start(name)
    chooser, differed, moves = random.Random(name), 0, 0
    game = shelf(name)
    play = MoveHistory(game.start(1))
    while play.asked and len(play.moves) < 150:
        seat = min(play.asked)
        play = moved(play, seat, random_move(play, seat, chooser))
    # Sealed moves land together, and a table never starts between them.
    starts = [play.opening, *(m.after for m in play.moves if m.after.seat == 0)]
    starts = [starts[0], starts[len(starts) // 4], starts[len(starts) * 2 // 3]]
    for state, observer in zip(starts, (0, None, 1), strict=True):
        samples = [state.view(observer).sample(seed) for seed in range(8)]
        twins = samples[0], next(s for s in samples if s.to_json() != samples[0].to_json())
        made = scripts(twins, observer, chooser)
        one, two = (
            overheard(host, patchable, name, twin, script, observer)
            for twin, script in zip(twins, made, strict=True)
        )
        assert one == two
        differed, moves = differed + (made[0] != made[1]), moves + len(made[0])
    assert moves
    assert differed or name not in ("cheat", "for_sale")  # whose moves themselves are secret


def test_the_record_and_review_wait_for_the_end(host):
    table = host.table("kuhn_poker", None, None)
    for link in (table["observer"], table["spectator"], table["seats"][0]["link"]):
        token = link.removeprefix("/t/")
        for path in (f"tables/{token}/record", f"reviews/{token}", f"reviews/{token}/steps/0"):
            assert host.http.get(f"/api/{path}").json()["code"] == "not_now"
