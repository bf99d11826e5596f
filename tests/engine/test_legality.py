"""Only answers that can be finished are offered, and everything is bounded."""

import copy
import pickle

import pytest

import kibitz
from support import after, kinds, shelf, variables, written

CARDS = """
components:
  card:
    kinds:
      a: {copies: 2, colour: red}
      b: {copies: 1, colour: red}
      c: {copies: 1, colour: blue}
containers:
  row: {type: row, start: card}
  kept: {type: row, limit: 3}
"""


def moves_of(*steps):
    body = "".join(f"    - {step}\n" for step in steps)
    return written(f"{CARDS}actions:\n  go:\n{body}flow: [turns: go]").start(seed=0).moves()


def test_a_set_has_one_spelling_and_respects_the_limit():
    assert moves_of("choose: 2 or more taken from row", "move: taken to kept") == [
        *("go a a b", "go a a c", "go a a", "go a b c", "go a b", "go a c", "go b c")
    ]


@pytest.mark.parametrize(
    ("constraint", "moves"),
    [
        ("share_property: colour", ["go a a", "go a b"]),
        ("differ_in_property: colour", ["go a c", "go b c"]),
    ],
)
def test_constraints_on_a_set(constraint, moves):
    choice = f"choose: {{components: {{id: x, from: row, count: 2, constraints: [{constraint}]}}}}"
    assert moves_of(choice, "move: x to kept") == moves


def test_an_answer_is_offered_only_if_a_later_choice_can_be_made():
    steps = (
        "choose: x from row",
        "choose: y from row where it.colour == x.colour and it.kind != x.kind",
    )
    assert moves_of(*steps, "move: x, y to kept") == ["go a, y b", "go b, y a"]


def test_a_swap_may_overfill_for_a_moment():
    steps = "move: row to kept", "choose: back from kept", "move: back to row"
    assert moves_of(*steps) == ["go a", "go b", "go c"]


def test_a_move_that_changes_nothing_is_not_offered_unless_it_is_a_pass():
    state = written("""
        variables: {x: {max: 2}}
        actions:
          put: [choose: n from 0 to 2, x = n]
          wait: {pass: true}
        flow: [turns: [put, wait]]
    """).start(seed=0)
    assert state.moves() == ["put 1", "put 2", "wait"]
    with pytest.raises(kibitz.IllegalMove, match="would change nothing"):
        state.play("put 0")


def test_a_move_ends_at_chance_and_the_same_seat_goes_on():
    state = written("""
        variables: {x: 0}
        actions:
          gamble: [let face = roll(6), choose: keep from 1 to face, x = keep]
        flow: [turns: gamble]
    """).start(seed=4)
    assert state.moves() == ["gamble"]
    state = state.play("gamble")
    assert (state.seat, state.moves()[0]) == (0, "keep 1")
    assert state.view(1).events[-1]["happened"] == [f"p1 rolled {len(state.moves())}"]


def test_pieces_in_different_states_are_different_options():
    state = written("""
        components:
          unit: {copies: 3, state: {hits: {max: 9}}}
        containers:
          row: {type: row, start: unit}
        actions:
          hit: [choose: u from row, u.hits += 1]
        flow: [turns: hit]
    """).start(seed=0)
    assert state.moves() == ["hit unit"]
    state = after(state, "hit unit", "hit unit#2", "hit unit")
    assert state.moves() == ["hit unit", "hit unit#2", "hit unit#3"]
    assert [each["state"]["hits"] for each in state.to_json()["containers"]["row"]["pieces"]] == [
        0,
        1,
        2,
    ]


def test_notation_tells_apart_pieces_of_one_kind():
    game = written("""
        components:
          unit: {copies: 2, state: {hits: {max: 9}}}
        containers:
          row: {type: row, start: unit}
        actions:
          hit: {notation: "at {u}", steps: [choose: u from row, u.hits += 1]}
        flow: [turns: hit]
    """)
    assert game.start(seed=0).play("at unit").moves() == ["at unit", "at unit#2"]


def test_reset_honours_an_index_and_may_change_nothing():
    text = """
        variables: {coins: {per: player}}
        actions:
          gift: [others.coins += 2]
          spend: [reset: my.coins]
        flow: [turns: [gift, spend]]
    """
    start = written(text, players=3).start(seed=0)
    assert start.moves() == ["gift"]
    assert list(variables(after(start, "gift", "spend")).values()) == [0, 0, 2]


