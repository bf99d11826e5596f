"""Carcassonne against its plain twin: the same places for tiles and followers, the same scores."""

import random
import re
from collections import Counter

from support import kinds, shelf
from twins.carcassonne import TILES, Carcassonne, picture

PARTS = {"roads": "road", "cities": "city", "monasteries": "monastery", "fields": "field"}
DOTS = {
    **{"nnw": (-1, 2), "n": (0, 2), "nne": (1, 2), "ene": (2, 1), "e": (2, 0), "ese": (2, -1)},
    **{
        "sse": (1, -2),
        "s": (0, -2),
        "ssw": (-1, -2),
        "wsw": (-2, -1),
        "w": (-2, 0),
        "wnw": (-2, 1),
    },
}


def cell_named(name):
    steps = {way: int(n) for way, n in re.findall(r"([nsew])([0-9]+)", name)}
    return steps.get("e", 0) - steps.get("w", 0), steps.get("n", 0) - steps.get("s", 0)


def dot_named(twin, segment):
    cell, word, *side = segment.split("_")
    x, y = cell_named(cell)
    dots = [(5 * x + DOTS[side[0]][0], 5 * y + DOTS[side[0]][1])] if side else twin.dots_on((x, y))
    return next(dot for dot in dots if twin.word(dot) == word)


def options(state):
    """Each answer's state, by the last word of the move so far."""
    move = state.begin_move()
    return {move.after(n).so_far.split()[-1]: state.answer(n) for n in state.answers()}


def look(kind, turns):
    """The marks at a tile's ports, which tell its turns apart just where they matter."""
    dots = picture(kind, turns)
    return tuple(dots[dot] for dot in DOTS.values())


def play_a_turn(state, twin, rng, seen):
    (kind,), seat = kinds(state, "drawn"), state.seat
    places = twin.placements(kind)
    cells = options(state)
    assert set(map(cell_named, cells)) == {cell for cell, _ in places}
    # Tiles are drawn to the middle, where they close features and surround monasteries.
    name = min(cells, key=lambda each: sum(map(abs, cell_named(each))) + 3 * rng.random())
    cell, ways = cell_named(name), options(cells[name])
    looks = [look(kind, int(degrees) // 90) for degrees in ways]
    assert sorted(looks) == sorted({look(kind, turns) for c, turns in places if c == cell})
    degrees = rng.choice(list(ways))
    twin.lay(kind, cell, int(degrees) // 90)
    posts = options(ways[degrees])
    dots = {post: dot_named(twin, post) for post in posts if post != "none"}
    assert set(map(twin.feature, dots.values())) == twin.free_features(cell, seat)
    post = max(posts, key=lambda each: rng.random() - 0.5 * ("field" in each) + ("monast" in each))
    if post != "none":
        twin.followers[dots[post]] = seat
    claims = (twin.feature(dot) & twin.followers.keys() for dot in twin.followers)
    seen["a contested feature"] += posts[post].over and any(len(each) > 1 for each in claims)
    twin.score(is_over=False)
    seen["a finished monastery"] += any(each["monastery"] for each in twin.points)
    return posts[post]


def test_the_tiles_are_the_published_ones():
    game = shelf("carcassonne")
    tiles = {kind.name: kind.copies for kind in game.rules.catalog.kinds if kind.face}
    assert tiles == {name: copies for name, (copies, _) in TILES.items()}
    assert sum(tiles.values()) == 72


def test_carcassonne_matches_its_twin():
    seen = Counter()
    for seed, players in enumerate((2, 2, 5, 5), 1):
        game = shelf("carcassonne", players)
        rng, state, twin = random.Random(seed), game.start(seed=seed), Carcassonne(players)
        while not state.over:
            state = play_a_turn(state, twin, rng, seen)
            if state.over:
                twin.score(is_over=True)
            expected = [
                {part: points[word] for part, word in PARTS.items()} for points in twin.points
            ]
            assert state.score_parts == expected
            standing = state.to_json()["containers"]["land_segments"]["cells"]
            assert sorted(each["owner"] for each in standing.values()) == sorted(
                f"p{seat + 1}" for seat in twin.followers.values()
            )
        seen.update(word for points in twin.points for word in +points)
    assert set(+seen) == {*PARTS.values(), "a contested feature", "a finished monastery"}
