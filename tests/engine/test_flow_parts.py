"""Locals, results, offers, rounds, sides, melds and the other parts of a game's flow."""

import itertools
import random

import pytest

import kibitz
from kibitz.runtime import events
from support import after, check_failures, kinds, random_states, refusal, variables, written

TABLE = """
components:
  card: {each: {suit: [a, b], rank: 1..4}, name: "{suit}_{rank}"}
containers:
  market: {type: row, ordered: true, start: card}
  spare: row
  board: {type: grid, columns: 3, rows: 3}
variables:
  total: 0
procedures:
  double(n): [return 2 * n]
  first_over(n):
    - for c in market:
        - if c.rank > n: return c
  agrees:
    - choose: answer from [yes, no]
    - return answer == yes
  add(n): [total += n * me.seat]
flow: [turns: go]
actions:
  go:
"""


def game(*steps, players=2):
    return written(TABLE + "".join(f"    - {step}\n" for step in steps), players)


def total(*steps, move="go"):
    return variables(game(*steps).start(0).play(move))["total"]


@pytest.mark.parametrize(
    ("steps", "value"),
    [
        (["var n = 1", "for c in market: n += c.rank", "total = n"], 21),
        (["var seen = false", "if market: seen = true", "total = 1 + seen"], 2),
        (["var best = none", "for c in market: best = c", "total = best.rank"], 4),
        (["var some = market where a", "some -= a_1", "total = some.count"], 3),
        (["var some = []", "some += [c1, c2]", "some += a1", "total = some.count"], 3),
        (["var x = 1", "x = x / 2.0", "total = 1 + (x > 0)"], 2),
        (["var p = me", "p = p.next", "total = p.seat"], 2),
        (["total = double(double(3))"], 12),
        (["let c = first_over(2)", "total = c.rank"], 3),
        (["total = 1", "if first_over(9): total = 2"], 1),
        (["var n = 1", "while double(n) < 20: n += 1", "total = n"], 10),
        (["players.add(5)"], 15),
        (["move: market[2] to spare", "total = 10 * market[2].rank + sum(spare.rank)"], 32),
        (["move: market[1] to spare", "move: spare to market", "total = market[8].rank"], 1),
        (["total = 1 + (market[9] == none)"], 2),
    ],
)
def test_values(steps, value):
    assert total(*steps) == value


def test_a_loop_comes_to_what_its_steps_add():
    spread = "for c in front: [total += 1, front += neighbours(c) where it.row == 1]"
    assert total("var front = [c1]", spread) == 3


def test_a_procedure_can_ask_before_it_returns():
    steps = ("total = 1", "if agrees(): total = 2")
    assert [total(*steps, move=f"go {each}") for each in ("yes", "no")] == [2, 1]


def test_a_random_one_of_some_numbers():
    loaded = game("total = random(1..9 where it % 4 == 1)")
    assert {variables(loaded.start(seed).play("go"))["total"] for seed in range(30)} == {1, 5, 9}


def test_choosing_several_players():
    state = game("choose: 2 team from players", "total = sum(team.seat)", players=3).start(0)
    assert sorted(state.moves()) == ["go p1 p2", "go p1 p3", "go p2 p3"]
    assert variables(after(state, "go p3 p1", "go p2 p3"))["total"] == 5


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (["return 1"], "not in one"),
        (["let n = 1", "n = 2"], "var"),
        (["choose: c from market where double(it.rank) > 2"], "double"),
    ],
)
def test_mistakes(steps, message):
    assert message in str(refusal(TABLE + "".join(f"    - {step}\n" for step in steps)))


OFFERS = """
components: {card: {kinds: {shield: 1, dud: 2}}}
containers: {deck: {type: draw_pile, start: card}, hand: hand}
variables: {coins: {per: player, start: me.seat - 1}, blocks: 0, hits: 0}
actions:
  attack:
    - offer: {actions: block, to: others, else: [hits += 1], each: EACH}
  block:
    when: WHEN
    steps: [blocks = 10 * blocks + me.seat, asker.coins += 1]
flow: [shuffle: deck, deal: 1 from deck to hand, turns: {actions: attack, limit: 3}]
"""


def offers(when, each="false"):
    return written(OFFERS.replace("WHEN", when).replace("EACH", each), 3)