def test_the_move_cap_cuts_a_game_off():
    game = written("actions: {wait: {pass: true}}\nflow: [turns: wait]", players="2, move_cap: 3")
    state = after(game.start(seed=0), "wait", "wait", "wait")
    assert (state.over, state.cut_off, state.returns) == (True, True, [0, 0])
    assert game.playouts(5).cut_off == 5


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ("[x = 1, {while true: x = 1}]", "keeps going without asking"),
        ("[x = 1, {while true: [choose: n from 1 to 1]}]", "more than 250 answers"),
        ("[x += 5]", "x would go above its max, 3"),
    ],
)
def test_a_runaway_rule_stops_with_its_line_and_the_way_there(steps, cause):
    game = written(f"variables: {{x: {{max: 3}}}}\nactions:\n  go: {steps}\nflow: [turns: go]")
    with pytest.raises(kibitz.RulesError, match=cause) as caught:
        state = game.start(seed=9)
        while True:
            state = state.answer(state.answers()[0])
    assert caught.value.problems[0].span.line == 5
    assert "reached from seed 9 by the moves go" in str(caught.value)
    with pytest.raises(kibitz.RulesError, match=cause):
        game.playouts(1)


def test_a_dead_end_is_a_rule_error():
    game = written("variables: {x: 0}\nactions: {go: [x = 1]}\nflow: [turns: go]")
    with pytest.raises(kibitz.RulesError, match="the game is stuck"):
        game.start(seed=0).play("go").moves()


def test_an_effect_that_runs_itself_stops_at_its_depth():
    game = written("""
        components:
          echo: {effects: ring, properties: {ring: run(this.ring)}}
        containers:
          row: {type: row, start: echo}
        flow: [trigger: ring of row]
    """)
    with pytest.raises(kibitz.RulesError, match="more than 16 deep"):
        game.start(seed=0)


def test_a_state_never_changes_and_refuses_what_is_not_legal():
    state = shelf("jaipur").start(seed=1)
    before = state.to_json()
    for answer in (-1, 10**30, len(state.game.answer_names), "1", None, 1.0):
        with pytest.raises(kibitz.IllegalMove):
            state.answer(answer)
    for move in ("", "sell", "take camel", "take diamond diamond", "\0", 3):
        with pytest.raises(kibitz.IllegalMove):
            state.play(move)
    assert state.play("take diamond") != state
    assert state.to_json() == before
    assert copy.deepcopy([state, state.view(0), state.game]) == [state, state.view(0), state.game]
    with pytest.raises(TypeError, match="load it in the other process"):
        pickle.dumps(state)


def test_typing_forgives_case_and_order_within_a_set_but_not_across_sets():
    state = shelf("jaipur").start(seed=1)
    meant = state.play("exchange diamond spice for silver cloth")
    assert state.play(" Exchange spice  diamond for cloth silver") == meant
    with pytest.raises(kibitz.IllegalMove):
        state.play("exchange silver cloth for diamond spice")


def test_a_half_made_move_is_finished_by_its_whole_text():
    state = shelf("jaipur").start(seed=1)
    begun = state.answer(state.game.answer_names.index("exchange:diamond"))
    assert begun.moves() == [move for move in state.moves() if move.startswith("exchange diamond")]
    assert begun.play(begun.moves()[0]) == state.play(begun.moves()[0])
    assert begun.view(begun.seat).question["so_far"] == "exchange diamond"
    assert begun.view(1 - begun.seat) == state.view(1 - begun.seat)


@pytest.mark.parametrize(
    ("flow", "returns"),
    [
        ("[win(players where it != p2)]", [1, -1, 1]),
        ("[win(players)]", [1, 1, 1]),
        ("[win(none)]", [-1, -1, -1]),
        ("[lose(p1)]", [-1, 1, 1]),
        ("[eliminate(p1), eliminate(p3)]", [-1, 1, -1]),
        ("[end]\nscoring: {score: me.seat % 2, tie_breaks: -me.seat}", [1, -1, -1]),
        ("[end]\nscoring: {score: me.seat % 2, wins: lowest}", [-1, 1, -1]),
        ("[end]\nscoring: {score: 1}", [0, 0, 0]),
        ("[end]\nscoring: {score: me.seat, range: [0, 4]}", [-0.5, 0, 0.5]),
    ],
)
def test_results(flow, returns):
    assert written(f"flow: {flow}", players=3).start(seed=0).returns == returns


