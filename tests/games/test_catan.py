"""Seeded games of Catan, followed move by move on a board of catanatron's, which we did not write.

Where its rules differ from the published ones, the twin in `tests/twins` decides.
"""

import random
from collections import Counter

from catanatron import Color, RandomPlayer
from catanatron.models import actions, enums
from catanatron.models import map as maps
from catanatron.state import State, yield_resources

import kibitz
from kibitz.language.nodes import Text
from kibitz.language.parser import parse_expression
from kibitz.runtime.entry_points import callable_at
from kibitz.runtime.events import Rolled
from support import shelf
from twins import catan as twin

NUMBERS = {"offers_a_turn": 0, "bank_size": 12}  # so that the bank often runs short
GOODS = dict(zip(("lumber", "brick", "wool", "grain", "ore"), enums.RESOURCES, strict=True))
YIELDS = dict(zip(("forest", "hills", "pasture", "fields", "mountains"), GOODS, strict=True))
CORNERS = dict(zip(("n", "ene", "ese", "s", "wsw", "wnw"), maps.NodeRef, strict=True))
SIDES = {"nne": "NORTHEAST", "e": "EAST", "sse": "SOUTHEAST"}
SIDES |= {"ssw": "SOUTHWEST", "w": "WEST", "nnw": "NORTHWEST"}


def coordinate(cell):
    column, row = "abcde".index(cell[0]), int(cell[1]) - 1
    x = (2 * column + row % 2 + row - 6) // 2
    return x, row - 2 - x, 2 - row


class Mirror:
    """A catanatron state with the island, buildings and hands of one of our games."""

    def __init__(self, start):
        self.tiles = maps.initialize_tiles(maps.BASE_MAP_TEMPLATE)
        self.bank_size = int(start.game.numbers["bank_size"])
        containers = start.to_json()["containers"]
        for cell, pieces in containers["island"]["cells"].items():
            kinds, tile = [piece["kind"] for piece in pieces], self.tiles[coordinate(cell)]
            tile.resource = next((GOODS[YIELDS[k]] for k in kinds if k in YIELDS), None)
            tile.number = next((int(k.partition("_")[2]) for k in kinds if "_" in k), None)
        harbours = {self.edge(e): p for e, (p,) in containers["island_edges"]["cells"].items()}
        for port in (tile for tile in self.tiles.values() if isinstance(tile, maps.Port)):
            harbour = harbours[tuple(sorted(port.edges[maps.EdgeRef[port.direction.name]]))]
            port.resource = GOODS.get(harbour["kind"].removeprefix("port_"))
        players = [RandomPlayer(colour) for colour in list(Color)[: start.game.players]]
        self.state = State(players, maps.CatanMap.from_tiles(self.tiles))
        self.board, self.colours = self.state.board, self.state.colors

    def node(self, corner):
        return self.tiles[coordinate(corner)].nodes[CORNERS[corner[3:]]]

    def edge(self, side):
        return tuple(sorted(self.tiles[coordinate(side)].edges[maps.EdgeRef[SIDES[side[3:]]]]))

    def build(self, seat, move):
        """Catanatron refuses what it takes to be illegal."""
        colour, towns = self.colours[seat], self.state.buildings_by_color[self.colours[seat]]
        left = {"ROADS": 0, "SETTLEMENTS": 0, "CITIES": 0}
        parts = [part.split() for part in move.split(", ")]
        for word, place in ((word, place) for word, *places in parts for place in places):
            if word in ("site", "build_settlement"):
                self.board.build_settlement(colour, self.node(place), word == "site")
                towns[enums.SETTLEMENT].append(self.node(place))
                left["SETTLEMENTS"] -= 1
            elif word == "build_city":
                self.board.build_city(colour, self.node(place))
                towns[enums.SETTLEMENT].remove(self.node(place))
                left |= {"SETTLEMENTS": 1, "CITIES": -1}
            elif word in ("path", "build_road"):
                self.board.build_road(colour, self.edge(place))
                left["ROADS"] -= 1
            elif word == "land":
                self.board.robber_coordinate = coordinate(place)
        for pieces, change in left.items():
            self.state.player_state[f"P{seat}_{pieces}_AVAILABLE"] += change
        return any(left.values())

    def take_hands(self, hands):
        for seat, hand in enumerate(hands):
            for resource, count in zip(enums.RESOURCES, hand, strict=True):
                self.state.player_state[f"P{seat}_{resource}_IN_HAND"] = count
        self.state.resource_freqdeck = [
            self.bank_size - sum(counts) for counts in zip(*hands, strict=True)
        ]

    def roads(self, colour):
        return {tuple(sorted(edge)) for edge, owner in self.board.roads.items() if owner == colour}


