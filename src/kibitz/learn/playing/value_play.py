"""Self-play over afterstates, in a kernel: it searches, plays, and writes targets for replay."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.learn.playing.kernels import (
    NO_CHOICES,
    PATIENCE,
    SelfPlayGames,
    count_ending,
    give_or_deal,
)
from kibitz.runtime.entry_points import HALTED
from kibitz.search import afterstates as trees
from kibitz.search.afterstates import ANSWER, FIRST, FLAGS, SEAT, SLOT, STOP, ZERO, Outlook, Search
from kibitz.search.intrinsics import call, int32_at, next_random_of
from kibitz.search.kernels import entry_point, inlined, kernel
from kibitz.search.stepping import address_of, copy, fill
from kibitz.search.value_network import Floats, Whole

_NONE = ZERO - 1


class Examples(NamedTuple):
    """The newest afterstates, as lists of inputs, in two rings."""

    starts: NDArray[np.int64]  # [example]: among all the inputs that were ever written
    counts: Whole
    seats: Whole  # how many have a target; 0 until they have
    shown: Floats  # [example, seat]: the leads that its scores give; seats count from its own
    results: Floats  # [example, seat]: these two are the targets
    leads: Floats
    rows: Whole  # [input]
    amounts: Floats
    written: NDArray[np.int64]  # examples, and inputs


class Decisions(NamedTuple):
    """One round's decisions, in order. Values are each seat's result, and then its lead."""

    seats: Whole
    examples: NDArray[np.int64]  # of the afterstate that was chosen; -1 if it ended the game
    is_later: NDArray[np.bool_]  # whether a surprise or another seat comes before the next
    best: Floats  # [decision, value]: of the best answer
    chosen: Floats
    shown: Floats  # [decision, seat]: the leads that the chosen afterstate's scores give
    ended: NDArray[np.bool_]  # before anyone else had a choice
    final: Floats
    ahead: Floats  # [seat, value]: scratch for the targets
    errors: Floats
    is_judged: NDArray[np.bool_]


class Exploring(NamedTuple):
    heat: float  # the noise in a choice, in units of the spread of the answers' worths
    slips: float  # the share of answers that are random
    branches: float  # the share of the search's other inner nodes that are learned from
    trace: float  # lambda
    discount: float  # of a later change in the lead, for each surprise or turn on the way
    is_private: bool  # whether a target may follow only its own seat's decisions


@inlined
def _uniform(games: SelfPlayGames) -> Any:
    return ((next_random_of(games.entropy, 0) >> 11) + 0.5) / 2**52


@kernel
def _go_on(search: Search, games: SelfPlayGames, answer: Any, final: Floats) -> tuple[int, bool]:
    """Give an answer (-1 deals) and go on to the next real choice, in this game or a new one.

    Returns a failure or 0, and whether the game ended. Its values are then in `final`.
    """
    rules, state, deals = search.rules, address_of(games.states), 0
    while deals < PATIENCE:
        deals += answer < 0
        code = give_or_deal(rules, games, 0, answer)
        if code < 0:
            return code, False
        if int32_at(state + rules.seat_at) < 0:
            if deals == 0:
                count_ending(rules, games, 0)
                trees.final_values(search, state, final)
            answer = -1
            continue
        games.options[0] = options = trees.list_options(search, state, games.legal[0])
        if options != 1:
            return min(options, 0), deals > 0
        answer = np.int64(games.legal[0, 0])
    return NO_CHOICES, False


@entry_point
def survey(
    search: Search, games: SelfPlayGames, stride: int, seen: Whole, seats: Whole, finals: Floats
) -> tuple[int, int]:
    """Play at random from a new deal, and encode an afterstate about every `stride` choices.

    Writes the values of the games that end. Returns a failure or 0, and how many those were.
    """
    block, state, row, ends = search.tree.block, games.states[0].view(np.int64), 0, 0
    code, _ = _go_on(search, games, _NONE, finals[0])
    while row < len(seen) and not code:
        answer = np.int64(games.legal[0, next_random_of(games.entropy, 0) % games.options[0]])
        if next_random_of(games.entropy, 0) % stride == 0:
            copy(state, block)
            seats[row] = int32_at(address_of(block) + search.rules.seat_at)
            if call(search.sight.foresee, (address_of(block), answer)) < 0:
                copy(state, block)
            call(search.rules.encode, (address_of(block), seats[row], address_of(seen[row])))
            row += 1
        code, has_ended = _go_on(search, games, answer, finals[ends])
        ends = min(ends + has_ended, len(finals) - 1)
    return code, ends


@kernel
def _record(search: Search, node: int, examples: Examples) -> Any:
    """Add a node's inputs to replay."""
    count, room = trees.list_inputs(search, node), len(examples.rows)
    if examples.written[1] % room + count > room:
        examples.written[1] += room - examples.written[1] % room
    example, first = examples.written[0] % len(examples.counts), examples.written[1] % room
    examples.starts[example], examples.counts[example] = examples.written[1], count
    examples.written[0], examples.written[1] = examples.written[0] + 1, examples.written[1] + count
    copy(search.signals.rows, examples.rows[first : first + count])
    copy(search.signals.amounts, examples.amounts[first : first + count])
    sight, tree = search.sight, search.tree
    players, seat = len(sight.leads), tree.nodes[tree.nodes[node, trees.PARENT], SEAT]
    for turn in range(players):
        lead = trees.lead_now(sight, tree.after, seat, (seat + turn) % players)
        examples.shown[example, turn] = lead
    examples.seats[example] = 0
    return example


