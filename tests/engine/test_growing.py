"""Boards that grow, against plain sets of coordinates."""

import random
import re

import pytest

import kibitz
from kibitz.playtest.live_games import record_game
from kibitz.playtest.record import read_record
from kibitz.playtest.replay import Replayer
from kibitz.seats.text_table import draw
from support import after, check_failures, refusal, variables, written


def swarm(type_="hex", board="", more="", limit=400):
    """Bugs are put down beside the others, and then walk round them for as long as they like."""
    return f"""
        components: {{bug: {{per: player, copies: 2}}}}
        containers:
          hive: {{type: {type_}, grows: true{board}}}
        variables:
          mark: {{type: cell}}
        definitions:
          rest(c): (hive where occupied(it)) - c
        actions:
          add:
            - choose: c from hive where empty(it)
            - place: bug at c
          walk:
            - choose: c from hive where mine(it) and count(groups(rest(it))) == 1
            - choose: d from neighbours(rest(c)) where empty(it)
            - move: c.piece to d
          note:
            - require: not mark
            - choose: c from hive
            - mark = c
          wait: {{pass: true}}
        flow:
          - turns: {{actions: [add, walk, note, wait], limit: {limit}}}
        {more}
        """


def place(name):
    steps = {way: int(n) for way, n in re.findall(r"([nsew])([0-9]+)", name)}
    return steps.get("e", 0) - steps.get("w", 0), steps.get("n", 0) - steps.get("s", 0)


def around(cells, type_):
    def ways(y):
        lean = 1 if y % 2 else -1
        return [(0, 1), (1, 0), (0, -1), (-1, 0), *[(lean, 1), (lean, -1)] * (type_ == "hex")]

    return {(x + a, y + b) for x, y in cells for a, b in ways(y)} - set(cells)


def hangs_together(cells, type_):
    reached = {min(cells)} if cells else set()
    for _ in cells:
        reached |= around(reached, type_) & cells
    return bool(cells) and reached == cells


@pytest.mark.parametrize("type_", ["grid", "hex"])
def test_a_swarm_that_wanders_keeps_its_cells_right(type_):
    """It goes far enough for every slot to be given out many times, but for the marked one."""
    state, rng = written(swarm(type_, limit=120)).start(), random.Random(1)
    state, bugs = after(state, "add centre", "note w1"), {(0, 0): 0}
    while not state.over:
        cells, moves = set(bugs), [each.replace(",", "").split() for each in state.moves()]
        has_spare = list(bugs.values()).count(state.seat) < 2
        free = around(cells, type_) if has_spare else set()
        assert {place(each[1]) for each in moves if each[0] == "add"} == free
        walks = {(place(m[1]), place(m[3])): m for m in moves if m[0] == "walk"}
        assert walks.keys() == {
            (bug, to)
            for bug, seat in bugs.items()
            if seat == state.seat and hangs_together(cells - {bug}, type_)
            for to in around(cells - {bug}, type_) - cells
        }
        if has_spare:
            move = rng.choice([each for each in moves if each[0] == "add"])
            bugs[place(move[1])] = state.seat
        elif walks:
            bug, to = max(walks, key=lambda w: w[1][0] - w[0][0] - w[1][1] + 3 * rng.random())
            move, bugs[to] = walks[bug, to], bugs.pop(bug)
        else:
            move = ["wait"]
        state = state.play(" ".join(move))
        shown = state.to_json()["containers"]["hive"]["cells"]
        assert {place(name): int(bug["owner"][1]) - 1 for name, bug in shown.items()} == bugs
        assert variables(state)["mark"] == "w1"
    assert min(abs(x) + abs(y) for x, y in bugs) > 20


def test_names_do_not_depend_on_the_order_in_which_the_board_grew():
    start = written(swarm("grid")).start()
    one = after(start, "add centre", "add n1", "wait", "add e1", "add n2")
    other = after(start, "add centre", "add e1", "wait", "add n1", "add n2")
    assert one.to_json() == other.to_json()
    assert sorted(one.moves()) == sorted(other.moves())
    assert one.view(0).events[-1]["happened"] == ["bug from box to n2"]
    assert "note:n3" in [answer["name"] for answer in one.view(1).question["answers"]]


def test_a_position_is_repeated_whatever_its_slots():
    more = "repetition: {same: hive}\n        scoring: {score: times_seen}"
    state = after(written(swarm("grid", ", cells: 16", more)).start(), "add centre", "add e1")
    there = ["walk centre, d e2", "walk e1, d e3", "walk e2, d e4", "walk e3, d e5"]
    back = ["walk e4, d e6", "walk e5, d e7", "wait", "walk e7, d e5", "walk e6, d e4"]
    assert after(state, *there).scores[0] == 1
    assert after(state, *there, *back).scores[0] == 2


def asking(type_, *facts):
    return f"""
    components: {{stone: {{per: player, copies: 9}}}}
    containers:
      land:
        type: {type_}
        grows: true
        start: {{p1: {{stone: "centre, e1, e2, n1, s1w1"}}, p2: {{stone: "w1, e3"}}}}
    actions: {{wait: {{pass: true}}}}
    flow: [turns: {{actions: wait, once: true}}]
    definitions:
      here: land[0, 0]
      full_cells: land where occupied(it)
    invariants: {list(facts)}
    """