def test_turn_order_can_be_computed_and_skips_the_eliminated():
    game = written(
        """
        variables: {order: {max: 99999999}}
        actions:
          go: [order = order * 10 + me.seat]
        flow:
          - eliminate(p2)
          - turns: {actions: go, first: p4, next: me.previous.previous, limit: 2}
          - turns: {actions: go, first: p3, once: true}
        """,
        players=4,
    )
    assert variables(after(game.start(seed=0), *["go"] * 5))["order"] == 41341


def test_a_deal_does_not_depend_on_the_order_of_kinds_or_on_another_deck():
    text = """
        components:
          card: {{kinds: [{}]}}
          chip: {{each: {{n: 1..{}}}}}
        containers:
          chips: {{type: draw_pile, start: chip}}
          deck: {{type: draw_pile, start: card}}
        flow: [shuffle(chips), shuffle(deck)]
    """
    one, other = (
        written(text.format("a, b, c, d, e, f", 3)),
        written(text.format("f, d, b, a, c, e", 9)),
    )
    deals = [kinds(one.start(seed=seed), "deck") for seed in range(5)]
    assert deals == [kinds(other.start(seed=seed), "deck") for seed in range(5)]
    assert len(set(map(tuple, deals))) == 5


def test_a_graph_has_reach_and_distance():
    state = written("""
        components:
          pawn: {per: player, copies: 1}
        containers:
          map:
            type: graph
            links: {port: [town], town: [mill, fort], fort: [peak]}
            start: {p1: {pawn: port}, p2: {pawn: mill}}
        actions:
          walk:
            - choose: goal from reach(my.pawn, 2, map where empty(it))
            - move: my.pawn to goal
        flow: [turns: walk]
        scoring:
          score: distance(my.pawn, peak)
    """).start(seed=0)
    assert state.moves() == ["walk town", "walk fort"]
    assert state.play("walk fort").scores == [1, 3]


def test_for_filters_before_its_steps_run():
    state = written("""
        components:
          pawn: {copies: 1}
        containers:
          slots: {type: row, per: 1..3}
        flow:
          - move(pawn, slots[1])
          - for n in 1..2 where slots[it]: move(slots[n], slots[n + 1])
    """).start(seed=0)
    assert kinds(state, "slots[2]") == ["pawn"]


def test_placing_needs_a_piece_in_the_box():
    game = written("""
        components:
          pawn: {per: player, copies: 1}
        containers:
          board: {type: grid, columns: 3, rows: 1}
        actions:
          put: [choose: c from board where empty(it), place: pawn at c]
          wait: {pass: true}
        flow: [turns: [put, wait]]
    """)
    assert after(game.start(seed=0), "put a1", "wait").moves() == ["wait"]


def test_deep_look_ahead_stays_within_the_stack():
    game = written("""
        variables: {total: 0}
        actions:
          go:
            - repeat 200: [choose: x from 1 to 2, total += x]
            - require: count_distinct(v % 7 for v in 1..total) > 1
        flow: [turns: go]
    """)
    assert len(game.start(seed=1).answers()) == 1


def test_a_runaway_loop_with_a_heavy_body_stops_sooner(monkeypatch):
    monkeypatch.setattr("kibitz.compiler.derive.LOOP_FUEL", 5_000)  # minutes, at a unit a round
    heavy = "total = sum((x * y + total) % 7 for x in 1..3000 for y in 1..3000) % 1000"
    game = written(f"variables: {{total: 0}}\nflow:\n  - while total >= 0:\n      - {heavy}")
    with pytest.raises(kibitz.RulesError, match="keeps going"):
        game.start(seed=0)


def test_a_name_can_be_typed_on_a_plain_keyboard():
    game = written("""
        components:
          card: {kinds: ["Ch\u00e2teau d\u2019eau"]}
        containers:
          row: {type: row, start: card}
        actions:
          take: [choose: c from row, move: c to box]
        flow: [turns: take]
    """)
    assert game.start(seed=0).play("take cha\u0302teau d'eau").move_count == 1
