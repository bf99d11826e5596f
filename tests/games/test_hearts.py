"""Hearts against OpenSpiel's, and its samples against what the table has seen."""

import itertools
import random

import pyspiel

from support import kinds, shelf, variables

DIRECTIONS = {"keep": 0, "left": 1, "across": 2, "right": 3}  # OpenSpiel's first chance outcome
RANKS = [*map(str, range(2, 11)), *"JQKA"]
CARDS = [f"{rank}_{suit}" for rank in RANKS for suit in ("clubs", "diamonds", "hearts", "spades")]
POINTS = {"Q_spades": 13, **{f"{rank}_hearts": 1 for rank in RANKS}}


def hands(state):
    return [kinds(state, f"hand[p{seat}]") for seat in range(1, 5)]


def suit(card):
    return card.partition("_")[2]


def same_deal(ours):
    theirs = pyspiel.load_game("hearts").new_initial_state()
    theirs.apply_action(DIRECTIONS[variables(ours)["direction"]])
    for card in itertools.chain(*zip(*hands(ours), strict=True)):
        theirs.apply_action(CARDS.index(card))
    return theirs


def random_line(start, rng, tries):
    """The cards of a random deal; of the first in so many tries that shoots the moon, if any."""
    for _ in range(tries):
        state = start.clone()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
        if sum(state.returns()) == 26:
            break
    return [CARDS[action] for action in state.history()[len(start.history()) :]]


def compare_deal(ours, rng, tries):
    """Play a deal in both, and return our state after it and each seat's points for it."""
    theirs, before = same_deal(ours), ours.scores
    line = iter(random_line(theirs, rng, tries))
    while not theirs.is_terminal():
        assert ours.seat == theirs.current_player()
        moves = {frozenset(move.split()[1:]): move for move in ours.moves()}
        legal = [CARDS[action] for action in theirs.legal_actions()]
        size = 3 if ours.moves()[0].startswith("pass") else 1
        assert moves.keys() == set(map(frozenset, itertools.combinations(legal, size)))
        cards = list(itertools.islice(line, size))
        ours = ours.play(moves[frozenset(cards)])
        for card in cards:
            theirs.apply_action(CARDS.index(card))
    points = [after - earlier for after, earlier in zip(ours.scores, before, strict=True)]
    assert points == [26 - each for each in theirs.returns()]
    return ours, points


def test_whole_games_match_openspiel():
    totals = set()
    for seed, tries in enumerate([1, 1, 1, 100]):
        rng, state = random.Random(seed), shelf("hearts").start(seed)
        for direction in itertools.cycle(["left", "right", "across", "keep"]):
            assert variables(state)["direction"] == direction
            state, points = compare_deal(state, rng, tries)
            totals.add(sum(points))
            assert state.over == (max(state.scores) >= 100)
            if state.over:
                break
        assert state.returns == [1 if s == min(state.scores) else -1 for s in state.scores]
    assert totals == {26, 78}


def shown_missing(card, led, trick, is_broken):
    """The cards that a player cannot hold, since they played this one."""
    missing = set()
    if led and suit(card) != led:
        missing |= {each for each in CARDS if suit(each) == led}
    if led and trick == 0 and card in POINTS:
        missing |= set(CARDS) - set(POINTS)
    if not led and suit(card) == "hearts" and not is_broken:
        missing |= {each for each in CARDS if suit(each) != "hearts"}
    return missing


def test_samples_keep_every_void_and_every_card_passed():
    rng, state, voids = random.Random(0), shelf("hearts").start(0), 0
    while not state.over:
        passed = [set() for _ in range(4)]
        while state.moves()[0].startswith("pass"):
            move = rng.choice(state.moves())
            passed[state.seat], state = set(move.split()[1:]), state.play(move)
        missing, played = [set() for _ in range(4)], []
        for turn in range(52):
            real = hands(state)
            for observer in (*range(4), None):
                sampled = hands(state.view(observer).sample(turn))
                for seat in range(4):
                    assert missing[seat].isdisjoint(sampled[seat])
                    if observer is not None:
                        assert passed[observer] & set(real[seat]) <= set(sampled[seat])
            move = rng.choice(state.moves())
            card, led = move.split()[1], turn % 4 and suit(played[turn - turn % 4])
            is_broken = not POINTS.keys().isdisjoint(played)
            missing[state.seat] |= shown_missing(card, led, turn // 4, is_broken)
            played.append(card)
            state = state.play(move)
        voids += sum(map(bool, missing))
    assert voids > 20