@inlined
def _set_target(examples: Examples, example: int, seat: int, values: Floats) -> None:
    players = len(values) // 2
    for turn in range(players):
        examples.results[example, turn] = values[(seat + turn) % players]
        examples.leads[example, turn] = values[players + (seat + turn) % players]
    examples.seats[example] = players


@inlined
def _follow(tree: trees.Tree, node: int, games: SelfPlayGames, seat: int) -> int:
    """The node below that stands for the game's next choice, or -1 if the tree has none."""
    nodes = tree.nodes
    while node >= 0 and nodes[node, STOP] - nodes[node, FIRST] == 1:
        node = nodes[node, FIRST]
    if node < 0 or nodes[node, STOP] - nodes[node, FIRST] != games.options[0]:
        return -1
    for option in range(games.options[0]):
        if nodes[nodes[node, FIRST] + option, ANSWER] != games.legal[0, option]:
            return -1
    is_half_empty = 2 * tree.used[0] < len(nodes) and 2 * tree.used[1] < len(tree.states)
    return node if nodes[node, SEAT] == seat and is_half_empty else -1


@inlined
def _choose(
    tree: trees.Tree, root: int, games: SelfPlayGames, shaping: float, exploring: Exploring
) -> Any:
    first, stop, seat = tree.nodes[root, FIRST], tree.nodes[root, STOP], tree.nodes[root, SEAT]
    if _uniform(games) < exploring.slips:
        return first + next_random_of(games.entropy, 0) % (stop - first)
    noise = exploring.heat * trees.spread_of(tree, root, shaping) + 1e-7
    chosen, most = np.int64(first), -np.inf
    for child in range(first, stop):
        drawn = trees.worth(tree, child, seat, shaping)
        drawn -= noise * math.log(-math.log(_uniform(games)))
        if drawn > most:
            chosen, most = np.int64(child), drawn
    return chosen


@kernel
def write_targets(made: Decisions, examples: Examples, exploring: Exploring) -> None:
    """Give each chosen afterstate its lambda-return, less what later exploring gave away.

    A decision whose seat has not been asked again gets none.
    """
    fill(made.is_judged, 0)
    for step in range(len(made.seats) - 1, -1, -1):
        for line in range(len(made.ahead) if made.ended[step] else 0):
            copy(made.final[step], made.ahead[line])
            fill(made.errors[line], 0)
            made.is_judged[line] = True
        line = made.seats[step] * exploring.is_private
        target, errors = made.ahead[line], made.errors[line]
        is_later, players = made.is_later[step], len(made.ahead)
        for each in range(len(target)):
            target[each] += (exploring.trace if is_later else 1) * errors[each]
            if is_later and each >= players:
                gain = target[each] - made.shown[step, each - players]
                target[each] -= (1 - exploring.discount) * gain
            errors[each] = target[each] - made.chosen[step, each] if made.is_judged[line] else 0
        if made.is_judged[line] and made.examples[step] >= 0:
            _set_target(examples, made.examples[step], made.seats[step], target)
        copy(made.best[step], target)
        made.is_judged[line] = True


@entry_point
def play(
    search: Search,
    games: SelfPlayGames,
    made: Decisions,
    examples: Examples,
    outlook: Outlook,
    exploring: Exploring,
) -> Any:
    """Go on with the one game until `made` is full. Returns a failure or 0."""
    tree, nodes, state = search.tree, search.tree.nodes, games.states[0].view(np.int64)
    chosen, code, first_example = _NONE, 0, examples.written[0]
    for step in range(len(made.seats)):
        seat, old_slots = int32_at(address_of(state) + search.rules.seat_at), tree.used[1]
        root = _follow(tree, chosen, games, seat)
        if root < 0:
            root, old_slots = ZERO, 1
            code = trees.plant(search, state, False, outlook.shaping)
            if code < 0:
                return code
        trees.grow(search, root, outlook)
        chosen = _choose(tree, root, games, outlook.shaping, exploring)
        for node in range(root + 1, tree.used[0] if exploring.branches else 0):
            is_new = nodes[node, STOP] and nodes[node, SLOT] >= old_slots and node != chosen
            has_room = examples.written[0] - first_example + len(made.seats) < len(examples.counts)
            if is_new and has_room and _uniform(games) < exploring.branches:
                chooser = nodes[nodes[node, trees.PARENT], SEAT]
                _set_target(examples, _record(search, node, examples), chooser, tree.values[node])
        flags = nodes[chosen, FLAGS]
        made.seats[step] = seat
        made.examples[step] = -1 if flags & trees.ENDED else _record(search, chosen, examples)
        for each in range(made.shown.shape[1]):
            made.shown[step, each] = trees.lead_now(search.sight, tree.after, seat, each)
        copy(tree.values[root], made.best[step])
        copy(tree.values[chosen], made.chosen[step])
        answer = np.int64(nodes[chosen, ANSWER])
        code, made.ended[step] = _go_on(search, games, answer, made.final[step])
        if code:
            return code
        is_again = int32_at(address_of(state) + search.rules.seat_at) == seat
        made.is_later[step] = flags != trees.ENDED and (flags & HALTED != 0 or not is_again)
        chosen = _NONE if made.ended[step] else chosen
    write_targets(made, examples, exploring)
    return 0
