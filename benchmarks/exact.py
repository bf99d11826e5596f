"""Judging an agent against what is known exactly: every line, a solver, a best response."""

import itertools
from pathlib import Path

import numpy as np

import kibitz

RANKS = ["jack", "queen", "king"]


def lines_lost(seat):
    """Of all the ways to play against it from either side: how many it loses, and of how many."""
    lost = lines = 0
    for player in (0, 1):
        states = [seat.game.start(0)]
        while states:
            lines += sum(state.over for state in states)
            lost += sum(state.over and state.returns[player] < 0 for state in states)
            own = [state for state in states if state.seat == player]
            moves = seat.choose_many([state.view(player) for state in own])
            theirs = [state for state in states if state.seat == 1 - player]
            states = [state.play(move.move) for state, move in zip(own, moves, strict=True)]
            states += [state.play(move) for state in theirs for move in state.moves()]
    return lost, lines


def connect_four_errors(seat, folder, most=1000):
    """By set of positions, whether each move worsened the result that bitbully proves."""
    import bitbully

    solver, errors = bitbully.BitBully(opening_book="default"), {}
    paths = sorted(Path(folder).glob("*.txt"))
    if not paths:
        raise SystemExit(f"there are no sets of positions (*.txt) in {folder}")
    for path in paths:
        rows = [line.split() for line in path.read_text().splitlines()[:most]]
        states = []
        for columns, _ in rows:
            states.append(seat.game.start(0))
            for column in columns:
                states[-1] = states[-1].play(column)
        chosen = seat.choose_many([state.view(state.seat) for state in states])
        errors[path.stem] = [
            _is_error(solver, bitbully.Board([int(c) - 1 for c in columns]), int(score), made.move)
            for (columns, score), made in zip(rows, chosen, strict=True)
        ]
    return errors


def _is_error(solver, board, best, move):
    return best >= 0 and np.sign(solver.score_move(board, int(move) - 1)) < np.sign(best)


def exploitability(seat):
    """Of its sampled policy in Kuhn or Leduc poker, in chips a hand, as OpenSpiel computes it."""
    import pyspiel
    from open_spiel.python.algorithms import exploitability as computing
    from open_spiel.python.policy import TabularPolicy

    game, peer = seat.game, pyspiel.load_game(seat.game.name)
    copies, dealt = (1, 2) if game.name == "kuhn_poker" else (2, 3)
    starts, table, filled = _starts_by_deal(game, dealt), TabularPolicy(peer), set()

    def fill(ours, theirs, cards):
        while theirs.is_chance_node():
            theirs, cards = theirs.child(cards[0]), cards[1:]
        if theirs.is_terminal():
            return
        actions = {theirs.action_to_string(each).lower(): each for each in theirs.legal_actions()}
        if (key := theirs.information_state_string()) not in filled:
            filled.add(key)
            weights = seat.evaluate(ours.view(ours.seat)).policy
            table.policy_for_key(key)[list(actions.values())] = [weights[m] for m in actions]
        for move, action in actions.items():
            fill(ours.play(move), theirs.child(action), cards)

    for cards in itertools.permutations(range(3 * copies), dealt):
        fill(starts[tuple(RANKS[c // copies] for c in cards)], peer.new_initial_state(), cards)
    assert filled == set(table.state_lookup)
    uniform = computing.exploitability(peer, TabularPolicy(peer))
    return computing.exploitability(peer, table), uniform


def _starts_by_deal(game: kibitz.Game, dealt):
    """A deal is the two hands and, in Leduc, the card that two calls turn up."""
    found = {}
    for seed in range(600):
        start = game.start(seed)
        later = start.play("call").play("call") if dealt == 3 else start
        places = [(0, "hand[p1]"), (1, "hand[p2]"), (0, "table")][:dealt]
        deal = tuple(_card(later.view(seat), name) for seat, name in places)
        found.setdefault(deal, start)
    return found


def _card(view, container):
    return view.to_json()["containers"][container]["pieces"][0]["kind"]
