"""Pieces that move, in sentences: who draws, takes, places or captures what."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from kibitz.plurals import plural
from kibitz.runtime.events import Moved
from kibitz.schema import Location, Schema, Spot
from kibitz.text.story.landmarks import Landmarks
from kibitz.text.story.sentences import Sentence, a_piece, cell, is_plural, kinds, place, seat, told
from kibitz.wording.english import listed, spaced

_MOST_CELLS = 5  # that one sentence names


@dataclass(frozen=True)
class _Movement:
    """One piece's move, without what the observer does not know."""

    source: Location
    destination: Location
    kind: str | None
    noun: str  # for when its kind is not known
    owner: int | None
    becomes: tuple[str, int | None] | None = None  # the kind and owner that take over its cell


def _is_one(route: Sequence[_Movement]) -> bool:
    """Whether a verb after these pieces is in the singular."""
    kind = route[0].kind or ""
    return len(route) == 1 and ("_" in kind or not is_plural(kind))


@dataclass(frozen=True)
class Movements:
    schema: Schema
    observer: int
    landmarks: Landmarks

    def told(
        self, events: Sequence[Moved], actor: int | None, shuffled: Collection[Spot]
    ) -> Iterator[Sentence]:
        """A sentence for each route. `actor` is the seat whose move this is, while it is."""
        routes: dict[object, list[_Movement]] = {}
        for each in self._movements(events):
            source, destination = each.source, each.destination
            is_step = source.cell is not None and destination.cell is not None
            ends = (source, destination) if is_step else (source.spot.id, destination.spot.id)
            routes.setdefault((ends, each.owner, each.becomes), []).append(each)
        for route in routes.values():
            spots = route[0].source.spot, route[0].destination.spot
            refill = spots[1].container.refill_from
            is_refill = refill and spots[0].container.name in refill.names and spots[1] in shuffled
            labels = (spot.label for spot in spots)
            yield told(self._route(route, actor), labels, is_detail=bool(is_refill))

    def _movements(self, events: Sequence[Moved]) -> list[_Movement]:
        """Each piece's move. One that leaves a cell for another to take it is a replacement."""
        found: list[_Movement] = []
        for each in map(self._seen, events):
            last = found[-1] if found else None
            is_swap = last and last.destination.spot.is_box and each.source.spot.is_box
            if last and is_swap and last.source is each.destination and each.kind:
                if last.source.cell is not None and not last.becomes:
                    found[-1] = replace(last, becomes=(each.kind, each.owner))
                    continue
            found.append(each)
        return found

    def _seen(self, event: Moved) -> _Movement:
        catalog, source = self.schema.rules.catalog, event.source
        group, is_known = catalog.group(event.piece), event.is_known_to(self.observer)
        noun = spaced(self.schema.backs[group.kind.name]) or catalog.noun(source.spot.holds)
        is_goods = any(
            each.hand == source.spot.container.name for each in self.schema.rules.holdings
        )
        if is_goods or (noun == "piece" and source.spot.container.type in ("hand", "draw_pile")):
            noun = "card"
        owner = group.owner if is_known or source.spot.is_face_down else None
        kind = group.kind.name if is_known else None
        return _Movement(source, event.destination, kind, noun, owner)

    def _what(self, route: Sequence[_Movement], *, article: bool = True) -> str:
        unseen = Counter(each.noun for each in route if each.kind is None)
        hidden = [plural(n, noun) for noun, n in sorted(unseen.items())]
        seen = [each.kind for each in route if each.kind]
        if seen and all(kind in self.schema.rules.goods for kind in seen):
            return listed(
                [*(f"{n} {spaced(k)}" for k, n in sorted(Counter(seen).items())), *hidden]
            )
        if not article and len(route) == 1:
            return spaced(route[0].kind or route[0].noun)
        return kinds(seen, hidden, article=article)

    def _cells(self, ends: Sequence[Location], subject: int | None, kind: str | None) -> str:
        rules, different = self.schema.rules, list(dict.fromkeys(ends))
        name = "" if different[1:] else self.landmarks.name(different[0])
        if name and not self.landmarks.is_scenery(kind):
            return name
        if len(different) > _MOST_CELLS:
            return f"{len(different)} cells of {place(rules, ends[0].spot, subject)}"
        *others, last = sorted(different, key=lambda each: each.cell or 0)
        if others and last.cell_name.isdecimal():
            numbers = listed(each.cell_name for each in (*others, last))
            return f"spaces {numbers} of {place(rules, last.spot, subject)}"
        return listed([*(spaced(each.cell_name) for each in others), cell(rules, last, subject)])

    def _is_the_only(self, name: str) -> bool:
        """Whether its component has just this one piece, as a robber's does."""
        kind = self.schema.rules.catalog.by_name[name]
        return kind.component.name == name and kind.mask.bit_count() == 1

    def _route(self, route: Sequence[_Movement], actor: int | None) -> str:
        first, rules = route[0], self.schema.rules
        source, destination, owner = first.source.spot, first.destination.spot, first.owner
        s = "s" * _is_one(route)
        theirs = self._what(route)
        if owner is not None:
            theirs = f"{seat(owner)}’s {self._what(route, article=False)}"
        elif len(route) == 1 and first.kind and self._is_the_only(first.kind):
            theirs = f"the {spaced(first.kind)}"
        if first.source.cell is None and first.destination.cell is None:
            return self._between_containers(route, theirs)
        if first.source.cell is None:
            who = next(
                (n for n in (owner, destination.owner, source.owner) if n is not None), actor
            )
            cells = self._cells([each.destination for each in route], who, first.kind)
            start = "" if source.is_box else f" from {place(rules, source, who)}"
            if who is None:
                return f"{theirs} come{s}{start} onto {cells}"
            return f"{seat(who)} puts {self._what(route)}{start} on {cells}"
        cells = self._cells([each.source for each in route], None, first.kind)
        if first.becomes:
            kind, new_owner = first.becomes
            if new_owner is not None and new_owner != owner:
                return f"{theirs} on {cells} become{s} {seat(new_owner)}’s {spaced(kind)}"
            return f"{theirs} on {cells} become{s} {a_piece(kind)}"
        if first.destination.cell is not None:
            if source is destination:  # the board is named once
                cells = cells.removesuffix(f" of {place(rules, source)}")
            goal = self._cells([first.destination], None, first.kind)
            return f"{theirs} move{s} from {cells} to {goal}"
        goal = "" if destination.is_box else place(rules, destination)
        if None not in (owner, actor) and owner != actor and destination.owner != owner:
            return f"{seat(actor or 0)} captures {theirs} on {cells}"
        return f"{theirs} leave{s} {cells}" + f" for {goal}" * bool(goal)

    def _between_containers(self, route: Sequence[_Movement], theirs: str) -> str:
        rules, source, destination = (
            self.schema.rules,
            route[0].source.spot,
            route[0].destination.spot,
        )
        what, giver, taker = self._what(route), source.owner, destination.owner
        is_one = _is_one(route)
        if source is destination:
            return f"{theirs} move{'s' * is_one} within {place(rules, source)}"
        if taker is not None and giver != taker:
            is_plain = destination.container.name == "hand" or source.container.pays_to
            is_goods = any(each.hand == destination.container.name for each in rules.holdings)
            end = "" if is_plain or is_goods else f", for {place(rules, destination, taker)}"
            if source.is_box:
                return f"{seat(taker)} gains {what}{end}"
            verb = "draws" if source.container.type == "draw_pile" else "takes"
            start = seat(giver) if is_goods and giver is not None else place(rules, source)
            return f"{seat(taker)} {verb} {what} from {start}{end}"
        if giver is not None:
            start = place(rules, source, giver)
            if any(each.hand == source.container.name for each in rules.holdings):
                return f"{seat(giver)} gives up {what}"
            if destination.is_box:
                return f"{seat(giver)} loses {what} from {start}"
            if source.container.type == "draw_pile" and destination.container.type == "hand":
                return f"{seat(giver)} draws {what}"
            return f"{seat(giver)} moves {what} from {start} to {place(rules, destination, giver)}"
        if destination.is_box:
            return f"{theirs} leave{'s' * is_one} {place(rules, source)}, and the game"
        start = "" if source.is_box else f" from {place(rules, source)}"
        return f"{theirs} go{'es' * is_one}{start} to {place(rules, destination)}"
