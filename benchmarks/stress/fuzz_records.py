"""Damaged records, given to `replay`, to `play --resume` and to a server's review."""

import contextlib
import functools
import io
import json
import os
import sys
from unittest import mock

import campaign
import damage
import typer
from serving import PYTHON_GAME, serving

import kibitz
from kibitz.cli.play import play
from kibitz.cli.replay import replay
from kibitz.playtest.live_games import record_game
from kibitz.runtime import loading

WORDS = ["header", "start", "move", "note", "resume", "end", "human", "mcts:2", "mcts:0", "bot:x"]
WORDS += ["agent:shelf", "agent:", "policy:first", "kuhn_poker", "a.grim", "8/8/8/8/8/8/8/8 w"]
MOST_MOVES = 40  # of a long game; the rest would only be more of the same


def sample(name, folder):
    game, path = kibitz.load(name), folder / "sample.jsonl"
    record_game(game, ["random"] * game.players, 1, path)
    lines = list(map(json.loads, path.read_bytes().splitlines()))[: MOST_MOVES + 2]
    path.unlink()
    header = lines[0]
    lines[3:3] = [
        {"type": "resume", "number": 2, **{key: header[key] for key in ("seats", "fingerprint")}},
        {"type": "note", "number": 2, "seat": "p1", "text": "A note."},
    ]
    return None if isinstance(name, str) else str(name), lines


def damaged(lines, rng):
    lines = lines[: rng.choice([None, None, rng.randint(2, len(lines))])]
    header = lines[0]
    words = [*WORDS, *header["names"][:4], *[line["move"] for line in lines if "move" in line][:8]]
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        at = rng.choice([0, 0, -1, *[rng.randrange(len(lines))] * 4]) if lines else None
        chance = rng.random()
        if at is None or chance < 0.1:
            lines = damage.in_list(lines, rng)
        elif chance < 0.12 and header["numbers"]:
            name, value = rng.choice(list(header["numbers"].items()))
            lines[0] = header | {"overrides": {name: damage.in_text(value, rng, ["1", "3"])}}
        elif chance < 0.15:
            lines[0] = header | {rng.choice(["position", "file"]): damage.in_text("", rng, words)}
        else:
            lines[at] = damage.in_json(lines[at], rng, words)
    data = b"".join(damage.encoded(line, rng) + b"\n" for line in lines)
    return damage.in_bytes(data, rng) if rng.random() < 0.1 else data


def exit_code(command, *arguments, **options):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        try:
            command(*arguments, **options)
        except typer.Exit as ending:
            return ending.exit_code
    return 0


def review(host, data, rng):
    response = host.http.post("/api/reviews", content=data)
    assert response.status_code < 500, response.text
    if response.is_error:
        return "refused"
    path = f"/api/reviews/{response.json()['token']}"
    summary = host.http.get(path).raise_for_status().json()
    host.http.get(f"{path}/steps/{rng.randrange(len(summary['events']))}").raise_for_status()
    return "reviewed"


def remembering(load):
    """Loading the rules again for every record would take nearly all the time."""
    loaded = functools.lru_cache(64)(
        lambda game, n, pairs: load(game, players=n, numbers=dict(pairs))
    )
    return lambda game, players=None, numbers=None: loaded(
        game, players, (*(numbers or {}).items(),)
    )


@contextlib.contextmanager
def fuzzer(folder):
    os.chdir(folder)
    sys.stdin, path = io.StringIO(), folder / "damaged.jsonl"
    samples = [sample(name, folder) for name in (*kibitz.games(), PYTHON_GAME)]

    def case(rng):
        game, lines = rng.choice(samples)
        path.write_bytes(data := damaged(lines, rng))
        use = rng.random()
        if use < 0.1:
            return review(host, data, rng)
        if use < 0.2:
            if exit_code(play, game, resume=path, as_json=rng.random() < 0.5):
                return "resumed, and a rule failed"
            assert exit_code(replay, [path], game) == 0, "a resumed record does not replay"
            return "resumed"
        code = exit_code(replay, [path], game, show=use < 0.25, as_json=use > 0.7)
        return ["replayed: OK", "replayed: DIVERGED or ILLEGAL", "refused"][code]

    with (
        mock.patch.object(loading, "load", remembering(loading.load)),
        serving(folder / "tables") as (_, host),
    ):
        yield case


if __name__ == "__main__":
    sys.exit(campaign.run(__doc__, fuzzer))