@pytest.mark.parametrize(
    ("type_", "facts"),
    [
        (
            "grid",
            "count(land where empty(it)) == 13; here.north_east == land[1, 1]; "
            "land[-1, -1].column == -1; "
            "land[0, 2].row == 2; not land[0, 3]; not land[500, 0]; not land[0, 2].north; "
            "land[4, 0].north_west == land[3, 1]; step(here, east, 4) == land[4, 0]; "
            "step(here, east, -2) == land[-2, 0]; not step(here, north, 300); "
            "steps(here, all_directions).count == 8; neighbours(full_cells).count == 13; "
            "group(here).count == 4; region(here, full_cells).count == 7; longest_line(here) == 3; "
            "rays(land[4, 0], orthogonal).count == 1; run(here, east, full_cells).count == 3; "
            "between(land[-1, 0], land[3, 0]).count == 3; distance(land[-1, -1], land[3, 1]) == 6; "
            "reach(here, 2, full_cells).count == 5; connected(here, land[3, 0], full_cells); "
            "shortest_path(land[-1, -1], land[3, 0], full_cells).count == 5",
        ),
        (
            "hex",
            "here.north_east == land[0, 1]; here.north_west == land[-1, 1]; "
            "here.south_west == land[-1, -1]; land[0, 1].south_east == land[1, 0]; "
            "land[-1, -1].column == -1; land[-1, -1].row == -1; group(here).count == 5; "
            "step(land[-1, -1], north_east, 3) == land[1, 2]; "
            "distance(land[-1, -1], land[3, 0]) == 4",
        ),
    ],
)
def test_cells_answer_by_their_coordinates(type_, facts):
    asked = facts.split("; ")
    assert not check_failures(written(asking(type_, *asked)))
    assert check_failures(written(asking(type_, f"not ({asked[0]})")))


@pytest.mark.parametrize(
    "asked",
    ["rank(here) > 0", "leaps(here, 1, 2).count", "full(land.rows[1])", "land.columns.count > 0"],
)
def test_what_needs_an_edge_is_refused(asked):
    error = refusal(asking("grid", asked))
    assert "this needs a board of fixed size, and land grows" in str(error)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("grows: true", "grows: true, rows: 3", 'has no fixed cells, so it takes no "rows"'),
        ("grows: true", "grows: true, places: [cells, edges]", "a place on this board"),
        ("grows: true", "grows: true, start: {bug: a1}", "named like centre, n1 and s2e3"),
        ("grows: true", "grows: true, start: x", "list each kind with its cells"),
        ("grows: true", "grows: true, cells: 12, start: {p1: {bug: 'n5, s5'}}", "too far apart"),
        ("copies: 2", "copies: 111", "a board that grows takes 221 pieces, not 222"),
        ("{type: cell}", "{per: hive}", "whose cells come and go"),
        ("{type: cell}", "{type: cell, seen_by: owner}", "a secret variable cannot hold a cell"),
        ("grows: true", "grows: true, per: player", 'so this needs "per: player"'),
    ],
)
def test_mistakes_are_named(old, new, message):
    assert message in str(refusal(swarm().replace(old, new)))


def test_a_board_that_grows_has_no_slant():
    assert 'so it takes no "slant"' in str(refusal(swarm("hex", ", slant: true")))


def test_a_board_that_runs_out_of_cells_says_so():
    state = after(written(swarm("hex", ", cells: 12")).start(), "add centre", "add e1")
    with pytest.raises(kibitz.RulesError, match='too far apart for its 12 cells; raise "cells"'):
        state.play("add e2")


def test_each_player_has_a_board_of_their_own():
    game = written("""
        components: {stone: {copies: 12}}
        containers: {plot: {type: grid, grows: true, per: player, start: {stone: centre}}}
        variables: {latest: {type: cell, per: player}}
        actions:
          add:
            - choose: c from plot where empty(it)
            - place: stone at c
            - latest = c
        flow: [turns: {actions: add, limit: 8}]
        scoring: {score: "count(c for c in plot if occupied(c) and occupied(opponent.plot[c]))"}
        """)
    state = after(game.start(), "add n1", "add e1", "add e1", "add e2")
    assert (state.scores, variables(state)) == ([2, 2], {"latest[p1]": "e1", "latest[p2]": "e2"})
    assert state.view(0).events[-1]["happened"] == ["stone from box to plot[p2] e2"]
    assert not check_failures(game)


def test_a_piece_in_a_stack_is_named_by_its_coordinates():
    game = written("""
        components: {bug: {copies: 3}}
        containers:
          hive: {type: hex, grows: true, cells: 40, stack: true, start: {bug: "2 * centre, e1"}}
        actions:
          climb:
            - choose: b from hive.pieces where it == it.cell.top
            - choose: c from neighbours(b)
            - move: b to c
        flow: [turns: {actions: climb, limit: 30}]
        """)
    assert "climb bug e1, c centre" in game.start().moves()
    assert not check_failures(game)


def test_it_passes_the_general_checks_and_replays(tmp_path):
    game = written(swarm(limit=40))
    assert not check_failures(game)
    record_game(game, ["random"] * 2, 0, tmp_path / "game.jsonl")
    record = read_record(tmp_path / "game.jsonl")
    for line in record.moves:
        line["answers"] = ["add:#2"]  # these only save a search
    assert "#" not in str([(line["move"], line["changed"]) for line in record.moves])
    assert Replayer(game).replay(record).word == "OK"


def test_the_terminal_draws_it_round_its_pieces():
    state = after(written(swarm("grid")).start(), "add centre", "add e1", "add n1e1")
    assert draw(state.view(0))[:6] == [
        "    n2          .",
        "    n1      .   X   .",
        "     0  .   X   O   .",
        "    s1      .   .",
        "        w1  0   e1  e2",
        "  p1: X bug",
    ]
