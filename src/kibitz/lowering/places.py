"""Every instance of every container, numbered, with what it can hold and who sees it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from kibitz import ir
from kibitz.errors import RulesError
from kibitz.ir import members_of
from kibitz.language.model import Container, Rules

BOX = 0  # where the pieces lie that are not in play
MAX_HIDDEN = 63

Holdings = Mapping[int, int]  # place -> the pieces that can ever be there


@dataclass(frozen=True)
class Spot:
    id: int
    container: Container
    instance: int
    seers: int  # a bit for each seat, then one for the public
    holds: int
    declared: int  # what its `holds` key allows
    secret_bit: int  # 0 where everyone sees it

    @cached_property
    def slots(self) -> tuple[int, ...]:
        return tuple(members_of(self.holds))

    @cached_property
    def owner(self) -> int | None:
        return self.container.owner(self.instance)

    @cached_property
    def label(self) -> str:
        return self.container.label(self.instance)


class Places:
    def __init__(self, rules: Rules, holdings: Holdings | None) -> None:
        self.public = rules.players  # the observer who sees only what all see
        self.everyone = (2 << rules.players) - 1
        self.box = Container("box", rules.span, ())
        self.spots: list[Spot] = []
        self.first: dict[Container, int] = {}
        self.hidden: list[Spot] = []
        for container in (self.box, *rules.containers.values()):
            self.first[container] = len(self.spots)
            declared = 0 if container.holds else rules.catalog.everything
            for word in container.holds:
                declared |= rules.catalog.matching(word.value, word.span)
            for instance in range(container.instances):
                self._add(container, instance, declared, holdings)
        self.board = self.first[rules.containers[rules.board.name]] if rules.board else -1
        self.ordered = self.table(lambda spot: spot.container.ordered)
        self.seers = self.table(lambda spot: spot.seers)
        self.secret_bit = self.table(lambda spot: spot.secret_bit)
        self.holds = ir.BitsTable([spot.holds for spot in self.spots])

    def _add(
        self, container: Container, instance: int, declared: int, holdings: Holdings | None
    ) -> None:
        number, owner = len(self.spots), 1 << (container.owner(instance) or 0)
        others = self.everyone >> 1 & ~owner
        sights = {"everyone": self.everyone, "owner": owner, "others": others, "nobody": 0}
        seers = sights[container.seen_by]
        bit = 0 if seers == self.everyone else 1 << len(self.hidden)
        holds = declared if holdings is None else declared & holdings.get(number, 0)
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
class Passage:
    """Some step can take these pieces, if they are ever in `origins`, to `destinations`."""

    pieces: int
    origins: frozenset[int]
    destinations: tuple[int, ...]


def infer_holdings(places: Places, start: Holdings, passages: Iterable[Passage]) -> Holdings:
    holdings = {spot.id: spot.declared * bool(spot.container.holds) for spot in places.spots}
    for place, pieces in start.items():
        holdings[place] |= pieces
    growing = True
    while growing:
        growing = False
        for passage in passages:
            moving = 0
            for origin in passage.origins:
                moving |= holdings[origin] & passage.pieces
            for place in passage.destinations:
                arriving = moving & places.spots[place].declared & ~holdings[place]
                holdings[place] |= arriving
                growing = growing or bool(arriving)
    return holdings
