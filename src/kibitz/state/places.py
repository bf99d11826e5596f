"""Every instance of every container, numbered, with what it can hold and who sees it."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from kibitz import ir
from kibitz.errors import RulesError
from kibitz.language.components import Catalog
from kibitz.language.model import Container, Rules
from kibitz.schema import Spot

BOX = 0  # where the pieces lie that are not in play
MAX_HIDDEN = 63


@dataclass(frozen=True)
class Holdings:
    """The pieces that can ever be in each place."""

    by_place: Sequence[int]
    box_hides: bool  # whether a piece can go to the box from out of sight
    boxed_unseen: int  # those that can lie in the box without everyone knowing it
    has_facts: bool = False  # whether the rules tell of hidden pieces other than by moving them

    def to_bytes(self) -> bytes:
        numbers = [*self.by_place, self.box_hides, self.boxed_unseen, self.has_facts]
        return " ".join(f"{number:x}" for number in numbers).encode()

    @staticmethod
    def from_bytes(stored: bytes) -> Holdings:
        *by_place, box_hides, boxed_unseen, has_facts = (int(word, 16) for word in stored.split())
        return Holdings(by_place, bool(box_hides), boxed_unseen, bool(has_facts))


class Places:
    def __init__(self, rules: Rules, holdings: Holdings | None) -> None:
        self.public = rules.players  # the observer who sees only what all see
        self.everyone = (2 << rules.players) - 1
        self.box = Container("box", rules.span, ())
        self.spots: list[Spot] = []
        self.first: dict[Container, int] = {}
        self.hidden: list[Spot] = []  # never the box
        self.boxed_unseen = holdings.boxed_unseen if holdings else 0
        for container in (self.box, *rules.containers.values()):
            self.first[container] = len(self.spots)
            declared = 0 if container.holds else rules.catalog.everything
            for word in container.holds:
                declared |= rules.catalog.matching(word.value, word.span)
            for instance in range(container.instances):
                self._add(container, instance, declared, holdings)
        if holdings and holdings.box_hides:
            # It shows nobody what comes in, though what an observer followed there stays known.
            self.spots[BOX] = replace(self.spots[BOX], seers=0, secret_bit=1 << len(self.hidden))
        self.ordered = self.table(lambda spot: spot.container.ordered)
        self.seers = self.table(lambda spot: spot.seers)
        self.secret_bit = self.table(lambda spot: spot.secret_bit)
        self.holds = ir.BitsTable([spot.holds for spot in self.spots])
        # Whether one can point at a hidden piece there: by its position, or by its cell.
        self.pointable = self.table(lambda spot: spot.container.ordered or spot.is_face_down)
        self.face_down = self.table(lambda spot: spot.is_face_down)
        self._shows_owners = self.table(lambda s: s.is_face_down and s.container.seen_by == "owner")
        # The pieces that can lie face down on a board. Their backs show whose they are.
        self.marked = self.held_by(spot.id for spot in self.spots if spot.is_face_down)

    def seers_of(self, place: ir.Num, owner: ir.Num) -> ir.Num:
        """Those who see a piece of this owner, or of -1, in a place."""
        return self.seers[place] | (self._shows_owners[place] & (owner >= 0)) << (owner & 63)

    def _add(
        self, container: Container, instance: int, declared: int, holdings: Holdings | None
    ) -> None:
        number, owner = len(self.spots), 1 << (container.owner(instance) or 0)
        others = self.everyone >> 1 & ~owner
        sights = {"everyone": self.everyone, "owner": owner, "others": others, "nobody": 0}
        seers = 0 if container.board and container.board.is_face_down else sights[container.seen_by]
        bit = 0 if seers == self.everyone else 1 << len(self.hidden)
        holds = declared if holdings is None else declared & holdings.by_place[number]
        self.spots.append(Spot(number, container, instance, seers, holds, declared, bit))
        if bit:
            self.hidden.append(self.spots[-1])
            if len(self.hidden) > MAX_HIDDEN:
                message = f"a game has {MAX_HIDDEN} hidden containers at most, counting each copy"
                raise RulesError(message, container.span)

    def table(self, field: Callable[[Spot], int]) -> ir.Table:
        return ir.Table(map(field, self.spots))

    def of(self, container: Container) -> range:
        return range(self.first[container], self.first[container] + container.instances)

    def held_by(self, places: Iterable[int]) -> int:
        possible = 0
        for place in places:
            possible |= self.spots[place].holds
        return possible

    def containers(self, places: Iterable[int]) -> list[Container]:
        return list(dict.fromkeys(self.spots[place].container for place in sorted(places)))


@dataclass(frozen=True)
class Transfer:
    """Some step can take these pieces, if they are ever in `origins`, to `destinations`."""

    pieces: int
    origins: frozenset[int]
    destinations: tuple[int, ...]
    unseen: bool = False  # their faces have not been shown to everyone
    blind: bool = False  # they are drawn at random


def infer_holdings(
    places: Places, catalog: Catalog, start: Mapping[int, int], transfers: Collection[Transfer]
) -> Holdings:
    holdings = [
        spot.declared * bool(spot.container.holds) | start.get(spot.id, 0) for spot in places.spots
    ]
    _spread(places, holdings, transfers)
    if any(holdings[spot.id] for spot in places.hidden):
        # A sample swaps copies of a kind, so where one of them can be, any can.
        holdings = [sum(g.mask for g in catalog.groups if g.mask & each) for each in holdings]
        _spread(places, holdings, transfers)
    hidden, out_of_sight, unseen = {spot.id for spot in places.hidden}, 0, 0
    for transfer in transfers:
        if BOX in transfer.destinations:
            moving = _moving(holdings, transfer, transfer.origins & hidden)
            out_of_sight |= moving
            # A step that can reach every place has not named the box, but some piece's container.
            unseen |= moving * (transfer.unseen and len(transfer.destinations) < len(holdings))
        if transfer.blind and hidden.intersection(transfer.destinations):
            unseen |= _moving(holdings, transfer, transfer.origins & {BOX})
    return Holdings(holdings, bool(out_of_sight | unseen), unseen)


def _moving(holdings: Sequence[int], transfer: Transfer, origins: Iterable[int]) -> int:
    moving = 0
    for origin in origins:
        moving |= holdings[origin] & transfer.pieces
    return moving


def _spread(places: Places, holdings: list[int], transfers: Collection[Transfer]) -> None:
    """Add to each place whatever the transfers can bring there."""
    growing = True
    while growing:
        growing = False
        for transfer in transfers:
            moving = _moving(holdings, transfer, transfer.origins)
            for place in transfer.destinations:
                arriving = moving & places.spots[place].declared & ~holdings[place]
                holdings[place] |= arriving
                growing = growing or bool(arriving)
