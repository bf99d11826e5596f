"""Hanabi against OpenSpiel's, its samples against the hints given, and its strategy."""

import random
import re

import pyspiel
import pytest

import kibitz
from support import kinds, shelf, variables

COLOURS = {"R": "red", "Y": "yellow", "G": "green", "W": "white", "B": "blue"}
CARDS = [f"{colour}{rank}" for colour in COLOURS.values() for rank in range(1, 6)]

every_table = pytest.mark.parametrize("players", [2, 3, 4, 5])


def hands(state):
    """Each seat's cards from position 1, which is the oldest."""
    return [kinds(state, f"hand[p{seat + 1}]")[::-1] for seat in range(state.game.players)]


def pick(state, rng, slips):
    """A card that fits, if there is one. But for some `slips`, no other card is played."""
    moves = state.moves()
    if rng.random() < slips:
        return rng.choice(moves)
    for position, card in enumerate(hands(state)[state.seat], 1):
        if int(card[-1]) == len(kinds(state, f"firework[{card[:-1]}]")) + 1:
            return f"play {position}"
    hints = [move for move in moves if move.startswith("hint")]
    discards = [move for move in moves if move.startswith("discard")]
    return rng.choice(hints if hints and rng.random() < 0.8 else discards or hints)


def in_our_words(theirs, action):
    text = theirs.action_to_string(action)
    if hint := re.fullmatch(r"\(Reveal player \+(\d) \w+ (\w)\)", text):
        friend = (theirs.current_player() + int(hint[1])) % theirs.num_players()
        return f"hint p{friend + 1} {COLOURS.get(hint[2], hint[2])}"
    verb, position = text.strip("()").split()
    return f"{verb.lower()} {int(position) + 1}"


@every_table
def test_whole_games_match_openspiel(players):
    peer, endings = pyspiel.load_game("hanabi", {"players": players}), set()
    for seed in range(16):
        rng, ours = random.Random(seed), shelf("hanabi", players).start(seed)
        theirs = peer.new_initial_state()
        for hand in hands(ours):
            for card in hand:
                theirs.apply_action(CARDS.index(card))
        while not theirs.is_terminal():
            assert ours.seat == theirs.current_player()
            legal = {in_our_words(theirs, action): action for action in theirs.legal_actions()}
            assert sorted(ours.moves()) == sorted(legal)
            seat, move = ours.seat, pick(ours, rng, slips=[0, 0, 0.1, 1][seed % 4])
            ours = ours.play(move)
            theirs.apply_action(legal[move])
            if theirs.is_chance_node():
                theirs.apply_action(CARDS.index(hands(ours)[seat][-1]))
        assert ours.over
        assert ours.scores == theirs.returns()
        assert ours.returns == pytest.approx([score / 12.5 - 1 for score in ours.scores], abs=1e-3)
        endings.add("fuse" if variables(ours)["fuse"] == 0 else ours.scores[0] == 25)
    assert endings == {"fuse", True, False}


@every_table
def test_samples_keep_every_hint(players):
    for seed in range(2):
        rng, state = random.Random(seed), shelf("hanabi", players).start(seed)
        allowed = [[set(CARDS) for _ in hand] for hand in hands(state)]
        while not state.over:
            for observer in (*range(players), None):
                sample = state.view(observer).sample(state.move_count)
                for hand, own in zip(hands(sample), allowed, strict=True):
                    assert all(card in cards for card, cards in zip(hand, own, strict=True))
            seat, move = state.seat, pick(state, rng, slips=0.02)
            unseen = {*hands(state)[seat], *kinds(state, "deck")}
            shown = state.view(seat).to_json()["containers"][f"hand[p{seat + 1}]"]["pieces"]
            for card, piece, cards in zip(
                hands(state)[seat], shown[::-1], allowed[seat], strict=True
            ):
                assert {card} <= set(piece.get("may_be", unseen)) <= cards
            state, (verb, *words) = state.play(move), move.split()
            if verb == "hint":
                friend, meant = int(words[0][1:]) - 1, {card for card in CARDS if words[1] in card}
                for card, cards in zip(hands(state)[friend], allowed[friend], strict=True):
                    cards.intersection_update(meant if card in meant else set(CARDS) - meant)
            else:
                del allowed[seat][int(words[0]) - 1]
                allowed[seat] += [set(CARDS)] * (len(hands(state)[seat]) - len(allowed[seat]))
        assert state.move_count > 30


def test_the_strategy_plays_from_hints():
    game, scores = shelf("hanabi"), []
    for seed in range(4):
        seat, state = kibitz.seat("policy:careful", game, seed=seed), game.start(seed)
        while not state.over:
            state = state.play(seat.choose(state.view(state.seat)).move)
        scores.append(state.scores[0])
    assert sum(scores) > 4 * 15
