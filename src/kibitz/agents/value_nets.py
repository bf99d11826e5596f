"""An afterstate network's weights, and its fit to one game, as the search's kernels take them.

Its description names a feature once for each of its ramps. The weights `mean`, `scale` and `cap`
then say where each ramp starts, how steeply it rises, and where it levels off.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from kibitz.agents.description import COUNT_INPUT, Description
from kibitz.agents.encoders import Encoder
from kibitz.agents.files import Floats, Tensors
from kibitz.agents.leads import lead_matrix
from kibitz.agents.refitting import positions
from kibitz.agents.turning import names_as_seen
from kibitz.language.model import steps_within
from kibitz.runtime.game import Game
from kibitz.search import afterstates
from kibitz.search.afterstates import Foresight, Outlook, Search, Tree
from kibitz.search.stepping import game_calls
from kibitz.search.value_network import CHUNK, HEADS, Layers, Ramps, new_signals
from kibitz.search.vectors import NARROW, WIDE

HALTED_INPUT, ACTION_INPUT = "(halted)", "(after {})"
_TREE_BYTES = 100_000_000


def layers_of(description: Description, weights: Tensors, seats: int) -> Layers:
    """Lay the weights out for the kernels, with idle units up to the width of their vectors.

    Any seats beyond those that the network learned are valued as its last one is.
    """
    known = np.minimum(np.arange(seats), description.players - 1)
    heads = np.concatenate([head * description.players + known for head in range(HEADS)])
    weights = {**weights, **{n: weights[n][heads] for n in ("layers.2.weight", "layers.2.bias")}}
    first = [weights["layers.0.weight"].T, weights["answers"], weights["layers.0.bias"][None]]
    wide, narrow = _padded(description.hidden[0], WIDE), _padded(description.hidden[1], NARROW)
    outputs = _padded(HEADS * seats, NARROW)
    layers = [np.zeros((sum(map(len, first)), wide), np.float32)]
    layers[0][:, : description.hidden[0]] = np.concatenate(first)
    for depth, shape in enumerate([(wide + 1, narrow), (narrow + 1, outputs)], 1):
        weight, layer = weights[f"layers.{depth}.weight"].T, np.zeros(shape, np.float32)
        layer[: len(weight), : weight.shape[1]] = weight
        layer[-1, : weight.shape[1]] = weights[f"layers.{depth}.bias"]
        layers.append(layer)
    return Layers(*layers)


def weights_of(description: Description, layers: Layers) -> dict[str, Floats]:
    """The reverse of `layers_of`."""
    widths = [len(description.features), *description.hidden, HEADS * description.players]
    found = {"answers": layers.first[widths[0] : -1, : widths[1]].copy()}
    for depth, layer in enumerate(layers):
        inputs, outputs = widths[depth : depth + 2]
        found[f"layers.{depth}.weight"] = layer[:inputs, :outputs].T.copy()
        found[f"layers.{depth}.bias"] = layer[-1, :outputs].copy()
    return found


def outlook_of(weights: Tensors) -> Outlook:
    budget, breadth, shaping, doubt = weights["outlook"].tolist()
    return Outlook(int(min(max(budget, 0), 2**20)), int(min(max(breadth, 0), 64)), shaping, doubt)


def action_inputs(game: Game) -> list[str]:
    """For each answer, the name of the input that is shared by all of its action or choice."""
    return [ACTION_INPUT.format(each.family.partition(":")[0]) for each in game.schema.answers]


def offers(game: Game) -> NDArray[np.bool_]:
    """For each answer, whether it begins an offer to trade or a counter-offer."""
    actions = game.rules.actions.items()
    trading = {n for n, each in actions if any(s.part == "trade" for s in steps_within(each.steps))}
    found = [a.subject in trading or a.name == "reply:counter" for a in game.schema.answers]
    return np.array(found, np.bool_)


def ramps_of(description: Description, weights: Tensors, encoder: Encoder) -> Ramps:
    """Match a game's features and answers to the network's, by name. New ones are ignored."""
    game, inputs = encoder.game, len(description.features)
    spans: dict[str, tuple[int, int]] = {}
    for row, name in enumerate(description.features):
        start, stop = spans.get(name, (row, row))
        if stop == row:  # spans that overlapped would list more inputs than there is room for
            spans[name] = start, row + 1
    by_seat = np.zeros((2, game.players, _padded(len(encoder.features))), np.int32)
    answers = np.zeros((game.players, len(game.answer_names)), np.int32)
    varying = {b.name for each in game.rules.containers.values() if (b := each.board) and b.varies}
    names_a_slot = np.array([each.board in varying for each in game.schema.answers])
    for seat in range(game.players):
        names = distinct(names_as_seen(game, encoder.meanings, seat))
        by_seat[:, seat, : len(names)] = np.transpose([spans.get(name, (0, 0)) for name in names])
        rows = positions(names_as_seen(game, game.schema.answers, seat), description.answers)
        answers[seat] = np.where((rows < 0) | names_a_slot, -1, inputs + rows)

    def rows_of(names: list[str]) -> list[int]:
        return [spans.get(name, (-1,))[0] for name in names]

    counts = rows_of([COUNT_INPUT.format(count + 1) for count in range(game.players)])
    return Ramps(
        start=by_seat[0],
        stop=by_seat[1],
        usual=weights["mean"][by_seat[0]].clip(-(2**30), 2**30).astype(np.int32),
        low=weights["mean"].copy(),
        slope=weights["scale"].copy(),
        cap=weights["cap"].copy(),
        answers=answers,
        actions=np.array(rows_of(action_inputs(game)), np.int32),
        always=np.array([inputs + len(description.answers), *counts], np.int32),
        halted=rows_of([HALTED_INPUT])[0],
    )


def distinct(names: list[str]) -> list[str]:
    """Tell repeated names apart by their turn, since a network's repeats stand for ramps."""
    turns: dict[str, int] = {}
    found = []
    for name in names:
        turns[name] = turns.get(name, 0) + 1
        found.append(name if turns[name] == 1 else f"{name} #{turns[name]}")
    return found


