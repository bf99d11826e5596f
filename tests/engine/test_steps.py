"""Steps in unusual combinations, each with the value that the language's docs call for."""

import pytest

import kibitz
from kibitz.language.fixes import Fix
from support import after, kinds, refusal, variables, written

TABLE = """
components:
  card: {kinds: {ace: {copies: 2, colour: red}, bee: {colour: blue}}, state: {wear: 1}}
  rock: {copies: 2}
containers:
  market: {type: row, start: card}
  camp: {type: row, limit: 3}
  spare: row
  board: {type: grid, columns: 2, rows: 2, start: {rock: "a1, b1"}}
variables:
  coins: {per: player, start: 1}
  total: 0
flow: [turns: go]
actions:
  go:
"""


def game(*steps):
    return written(TABLE + "".join(f"    - {step}\n" for step in steps))


def total(*steps):
    return variables(game(*steps).start(0).play("go"))["total"]


def test_turns_among_nobody_are_not_taken():
    flow = "flow: [turns: {actions: [rest], among: players where it.seat < 1}]"
    assert written(f"actions: {{rest: {{pass: true}}}}\n{flow}").start(0).over


def test_a_draw_from_a_bag_of_several_players_pieces_is_blind():
    loaded = written("""
        components: {cube: {per: player, copies: 3}}
        containers: {bag: {type: pile, start: cube}, track: row}
        flow: [deal: 1 from bag to track]
    """)
    drawn = (loaded.start(seed).to_json()["containers"]["track"]["pieces"] for seed in range(20))
    assert {piece["owner"] for (piece,) in drawn} == {"p1", "p2"}
    assert loaded.fixes == (Fix.BLIND_OWNERS.value,)


def test_dealing_all_takes_nothing_from_the_refill():
    state = written("""
        components: {card: {kinds: {ace: 2, bee: 4}}}
        containers:
          deck: {type: draw_pile, start: ace, refill_from: discard}
          discard: {type: stack, start: bee}
          hand: hand
        flow: [deal: all from deck to hand]
    """).start(0)
    assert [kinds(state, f"hand[{seat}]") for seat in ("p1", "p2")] == [["ace"], ["ace"]]


@pytest.mark.parametrize(("loop", "seat"), [("for i in 1..2", 0), ("repeat 2", 1)])
def test_an_action_that_ends_the_turn_leaves_a_repeat_but_not_a_for(loop, seat):
    state = written(f"""
        variables: {{n: 0, after: 0}}
        actions: {{stop: {{pass: true, ends_turn: true}}}}
        flow:
          - turns:
              steps: [{loop}: [act: stop, n += 1], after += 1]
    """).start(0)
    state = state.play("stop")
    assert (state.seat, variables(state)) == (seat, {"n": 1 - seat, "after": seat})


@pytest.mark.parametrize(
    ("loop", "expected"),
    [
        ("for n in players.coins: [total += n, players.coins += 10]", 2),
        ("for n in market.wear: [total += n, market.wear += 10]", 3),
        ("for n in (market.count for p in players): [total += n, move: market to camp]", 6),
        ("for c in (first(market) for p in players): [move: c to camp, total = camp.count]", 1),
        ("for cs in (market.pieces for p in players): [total += cs.count, move: cs to camp]", 6),
    ],
)
def test_a_loop_goes_through_its_items_as_they_were(loop, expected):
    assert total(loop) == expected
    assert game(loop).fixes == (Fix.LOOP_ITEMS.value,)


def test_saved_items_last_across_a_question():
    loop = "for n in players.coins: [choose: more from 1 to 2, total += n, players.coins += more]"
    assert variables(game(loop).start(0).play("go 2 2"))["total"] == 2


def test_too_many_changing_items_are_refused():
    error = refusal(TABLE + "    - for n in (total + i for i in 1..100): [total += n]")
    assert "this loop changes total" in str(error)


def test_a_name_for_states_that_have_changed_is_an_error():
    assert total("let before = market.wear", "total = sum(before)", "market.wear = 5") == 3
    with pytest.raises(kibitz.RulesError, match="wear has changed since"):
        total("let before = market.wear", "market.wear = 5", "total = sum(before)")


@pytest.mark.parametrize(
    ("things", "expected"),
    [("spare where ace", 0), ("market where (ace if coins > 0 else bee)", 2)],
)
def test_a_bare_word_is_a_condition_anywhere(things, expected):
    assert total(f"total = count({things})", "coins += 1") == expected


def test_a_chosen_word_is_a_condition_too():
    opening = game("choose: sort from [ace, bee]", "total = count(market where sort)").start(0)
    assert [variables(opening.play(move))["total"] for move in ("go ace", "go bee")] == [2, 1]


def test_a_match_that_no_case_fits_is_zero_even_when_that_is_known_beforehand():
    bonus = "definitions:\n  bonus(n): {match: n, 1: 5, 3: 4}\n"
    loaded = written(bonus + TABLE + "    - total = bonus(coins) + bonus(players.count)")
    assert variables(loaded.start(0).play("go"))["total"] == 5


def test_copies_that_have_moved_apart_are_separate_options():
    steps = "let both = market where ace", "move: first(market) to camp", "choose: one from both"
    opening = game(*steps, "move: one to box").start(0)
    assert {tuple(kinds(opening.play(move), "camp")) for move in opening.moves()} == {(), ("ace",)}


def test_a_choice_by_cell_of_pieces_that_left_the_board_is_an_error():
    opening = game(
        "let taken = board.pieces", "move: taken to camp", "choose: one from taken"
    ).start(0)
    with pytest.raises(kibitz.RulesError, match="have left the board"):
        opening.play(*opening.moves())


def test_a_choice_of_several_gives_none_if_no_set_fits():
    choice = (
        "choose: {components: {id: set, from: market, count: %d, if_possible: true,"
        " constraints: [%s: colour]}}"
    )
    moves = {
        (count, rule): game("coins += 1", choice % (count, rule)).start(0).moves()
        for count in (2, 3)
        for rule in ("share_property", "differ_in_property")
    }
    assert moves == {
        (2, "share_property"): ["go ace ace"],
        (2, "differ_in_property"): ["go ace bee"],
        (3, "share_property"): ["go none"],
        (3, "differ_in_property"): ["go none"],
    }


def test_a_state_is_set_only_on_pieces_that_have_it():
    assert total("move: a1 to market", "market.wear = 2", "total = sum(market.wear)") == 6
    with pytest.raises(kibitz.RulesError, match="this piece has no wear"):
        total("a1.wear = 2")


def test_a_limit_names_the_step_that_broke_it():
    loaded = game("move: a1 to camp", "total += roll(6)", "move: market to camp")
    with pytest.raises(kibitz.RulesError, match="can hold 3") as caught:
        loaded.start(0).play("go")
    assert "move: market to camp" in caught.value.problems[0].span.text


def test_the_state_of_pieces_on_the_board_counts_for_repetition():
    loaded = written("""
        components: {disc: {copies: 1, state: {flipped: false}}}
        containers: {board: {type: grid, columns: 2, rows: 1, start: {disc: a1}}}
        variables: {seen: 0}
        repetition: {same: [board]}
        actions: {flip: [a1.flipped = not a1.flipped, seen = times_seen]}
        flow: [turns: flip]
    """)
    states = [after(loaded.start(0), *["flip"] * n) for n in (1, 2)]
    assert [variables(state)["seen"] for state in states] == [0, 1]