def test_an_offer_stops_at_the_first_who_acts():
    state = offers("true").start(0).play("attack")
    assert (state.seat, state.moves()) == (1, ["block", "decline"])
    assert variables(after(state, "decline", "decline"))["hits"] == 1
    blocked = state.play("block")
    assert (blocked.moves(), variables(blocked)["coins[p1]"]) == (["attack"], 1)


def test_an_offer_to_each_goes_on():
    state = after(offers("true", "true").start(0), "attack", "block", "block")
    assert (variables(state)["blocks"], variables(state)["hits"]) == (23, 0)


def test_a_seat_that_plainly_cannot_act_is_skipped():
    assert offers("coins >= 2").start(0).play("attack").seat == 2


@pytest.mark.parametrize("when", ["shield in hand", "coins >= 1 and shield in hand"])
def test_skipping_gives_no_secret_away(when):
    loaded = offers(when)
    assert {loaded.start(seed).play("attack").seat for seed in range(12)} == {1}
    assert check_failures(loaded) == []


DRAFT = """
components: {card: {each: {rank: 1..12}}}
containers: {deck: {type: draw_pile, start: card}, hand: hand, kept: {type: row, per: player}}
variables: {picks: {per: player, resets: round}}
flow:
  - shuffle: deck
  - deal: 3 from deck to hand
  - round:
      until: not p1.hand
      steps:
        - simultaneous: [choose: c from hand, move: c to kept, picks += 1]
        - rotate: hand to WAY
scoring: {score: {cards: sum(kept.rank), rounds: round}}
"""


@pytest.mark.parametrize(("way", "shift"), [("next", 1), ("previous", 2)])
def test_hands_go_round_and_a_giver_remembers_them(way, shift):
    loaded = written(DRAFT.replace("WAY", way), 3)
    state = loaded.start(1)
    rest = [kinds(state, f"hand[p{seat}]")[1:] for seat in (1, 2, 3)]
    for _ in range(3):
        state = state.play(state.moves()[0])
    assert [kinds(state, f"hand[p{(seat + shift) % 3 + 1}]") for seat in range(3)] == rest
    assert kinds(state.view(0), f"hand[p{shift + 1}]") == rest[0]
    assert kinds(state.view(0), f"hand[p{4 - shift}]") == [None, None]
    assert (variables(state)["round"], variables(state)["picks[p1]"]) == (2, 0)
    assert {events.RoundEnded, events.RoundBegan} <= set(map(type, state.last_events))
    assert check_failures(loaded) == []


def test_a_score_has_parts():
    *_, end = random_states(written(DRAFT.replace("WAY", "next"), 3), 0)
    assert end.score_parts == [{"cards": score - 3, "rounds": 3} for score in end.scores]


def test_labels_for_rounds_and_scores_are_no_part_of_the_fingerprint():
    plain = """
        variables: {points: {per: player}}
        flow: [repeat: {times: 2, steps: [each_player: [points += 1]]}]
        scoring: {score: 2 * points}
    """
    labelled = plain.replace("times: 2", "times: 2, round: deal")
    labelled = written(labelled.replace("2 * points", "2 * points, parts: {a: points, b: points}"))
    assert labelled.fingerprint == written(plain).fingerprint
    assert labelled.start(0).score_parts == [{"a": 2, "b": 2}] * 2


MOST = """
variables: {at: {max: 9}}
actions:
  go:
    - var used = 0
    - repeat 2:
        - choose: step from [1, 2, 4] where at + it in [1, 2, 3, 4], if possible
        - if step > 0: [at += step, used += 1]
    - most: MOST
flow: [turns: {actions: go, limit: 1}]
"""


@pytest.mark.parametrize("most", ["used", "used of 2", "used of 5"])
def test_doing_as_much_as_can_be_done(most):
    state = written(MOST.replace("MOST", most)).start(0)
    assert sorted(variables(state.play(move))["at"] for move in state.moves()) == [2, 3, 4]
    for move in ("go 1 2", "go 2 1"):
        assert variables(state.play(move))["at"] == 3
    with pytest.raises(kibitz.IllegalMove, match="Another move makes used higher"):
        state.play("go 4")