def scores_at(encoder: Encoder) -> int:
    """The feature with the observer's score, or -1. A variable of that name comes before it."""
    if encoder.game.rules.scoring.score is None:
        return -1
    return max(n for n, name in enumerate(encoder.features) if name == "score[me]")


def _padded(count: int, lanes: int = CHUNK) -> int:
    return -(-count // lanes) * lanes


def make_search(
    encoder: Encoder,
    ramps: Ramps,
    layers: Layers,
    *,
    most_seats: int,
    lead_unit: float,
    nodes: int,
    plays_games: bool = True,
) -> Search:
    """Make one thread's search, with room for about so many nodes.

    Unless it `plays_games`, it takes drafts of the calls that it seldom makes, to start sooner.
    """
    game, features = encoder.game, encoder.features
    native, players = game.entry_points, game.players

    def address(name: str) -> int:
        if plays_games:
            return native.address(name)
        return native.address(name.removeprefix("quick_"), draft=True)

    words, facts = native.state_bytes // 8, native.facts_at
    sight = Foresight(
        foresee=native.address("foresee"),
        encode_position=native.address("encode_position"),
        scores=address("scores"),
        moving=len(native.meanings("encode_position")),
        features=len(features),
        scores_at=scores_at(encoder),
        leads=lead_matrix(game).T.copy() / np.float32(lead_unit),
        facts=(-(-facts.start // 8), facts.stop // 8) if facts else (words, words),
        most_seats=most_seats,
        withheld=np.zeros(len(game.answer_names), np.bool_),
    )
    room, width = nodes + 2 * native.most_legal + 1, layers.first.shape[1]
    tree = Tree(
        nodes=np.zeros((room, afterstates.NODE_COLUMNS), np.int32),
        values=np.zeros((room, 2 * players), np.float32),
        used=np.zeros(3, np.int64),
        states=np.zeros((max(2, min(nodes, _TREE_BYTES // native.state_bytes)), words), np.int64),
        block=np.zeros(words, np.int64),
        legal=np.zeros(native.most_legal, np.uint16),
        before=np.zeros(_padded(len(features)), np.int32),
        after=np.zeros(_padded(len(features)), np.int32),
        common_rows=np.zeros(len(layers.first) + 1, np.int32),
        common_amounts=np.zeros(len(layers.first) + 1, np.float32),
        common_sums=np.zeros(width, np.float32),
        parent_sums=np.zeros(width, np.float32),
        scores=np.zeros(players, np.int64),
        moved=np.zeros(2),
    )
    rules = game_calls(game, encoder.address, address)._replace(setup=address("setup"))
    return Search(rules, sight, ramps, layers, new_signals(layers), tree)
