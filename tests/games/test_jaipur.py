"""Jaipur against its plain twin, which is dealt by a second writing of the frozen generator."""

import hashlib
import random
from collections import Counter

import pytest

from support import kinds, shelf, variables
from twins import jaipur

WORD = 2**64 - 1


def mix(x):
    x &= WORD
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & WORD
    x = (x ^ x >> 27) * 0x94D049BB133111EB & WORD
    return x ^ x >> 31


class FrozenChance:
    """The documented scheme: a stream for each seed, name, owner and use."""

    def __init__(self, seed):
        self.seed, self.uses = seed, Counter()

    def _stream(self, name, owner):
        digest = hashlib.sha256(repr((name,)).encode()).digest()
        key = mix(self.seed + int.from_bytes(digest[:8], "little"))
        state = mix(key + (owner << 32) + self.uses[name, owner])
        self.uses[name, owner] += 1

        def below(stop):
            nonlocal state
            state += 0x9E3779B97F4A7C15
            return (mix(state) >> 32) * stop >> 32

        return below

    def below(self, stop):
        return self._stream("random players", 2)(stop)

    def shuffle(self, pile):
        is_deck = isinstance(pile[0], str)
        below = self._stream("deck", 0) if is_deck else self._stream("bonus_piles", min(pile) // 4)
        pile.sort(key=str)
        for last in reversed(range(1, len(pile))):
            other = below(last + 1)
            pile[last], pile[other] = pile[other], pile[last]


def assert_same_table(state, twin):
    table = state.to_json()["containers"]

    def held(name):
        return [piece["kind"] for piece in table[name]["pieces"]]

    assert held("deck") == twin["deck"][::-1]
    assert held("market") == twin["market"]
    for seat, player in twin["players"].items():
        assert held(f"hand[{seat}]") == player["hand"]
        assert len(held(f"herd[{seat}]")) == player["herd"]
        assert variables(state)[f"seals[{seat}]"] == twin["seals"][seat]
    assert state.scores == list(jaipur.round_scores(twin).values())


@pytest.mark.parametrize("seed", range(6))
def test_a_match_agrees_with_the_twin_move_for_move(seed):
    rng, chance = random.Random(seed), FrozenChance(seed)
    state, twin = (
        shelf("jaipur").start(seed=seed),
        jaipur.initial_state(chance, {"seats": ["p1", "p2"]}),
    )
    while not jaipur.is_terminal(twin):
        assert f"p{state.seat + 1}" == jaipur.to_move(twin)
        actions = jaipur.legal_actions(twin)
        if len(actions) < 40 or state.move_count % 5 == 0:  # spelling hundreds of exchanges is slow
            assert sorted(state.moves()) == sorted(actions)
        # Some matches hoard, for large sales; one only exchanges, to reach the turn limit.
        liked = {0: "exchange", 1: "take", 2: "take", 3: "camels"}.get(seed, "")
        action = rng.choice([each for each in actions if each.startswith(liked)] or actions)
        state, twin = state.play(action), jaipur.apply(twin, action, chance)
        assert_same_table(state, twin)
    assert state.returns == [1 if seals == 2 else -1 for seals in jaipur.scores(twin).values()]


def test_a_card_taken_from_the_market_stays_known():
    state = shelf("jaipur").start(seed=1)
    me, before = state.seat, kinds(state.view(None), f"hand[p{state.seat + 1}]")
    assert set(before) == {None}
    view = state.play("take diamond").view(1 - me)
    assert kinds(view, f"hand[p{me + 1}]") == ["diamond", *before]
    for seed in range(20):
        hand = kinds(view.sample(seed), f"hand[p{me + 1}]")
        assert "diamond" in hand
        assert "camel" not in hand


def test_a_rivals_bonus_token_shows_only_its_back():
    state = next(
        start.play(move)
        for start in map(shelf("jaipur").start, range(100))
        for move in start.moves()
        if move.startswith("sell") and len(move.split()) == 4
    )
    seller = 1 - state.seat
    rival = state.view(state.seat)
    (token,) = rival.to_json()["containers"][f"bonuses[p{seller + 1}]"]["pieces"]
    assert token == {"kind": None, "back": "bonus_token (sale_size 3)"}
    assert 1 <= state.scores[seller] - rival.scores[seller] <= 3
    assert state.view(seller).scores == state.scores
    drawn = {kinds(rival.sample(seed), f"bonuses[p{seller + 1}]")[0] for seed in range(40)}
    assert drawn == {"bonus_1", "bonus_2", "bonus_3"}


def test_the_hand_limit_is_a_number():
    game = shelf("jaipur", hand_limit=5)
    state = next(
        s for s in map(game.start, range(50)) if len(kinds(s, f"hand[p{s.seat + 1}]")) == 5
    )
    assert not any(move.startswith("take") for move in state.moves())
