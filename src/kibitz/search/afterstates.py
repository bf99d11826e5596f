"""Best-first search over afterstates, with a value network in the loop.

An answer's afterstate is the position that follows it, as far as its seat can foresee. The tree
goes on through questions until a surprise: a roll, a draw, or in a game with secrets a rival's
turn. Values are backed up as each seat's best choice, so they never rest on what it cannot know.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.runtime.entry_points import HALTED, UNFINISHED
from kibitz.search.intrinsics import call, int32_at
from kibitz.search.kernels import entry_point, inlined, kernel
from kibitz.search.stepping import GameCalls, address_of, copy, fill, result_of
from kibitz.search.value_network import (
    GAIN,
    Floats,
    Layers,
    Ramps,
    Signals,
    Whole,
    forward,
    list_changes,
    list_row,
    result_of_heads,
)
from kibitz.search.vectors import gather_wide

ZERO: Any = np.int64(0)  # for a literal 0, Numba would compile a kernel again
_LATER = 0.999  # of a value one answer on, so that a sure win is not put off

# The columns of `Tree.nodes`. WORK counts the nodes below, and VISITS those that have children.
PARENT, ANSWER, FLAGS, FIRST, STOP, SLOT, SEAT, WORK, VISITS, IS_SETTLED = range(10)
NODE_COLUMNS = 10
ENDED = 4  # a flag beside `foresee`'s: the game is over, or a rule has failed


class Foresight(NamedTuple):
    """What the search needs of a game, beyond `GameCalls`, whose `encode` gives every feature."""

    foresee: int
    encode_position: int
    scores: int
    moving: int  # how many of the features `encode_position` gives
    features: int
    scores_at: int  # the feature with the observer's score, before the others'; -1 if none
    leads: Floats  # [seat, seat]: each seat's lead, from the scores
    facts: tuple[int, int]  # the words of a block that `foresee` leaves alone
    most_seats: int  # that the network has outputs for
    withheld: NDArray[np.bool_]  # [answer]: not weighed, while any other is legal


class Outlook(NamedTuple):
    """How a search weighs its nodes."""

    budget: int  # afterstates to value, though a root always has all its answers valued
    breadth: int  # so many more for each of the root's answers that leaves its action unfinished
    shaping: float  # the weight of a seat's final lead, beside its result
    doubt: float  # how far a node's worth usually moves when it is looked into


class Tree(NamedTuple):
    nodes: Whole  # [node, column]
    values: Floats  # [node]: each seat's expected result, and then its final lead
    used: NDArray[np.int64]  # nodes, slots, and how many inputs hold all through the tree
    states: NDArray[np.int64]  # [slot, word]: of each node that has children, less the facts
    block: NDArray[np.int64]  # where answers are tried; it has the root's facts
    legal: NDArray[np.uint16]
    before: Whole  # the features of the node whose children are being valued
    after: Whole
    common_rows: Whole  # the inputs that hold all through the tree
    common_amounts: Floats
    common_sums: Floats
    parent_sums: Floats
    scores: NDArray[np.int64]
    moved: NDArray[np.float64]  # how many nodes were looked into, and their changes squared


class Search(NamedTuple):
    rules: GameCalls
    sight: Foresight
    ramps: Ramps
    layers: Layers
    signals: Signals
    tree: Tree


@inlined
def _copy_block(sight: Foresight, source: Any, target: Any) -> None:
    copy(source[: sight.facts[0]], target[: sight.facts[0]])
    copy(source[sight.facts[1] :], target[sight.facts[1] :])


@inlined
def list_options(search: Search, state: int, legal: NDArray[np.uint16]) -> Any:
    """List the answers that are to be weighed. Gives how many, or a failure."""
    options, kept = call(search.rules.legal, (state, address_of(legal))), 0
    for option in range(options):
        if not search.sight.withheld[legal[option]]:
            legal[kept], kept = legal[option], kept + 1
    return kept if kept else options


@inlined
def worth(tree: Tree, node: int, seat: int, shaping: float) -> Any:
    return tree.values[node, seat] + shaping * tree.values[node, tree.values.shape[1] // 2 + seat]


@inlined
def _foresee(search: Search, node: int) -> Any:
    """Put a node's afterstate in the block. Gives its flags, or a failure."""
    tree = search.tree
    _copy_block(search.sight, tree.states[tree.nodes[tree.nodes[node, PARENT], SLOT]], tree.block)
    return call(search.sight.foresee, (address_of(tree.block), tree.nodes[node, ANSWER]))


@inlined
def _encode(search: Search, seat: int, features: Whole) -> Any:
    block = address_of(search.tree.block)
    return call(search.sight.encode_position, (block, seat, address_of(features)))


@inlined
def _list_answer(search: Search, node: int, seat: int, count: int) -> Any:
    """List the inputs that say how a node was reached, where its position may not show that."""
    ramps, nodes = search.ramps, search.tree.nodes
    flags, answer = nodes[node, FLAGS], nodes[node, ANSWER]
    if flags & HALTED:
        count = list_row(ramps.halted, search.signals, count)
        count = list_row(ramps.actions[answer], search.signals, count)
    if flags & UNFINISHED:
        count = list_row(ramps.answers[seat, answer], search.signals, count)
    return count


