"""Every fast path has a plain twin, and the two play alike."""

import pytest

import kibitz
from kibitz.agents.encoders import make_encoder
from kibitz.runtime.loading import build
from support import plain_twin, random_states, shelf, variables, written


@pytest.mark.parametrize("name", kibitz.games())
def test_fast_and_plain_agree(name):
    fast = shelf(name)
    plain = plain_twin(name)
    assert fast.answer_names == plain.answer_names
    for seed in range(3):
        pairs = zip(random_states(fast, seed, 500), random_states(plain, seed, 500), strict=True)
        for ours, twin in pairs:
            assert ours.answers() == twin.answers()
            assert ours.scores == twin.scores
        assert ours.to_json() == twin.to_json()
        assert ours.history == twin.history


@pytest.mark.parametrize("name", kibitz.games())
def test_code_that_keeps_no_knowledge_plays_the_same_game(name):
    native, stack = shelf(name).entry_points, shelf(name).program.frames.stack
    # The call stack ends the core, and quiet code leaves behind what it has popped.
    core = stack.slots.points.offset if stack else shelf(name).storage.core.stop
    for state in random_states(shelf(name), 5, 300):
        for answer in state.answers()[:3]:
            assert native.listed(state.block, "quick_legal")[0] == state.answers()
            quiet, _ = native.changed("quiet_answer", state.block, answer, None)
            after = state.answer(answer)
            assert quiet[:core] == after.block[:core]
            assert after.over or native.listed(quiet, "quick_legal")[0] == after.answers()


def test_playouts_are_uniform_over_legal_answers():
    # Random tic-tac-toe: the first player wins 737/1260 of games and the second 121/420.
    games = 200_000
    first, second = shelf("tic_tac_toe").playouts(games, seed=3).wins
    assert first / games == pytest.approx(737 / 1260, abs=0.004)
    assert second / games == pytest.approx(121 / 420, abs=0.004)


def test_drawing_one_candidate_at_a_time_is_uniform():
    state = shelf("chess").start(seed=0)  # 16 men are candidates, and 10 can move
    draw = state.game.entry_points.function("draw")
    drawn = [draw(state.block, n * 0x9E3779B97F4A7C15 % 2**64) for n in range(20_000)]
    assert sorted(set(drawn)) == state.answers()
    assert all(abs(drawn.count(answer) - 2000) < 200 for answer in state.answers())


SPRAWL = """
components:
  stone: {per: player}
containers:
  board: {type: grid, columns: COLUMNS, rows: ROWS}
variables:
  seen: {per: player}
actions:
  put:
    steps:
      - choose: point from board where empty(it)
      - place: stone at point
      - seen += count(rays(point, all_directions)) + 100 * longest_line(point)
  lift:
    steps:
      - choose: point from board where mine(it) or enemy(it)
      - move: point.piece to box
      - require: times_seen < 2
repetition: {same: board, remember: 5}
flow:
  - turns: {actions: [put, lift], if_stuck: tie}
scoring: {score: seen}
"""
MATCHING = """
components:
  card:
    kinds:
      ruby: {copies: 4, colour: red}
      rose: {copies: 3, colour: red}
      lapis: {copies: 4, colour: blue}
      blank: {copies: 3}
containers:
  pool: {type: row, start: card}
  hand: {type: row, per: player}
actions:
  alike:
    - choose: one from pool where it.colour in opponent.hand.colour
    - move: one to hand
  unlike:
    - choose: one from pool where it.colour not in hand.colour
    - move: one to hand
flow:
  - turns: {actions: [alike, unlike], if_stuck: tie}
"""
# Copies that differ by state, place, position and owner, over several words.
PILES = """
components:
  card:
    kinds: {ash: {copies: 70, bulk: 1}, elm: {copies: 3, bulk: 2}, oak: {copies: 70, bulk: 2}}
    state: {marks: {max: 300, start: this.bulk, resets: turn}, bent: false}
  flag: {per: player, copies: 2, state: {bent: false}}
containers:
  pool: {type: row, start: [card, flag]}
  aside: row
  heap: stack
variables:
  seen: {per: player}
actions:
  bend: [choose: one from pool, one.bent = not one.bent]
  mark: [choose: one from pool + aside where card, one.marks += 256 * (one.marks < 3)]
  part:
    - let kept = pool + heap
    - choose: one from pool
    - one_of(move(one, aside), move(one, heap))
    - choose: other from kept where it.bulk != 1
    - move: other to pool
    - seen += count_distinct(aside.kind) + 10 * count_distinct(aside.bulk)
    - seen += 100 * count_distinct(aside.bent) + 1000 * most_alike(aside.bulk)
flow:
  - turns: {actions: [bend, mark, part], times: 3, limit: 8}
scoring: {score: seen}
"""


def sprawl(columns, rows):
    text = SPRAWL.replace("COLUMNS", str(columns)).replace("ROWS", str(rows))
    return pytest.param(text, id=f"{columns} by {rows}")


@pytest.mark.parametrize(
    "text",
    [
        *(sprawl(2, 1), sprawl(8, 8), sprawl(13, 5)),
        pytest.param(MATCHING, id="a shared property"),
        pytest.param(PILES, id="piles of copies"),
    ],
)
def test_they_agree_at_the_edges_of_a_word_and_where_a_property_is_missing(text, tmp_path):
    (tmp_path / "edge.grim").write_text(
        "grim: 1\ngame: {name: Edge, players: 2, move_cap: 200}" + text
    )
    fast = kibitz.load(tmp_path / "edge.grim")
    plain = build(fast.source, fast=False)
    for seed in range(8):
        pairs = zip(random_states(fast, seed), random_states(plain, seed), strict=True)
        for ours, twin in pairs:
            assert (ours.answers(), ours.scores) == (twin.answers(), twin.scores)
    assert fast.playouts(50) == plain.playouts(50)


@pytest.mark.parametrize("name", ["tic_tac_toe", "connect_four", "go", "skirmish"])
def test_planes_are_the_same_written_by_bytes_or_by_cells(name):
    games = shelf(name), plain_twin(name)
    fast, plain = (make_encoder("planes", game) for game in games)
    assert fast.features == plain.features
    for ours, twin in zip(*(random_states(game, 1, 60) for game in games), strict=True):
        found = fast.encode([ours.block] * 2, [0, 1])
        assert found.tolist() == plain.encode([twin.block] * 2, [0, 1]).tolist()


@pytest.mark.parametrize(
    ("listed", "tests"),
    [
        ("[5, -2, 300]", ["== 0", "== 5", "== -2", "== 300"]),
        ("[1, 2.5, 4]", ["== 0", "== 1", "== 2.5", "== 4"]),
        ("[b1, a1, c1]", ["== none", "== b1", "== a1", "== c1"]),
        ("[red, blue, red]", ["== none", "== red", "== blue", "== red"]),
    ],
)
def test_a_list_of_constants_gives_nothing_before_it_and_its_last_entry_after(listed, tests):
    for position, entry in ((-7, 0), (0, 0), (1, 1), (2, 2), (3, 3), (4, 3), (900, 3)):
        game = written(f"""
            components:
              card: {{each: {{colour: [red, blue]}}}}
            containers:
              board: {{type: grid, columns: 3, rows: 1}}
            variables:
              at: {{start: {position}, min: -9, max: 999}}
              is_right: {{start: false}}
            actions:
              look: ["is_right = {listed}[at] {tests[entry]}"]
            flow:
              - turns: {{actions: [look], once: true}}
              - win: none
        """)
        assert variables(game.start(seed=1).play("look"))["is_right"] is True