def reader(game):
    """Gives a function from a state to each seat's goods, road length, and hold on the award."""
    texts = [*(f"stock[{good}]" for good in GOODS), "road_length", "longest_road == me"]
    expressions = [parse_expression(Text(text, game.rules.span)) for text in texts]
    evaluate = callable_at(game.program.evaluator(expressions), like="evaluate")

    def read(state, *columns):
        return [
            [round(game.entry_points.evaluate(state.block, n, seat, evaluate)) for n in columns]
            for seat in range(game.players)
        ]

    return read


def compare_options(mirror, state, seen):
    theirs, colour = mirror.state, mirror.colours[state.seat]
    offered = {}
    for name in (state.game.answer_names[answer] for answer in state.answers()):
        offered.setdefault(name.partition(":")[0], []).append(name.partition(":")[2])

    def expect(name, place_of, options):
        assert sorted(map(place_of, offered.get(name, ()))) == sorted(options)
        seen[name] += bool(options)

    def values(listed):
        return [action.value for action in listed]

    if "site" in offered:
        expect("site", mirror.node, mirror.board.buildable_node_ids(colour, True))
    elif "done" in offered:
        expect(
            "build_road", mirror.edge, values(actions.road_building_possibilities(theirs, colour))
        )
        expect(
            "build_settlement",
            mirror.node,
            values(actions.settlement_possibilities(theirs, colour)),
        )
        expect("build_city", mirror.node, values(actions.city_possibilities(theirs, colour)))
        trades = values(actions.maritime_trade_possibilities(theirs, colour))
        expect("exchange", GOODS.get, {trade[0] for trade in trades})
        return trades
    return []


def compare_production(mirror, total, gains, seen):
    bank = mirror.state.resource_freqdeck
    paid, depleted = yield_resources(mirror.board, bank, total)
    claimed, _ = yield_resources(mirror.board, [99] * 5, total)
    for good, resource in enumerate(enums.RESOURCES):
        owed = claimed if resource in depleted else paid
        expected = [owed.get(colour, [0] * 5)[good] for colour in mirror.colours]
        if resource in depleted:
            expected = twin.payout(expected, bank[good])
            seen["a lone claimant" if any(expected) else "a shortage"] += 1
        assert [gain[good] for gain in gains] == expected
        seen["production"] += any(expected)


def expected_lengths(mirror, seen):
    lengths = []
    for colour in mirror.colours:
        roads = mirror.roads(colour)
        rivals = {node for node, (owner, _) in mirror.board.buildings.items() if owner != colour}
        if any(rivals.intersection(road) for road in roads):
            lengths.append(twin.road_length(roads, rivals))
            seen["a cut road"] += lengths[-1] < twin.road_length(roads, set())
        else:
            lengths.append(
                max(map(len, mirror.board.continuous_roads_by_player(colour)), default=0)
            )
            seen["a long road"] += lengths[-1] >= 5
    return lengths


def follow(game, seed, read, seen):
    state, rng, holder = game.start(seed=seed), random.Random(seed), None
    mirror, hands = Mirror(state), read(state, *range(5))
    while not state.over:
        mirror.take_hands(hands)
        trades, seat, before = compare_options(mirror, state, seen), state.seat, hands
        moves = state.moves()
        state = state.play(move := rng.choice(moves))
        hands = read(state, *range(5))
        gains = [
            [b - a for a, b in zip(*pair, strict=True)] for pair in zip(before, hands, strict=True)
        ]
        if move == "roll":
            total = sum(event.face for event in state.last_events if isinstance(event, Rolled))
            compare_production(mirror, total, gains, seen)
        elif move.startswith("exchange"):
            swaps = [[(t[4] == r) - t[:4].count(r) for r in enums.RESOURCES] for t in trades]
            assert gains[seat] in swaps
            assert sum(each.startswith("exchange") for each in moves) == len(swaps)
        if mirror.build(seat, move):
            lengths, holds = zip(*read(state, 5, 6), strict=True)
            assert list(lengths) == expected_lengths(mirror, seen)
            former, holder = holder, twin.longest_road_holder(lengths, holder)
            assert list(holds) == [each == holder for each in range(game.players)]
            seen["the award taken over"] += None is not former != holder


def test_builds_production_and_roads_are_catanatrons():
    game, seen = shelf("catan", 4, **NUMBERS), Counter()
    read = reader(game)
    for seed in range(3):
        follow(game, seed, read, seen)
    assert set(+seen) == {
        *("site", "build_road", "build_settlement", "build_city", "exchange"),
        *("production", "a shortage", "a lone claimant"),
        *("a long road", "a cut road", "the award taken over"),
    }


def test_the_settler_wins_soon_against_those_who_build_anywhere():
    game = shelf("catan", 4, **NUMBERS)
    for seed in range(2):
        seats = [kibitz.seat("policy:spender", game) for _ in range(4)]
        seats[seed], state = kibitz.seat("policy:settler", game), game.start(seed=seed)
        while not state.over:
            state = state.play(seats[state.seat].choose(state.view(state.seat)).move)
        assert state.returns[seed] == 1
        assert state.history.count("roll") < 160
