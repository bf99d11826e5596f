"""The events of pieces entering and leaving containers, which wait until their step is done."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.model import Container, Step
from kibitz.language.syntax import name_at
from kibitz.lowering import effects, loops, properties, triggers
from kibitz.lowering.values import (
    Bounds,
    Effect,
    Piece,
    Pieces,
    Place,
    Player,
)
from kibitz.schema import TOO_DEEP
from kibitz.semantics.sizes import default_depth

if TYPE_CHECKING:
    from kibitz.lowering.context import Context


@dataclass(frozen=True)
class _Queue:
    """For each instance of a container, the pieces that entered it, or left it, in this step."""

    way: str  # "enters" or "leaves"
    container: Container
    pieces: int  # the only ones that matter
    sets: ir.Array


class Arrivals:
    def __init__(self, cx: Context) -> None:
        self.cx, self._queues = cx, list[_Queue]()
        self._moved: list[tuple[Bounds, Place]] | None = None  # by the step being lowered
        for container in cx.rules.containers.values():
            for way in ("enters", "leaves"):
                if pieces := self._watched(way, container):
                    length = container.instances * cx.store.words
                    sets = cx.layout.core.array(f"{way} {container.name}", ir.I64, length)
                    self._queues.append(_Queue(way, container, pieces, sets))

    def _watched(self, way: str, container: Container) -> int:
        catalog, pieces = self.cx.catalog, self._at_once(container) if way == "enters" else 0
        for ability, having in catalog.abilities.get(f"{way} {container.name}", ()):
            pieces |= having if ability.is_about_itself else catalog.everything
        return pieces

    def _at_once(self, container: Container) -> int:
        """The pieces that run steps when they come here."""
        return sum(
            kind.mask
            for kind in self.cx.catalog.kinds
            if any(place.name == container.name for place in kind.component.active_in)
            and not kind.effects.keys().isdisjoint(kind.component.abilities)
        )

    def note(self, piece: Num, source: Num, destination: Num) -> None:
        """A piece has just been moved."""
        for queue in self._queues:
            place, places = (
                destination if queue.way == "enters" else source,
                self.cx.places.of(queue.container),
            )
            is_there = (place >= places.start) & (place < places.stop) & (source != destination)
            with ir.when(is_there), ir.when(Bits.of(queue.pieces).has(piece)):
                word = (place - places.start) * self.cx.store.words + (piece >> 6)
                queue.sets[word] = queue.sets[word] | 1 << (piece & 63)

    def forget(self) -> None:
        """For pieces that were put in place from outside the rules."""
        for queue in self._queues:
            queue.sets.clear()

    def expect(self, moved: Bounds, to: Place) -> None:
        """The step being lowered may make this move."""
        if self._moved is not None:
            self._moved.append((moved, to))

    @contextmanager
    def step(self, step: Step) -> Iterator[None]:
        """Round a step: afterwards, fire the events of what it has moved itself."""
        outer, self._moved = self._moved, (moved := list[tuple[Bounds, Place]]())
        try:
            yield
        finally:
            self._moved = outer
        # All are emptied first, since an ability may move more pieces.
        due = [(queue, taken) for queue in self._queues if (taken := self._take(queue, moved))]
        for queue, (bounds, waiting) in sorted(due, key=lambda each: each[0].way == "enters"):
            with self.cx.secrecy.alternatives(may_skip=True) as branch, branch():
                self._fire(queue, bounds, waiting, step)

    def _take(
        self, queue: _Queue, moved: Sequence[tuple[Bounds, Place]]
    ) -> tuple[Bounds, list[tuple[int | None, Bits]]] | None:
        cx, places = self.cx, set(self.cx.places.of(queue.container))
        possible, ends, touched, unseen = 0, set[int](), set[int](), set[int]()
        for bounds, to in moved:
            if here := places.intersection(to.ids if queue.way == "enters" else bounds.origins):
                possible |= bounds.possible & queue.pieces
                ends |= here if queue.way == "enters" else set(to.ids)
                touched |= here
                if not bounds.shown:  # one that was watched out of sight is no secret
                    unseen |= here if queue.way == "enters" else set(to.ids)
        if not possible:
            return None
        secrets = tuple(
            s for each in cx.places.containers(unseen) for s in cx.secrecy.look_into(each, None)
        )
        found = Bounds(possible, frozenset(ends), secrets)
        by_owner: dict[int | None, Bits] = {}
        for place in sorted(touched):
            spot = cx.places.spots[place]
            taken = Bits.load(queue.sets, spot.instance * cx.store.words, possible)
            by_owner[spot.owner] = by_owner.get(spot.owner, Bits()) | taken
        with ir.when(ir.either(bits.any() for bits in by_owner.values())):
            queue.sets.clear()
        return found, [
            (o, cx.saved.set(Bits.variable(possible, bits), found)) for o, bits in by_owner.items()
        ]

    def _fire(
        self, queue: _Queue, bounds: Bounds, waiting: list[tuple[int | None, Bits]], step: Step
    ) -> None:
        """Player by player from the acting one, and piece by piece."""
        cx, event = self.cx, f"{queue.way} {queue.container.name}"
        is_owned = queue.container.is_per_player
        with ir.count(cx.players if is_owned else 1) as offset:
            owner = Player(((cx.me.n if cx.me else 0) + offset) % cx.players) if is_owned else cx.me
            bits = Bits()
            for seat, pieces in waiting:
                bits |= pieces.only_if(owner.n == seat if owner and seat is not None else 1)
            with (
                loops.each_member(cx, Pieces(bits, bounds)).body() as piece,
                cx.within(me=owner, loops=cx.loops + 1),
            ):
                assert isinstance(piece, Piece)
                if queue.way == "enters" and (
                    acting := self._at_once(queue.container) & bounds.possible
                ):
                    self._run_at_once(replace(piece, bounds=bounds.only(acting)), step)
                triggers.fire(cx, event, (piece,), step.span)

    def _run_at_once(self, piece: Piece, step: Step) -> None:
        cx, kinds = self.cx, self.cx.catalog.kinds_in(piece.bounds.possible)
        has_steps = Bits.of(piece.bounds.possible).has(piece.n)
        with cx.secrecy.alternatives(may_skip=True) as branch, ir.when(has_steps), branch():
            cx.secrecy.notice(piece.bounds, name_at("this", step.span))
            triggers.show(cx, piece, step.span)
            triggers.log_ability(cx, piece, step.span, cx.effects + 1)
            for column in dict.fromkeys(
                name for kind in kinds for name in kind.component.abilities
            ):
                effects.run(
                    cx,
                    Effect(column, properties.kind_of(cx, piece)),
                    piece,
                    step.span,
                    default_depth(cx.rules),
                    too_deep=TOO_DEEP,
                )