@inlined
def lead_now(sight: Foresight, features: Whole, observer: int, seat: int) -> Any:
    players, lead = len(sight.leads), np.float32(0)
    for turn in range(players if sight.scores_at >= 0 else 0):
        other = observer + turn - players * (observer + turn >= players)
        lead += sight.leads[seat, other] * features[sight.scores_at + turn]
    return lead


@kernel
def final_values(search: Search, state: int, values: Floats) -> None:
    """Write each seat's result and lead, for a game that is over."""
    sight, scores, players = search.sight, search.tree.scores, len(search.sight.leads)
    is_scored = sight.scores_at >= 0 and call(sight.scores, (state, -1, address_of(scores))) >= 0
    for seat in range(players):
        values[seat], values[players + seat] = result_of(search.rules, state, seat), 0
        for other in range(players if is_scored else 0):
            values[players + seat] += sight.leads[seat, other] * scores[other] / 1000


@inlined
def _value(search: Search, node: int, seat: int) -> None:
    """Value a new node, as the seat that chooses it sees it."""
    sight, tree, signals = search.sight, search.tree, search.signals
    block, values, players = address_of(tree.block), tree.values[node], len(sight.leads)
    flags = _foresee(search, node)
    is_over = flags >= 0 and not flags & HALTED and int32_at(block + search.rules.seat_at) < 0
    if is_over:
        flags = ENDED
        final_values(search, block, values)
    elif flags < 0 or _encode(search, seat, tree.after) < 0:
        flags = ENDED  # playing the answer will say what is wrong with the rules
        fill(values, 0)
    tree.nodes[node, FLAGS], tree.nodes[node, IS_SETTLED] = flags, flags & (HALTED | ENDED) != 0
    if flags == ENDED:
        return
    count = list_changes(
        search.ramps, seat, tree.before, tree.after, (ZERO, sight.moving), signals, ZERO
    )
    copy(tree.parent_sums, signals.sums)
    forward(search.layers, signals, _list_answer(search, node, seat, count))
    seats = sight.most_seats
    for turn in range(players):
        each = seat + turn - players * (seat + turn >= players)
        lead = lead_now(sight, tree.after, seat, each) + signals.outputs[GAIN * seats + turn]
        values[each] = result_of_heads(signals.outputs, seats, turn, lead)
        values[players + each] = lead


@kernel
def _expand(search: Search, node: int) -> Any:
    """Value each legal answer of the node that is in the block. Gives how many, or a failure."""
    tree, ramps, signals, nodes = search.tree, search.ramps, search.signals, search.tree.nodes
    block, first = address_of(tree.block), tree.used[0]
    seat = int32_at(block + search.rules.seat_at)
    options = list_options(search, block, tree.legal)
    code = min(options, _encode(search, seat, tree.before) if node else 0)
    if code < 0:
        return code
    _copy_block(search.sight, tree.block, tree.states[tree.used[1]])
    nodes[node, FIRST], nodes[node, STOP] = first, first + options
    nodes[node, SLOT], nodes[node, SEAT] = tree.used[1], seat
    tree.used[0], tree.used[1] = first + options, tree.used[1] + 1
    span = (ZERO, search.sight.moving)
    count = list_changes(ramps, seat, ramps.usual[seat], tree.before, span, signals, ZERO)
    copy(tree.common_sums, tree.parent_sums)
    gather_wide(tree.parent_sums, search.layers.first, signals.rows, signals.amounts, count)
    for option in range(options):
        fill(nodes[first + option], 0)
        nodes[first + option, PARENT], nodes[first + option, ANSWER] = node, tree.legal[option]
        _value(search, first + option, seat)
    return options


@kernel
def best_child(tree: Tree, node: int, shaping: float, doubt: float) -> int:
    """The child that is worth most to the seat that is asked, with a bonus for being unexplored."""
    nodes, best, most = tree.nodes, -1, -np.inf
    spread = doubt * math.sqrt(math.log(2 + nodes[node, VISITS])) if doubt else 0.0
    for child in range(nodes[node, FIRST], nodes[node, STOP]):
        hope = worth(tree, child, nodes[node, SEAT], shaping)
        if not nodes[child, IS_SETTLED]:
            hope += spread / math.sqrt(1 + nodes[child, VISITS])
        if hope > most or best < 0:
            best, most = child, hope
    return best


@kernel
def _back_up(tree: Tree, node: int, root: int, work: int, shaping: float) -> None:
    while True:
        best = best_child(tree, node, shaping, 0.0)
        for each in range(tree.values.shape[1]):
            tree.values[node, each] = _LATER * tree.values[best, each]
        tree.nodes[node, WORK] += work
        tree.nodes[node, VISITS] += 1
        if node == root:
            return
        node = tree.nodes[node, PARENT]