SIDES = """
sides: SIDES
variables: {points: {per: player}, tricks: {per: side}}
actions:
  score: [points += me.seat, tricks += partners.count + 10 * rivals.count]
  triumph: [win: me]
  resign: [lose: me]
flow: [turns: {actions: [score, triumph, resign], once: true}]
scoring: {score: points}
"""


def sides(declared="{ns: [p1, p3], ew: [p2, p4]}", players=4):
    return written(SIDES.replace("SIDES", declared), players)


def test_a_number_of_sides_allows_a_smaller_game():
    alone = sides("2", "1..4")
    assert (alone.players, alone.start(0).play("triumph").returns) == (1, [1])
    with pytest.raises(kibitz.RulesError, match="from 1 to 4"):
        sides("5", "1..4")


@pytest.mark.parametrize(
    ("moves", "returns"),
    [
        (["triumph"], [1, -1, 1, -1]),
        (["score", "resign"], [1, -1, 1, -1]),
        (["score"] * 4, [-1, 1, -1, 1]),
    ],
)
def test_a_side_wins_together(moves, returns):
    assert after(sides().start(0), *moves).returns == returns
    assert after(sides("2").start(0), *moves).returns == returns


def test_a_side_shares_its_variables():
    found = variables(after(sides().start(0), "score", "score", "score"))
    assert (found["tricks[ns]"], found["tricks[ew]"]) == (42, 21)


def test_one_side_is_co_operative():
    state = sides("1", 3).start(0)
    assert (state.play("triumph").returns, state.play("resign").returns) == ([1] * 3, [-1] * 3)


def test_sixteen_players():
    loaded = sides("4", 16)
    assert after(loaded.start(0), *["score"] * 16).returns == [-1, -1, -1, 1] * 4
    assert check_failures(loaded) == []


MELDS = """
components: {card: {each: {suit: [s, h, d, c], rank: 1..6}, name: "{suit}{rank}"}}
containers:
  deck: {type: draw_pile, start: card}
  hand: {type: row, per: player}
  melds: groups
patterns:
  meld:
    - {same: rank, size: 3..4}
    - {same: suit, run_of: rank, size: 3 or more}
definitions:
  is_meld(m): meld(m)
variables: {left: 0, slowly: 0}
actions:
  lay: [choose: cards from hand as meld, move: cards to melds]
  add:
    - choose: c from hand
    - choose: group from melds where meld(it + c)
    - move: c to group
  rest: {pass: true}
flow:
  - shuffle: deck
  - deal: 10 from deck to hand
  - left = sum(best_partition(p1.hand, meld, it.rank).rank)
  - slowly = sum(best_partition(p1.hand, is_meld, it.rank).rank)
  - turns: {actions: [lay, add, rest], limit: 6}
"""


def melds_among(cards):
    for size in range(3, len(cards) + 1):
        for some in itertools.combinations(cards, size):
            suits, ranks = {c[0] for c in some}, sorted(int(c[1]) for c in some)
            is_run = len(suits) == 1 and ranks[-1] - ranks[0] == size - 1
            if is_run or len(set(ranks)) == 1:
                yield frozenset(some)


def least_left(cards, melds):
    fitting = (least_left(cards - meld, melds) for meld in melds if meld <= cards)
    return min(fitting, default=sum(int(card[1]) for card in cards))


def test_melds_agree_with_trying_every_set():
    loaded, added = written(MELDS), 0
    for seed in range(25):
        state, rng = loaded.start(seed), random.Random(seed)
        hand = kinds(state, "hand[p1]")
        melds = set(melds_among(hand))
        laid = [move for move in state.moves() if move.startswith("lay")]
        assert {frozenset(move.split()[1:]) for move in laid} == melds
        assert len(laid) == len(melds)
        found = variables(state)
        assert found["left"] == found["slowly"] == least_left(frozenset(hand), melds)
        if laid:
            state = state.play(move := rng.choice(laid))
            fitting = {
                card
                for card in kinds(state, "hand[p2]")
                if frozenset(group := [*move.split()[1:], card]) in melds_among(group)
            }
            assert {m.split()[1][:2] for m in state.moves() if m.startswith("add")} == fitting
            added += len(fitting)
    assert added
    assert check_failures(loaded) == []