@kernel
def plant(search: Search, state: NDArray[np.int64], samples: bool, shaping: float) -> Any:
    """Begin a tree at node 0. A player `samples` its view first, so that it cannot cheat."""
    rules, tree, ramps, signals = search.rules, search.tree, search.ramps, search.signals
    block = address_of(tree.block)
    copy(state, tree.block)
    seat = int32_at(block + rules.seat_at)
    code = call(rules.sample, (block, seat, 0)) if rules.sample and samples else 0
    if code >= 0:
        code = call(rules.encode, (block, seat, address_of(tree.before)))
    if code < 0:
        return code
    span = search.sight.moving, search.sight.features
    count = list_changes(ramps, seat, ramps.usual[seat], tree.before, span, signals, ZERO)
    for row in ramps.always:
        count = list_row(row, signals, count)
    copy(signals.rows, tree.common_rows[:count])
    copy(signals.amounts, tree.common_amounts[:count])
    fill(tree.common_sums, 0)
    gather_wide(tree.common_sums, search.layers.first, signals.rows, signals.amounts, count)
    tree.used[0], tree.used[1], tree.used[2] = 1, 0, count
    fill(tree.nodes[0], 0)
    code = _expand(search, ZERO)
    if code >= 0:
        _back_up(tree, ZERO, ZERO, code, shaping)
    return code


@inlined
def has_room(tree: Tree) -> bool:
    is_roomy = tree.used[0] + len(tree.legal) <= len(tree.nodes) and tree.used[1] < len(tree.states)
    return bool(is_roomy)


@kernel
def grow(search: Search, root: int, outlook: Outlook) -> None:
    """Look into the likeliest lines below a node, until the budget is spent or the best is sure."""
    tree, nodes = search.tree, search.tree.nodes
    budget = outlook.budget
    for child in range(nodes[root, FIRST], nodes[root, STOP]):
        budget += outlook.breadth * (nodes[child, FLAGS] == UNFINISHED)
    while nodes[root, WORK] < budget and has_room(tree) and not nodes[root, IS_SETTLED]:
        node = root
        while nodes[node, STOP] and not nodes[node, IS_SETTLED]:
            node = best_child(tree, node, outlook.shaping, outlook.doubt)
        if nodes[node, IS_SETTLED]:
            nodes[nodes[node, PARENT], IS_SETTLED] = 1
            continue
        chooser = nodes[nodes[node, PARENT], SEAT]
        guessed = worth(tree, node, chooser, outlook.shaping)
        work = _expand(search, node) if _foresee(search, node) >= 0 else -1
        if work < 0:
            nodes[node, IS_SETTLED] = 1
            continue
        _back_up(tree, node, root, work, outlook.shaping)
        tree.moved[0] += 1
        tree.moved[1] += (worth(tree, node, chooser, outlook.shaping) - guessed) ** 2


@kernel
def list_inputs(search: Search, node: int) -> Any:
    """List every input from which a node was valued, and leave its features in `after`."""
    tree, ramps, signals = search.tree, search.ramps, search.signals
    seat, count = tree.nodes[tree.nodes[node, PARENT], SEAT], tree.used[2]
    _foresee(search, node)
    _encode(search, seat, tree.after)
    copy(tree.common_rows, signals.rows[:count])
    copy(tree.common_amounts, signals.amounts[:count])
    span = (ZERO, search.sight.moving)
    count = list_changes(ramps, seat, ramps.usual[seat], tree.after, span, signals, count)
    return _list_answer(search, node, seat, count)


@kernel
def spread_of(tree: Tree, node: int, shaping: float) -> float:
    """The standard deviation of what a node's answers are worth."""
    first, stop, total, squares = tree.nodes[node, FIRST], tree.nodes[node, STOP], 0.0, 0.0
    for child in range(first, stop):
        each = np.float64(worth(tree, child, tree.nodes[node, SEAT], shaping))
        total, squares = total + each, squares + each * each
    return math.sqrt(max(squares / (stop - first) - (total / (stop - first)) ** 2, 0.0))


@entry_point
def judge(
    search: Search, states: NDArray[np.int64], outlook: Outlook, heat: float, outputs: Floats
) -> Any:
    """Search each state. Writes a logit for each legal answer, then each seat's value from its own.

    A logit is an answer's worth, in units of `heat` times the spread of the answers' worths.
    """
    tree, players = search.tree, len(search.sight.leads)
    for row in range(len(states)):
        code = plant(search, states[row], True, outlook.shaping)
        if code < 0:
            return code
        grow(search, ZERO, outlook)
        seat, unit = tree.nodes[0, SEAT], heat * spread_of(tree, ZERO, outlook.shaping) + 1e-6
        best = worth(tree, best_child(tree, ZERO, outlook.shaping, 0.0), seat, outlook.shaping)
        for child in range(tree.nodes[0, FIRST], tree.nodes[0, STOP]):
            loss = best - worth(tree, child, seat, outlook.shaping)
            outputs[row, tree.nodes[child, ANSWER]] = -loss / unit
        for turn in range(players):
            outputs[row, outputs.shape[1] - players + turn] = tree.values[
                0, (seat + turn) % players
            ]
    return 0
