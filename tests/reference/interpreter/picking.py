"""Choosing a piece, or a set of them."""

import itertools
from dataclasses import dataclass, replace

from kibitz.language.model import PatternVariant
from reference.interpreter import attributes, claims, conversions, melds, sight
from reference.interpreter.referee import Refused, Skip
from reference.interpreter.values import Group, Piece, RuleError


@dataclass(frozen=True)
class Option:
    """Pieces of one kind in one state, or the piece on one cell."""

    label: str
    pieces: tuple
    run: tuple  # a set is not closed by itself while this run of options, or a later, has more


def pick(cx, reading, step, sources):
    """`reading` is the context that the sources were worked out in."""
    parts = [conversions.pieces(reading, source) for source in sources]
    parts = [part for whole in parts for part in whole.parts or [whole]]
    offered = [piece for part in parts for piece in part]
    choice = (SetChoice if step["amount"] else PieceChoice)(cx, reading, step, parts)
    if reading.glance.unseen or any(sight.may_be_secret(cx, piece) for piece in offered):
        # Whoever chooses looks at them all, and after that it is too late to refuse the move.
        if any(sight.is_secret(cx, piece) for piece in offered):
            choice.refuse_if_too_few()
        cx.referee.maybe_end_move()
        sight.look_at(cx, offered)
        sight.expose(cx, offered)
    return choice.ask()


class PieceChoice:
    def __init__(self, cx, reading, step, parts):
        self.cx, self.reading, self.step, self.name = cx, reading, step, step["id"].name
        self.options, self.pool = [], []
        for position, part in enumerate(parts):
            fresh = [piece for piece in part if piece not in self.pool and self._passes(piece)]
            self.pool += fresh
            self.options += self._options(position, fresh)
        self.fewest = 1

    def _passes(self, piece):
        conditions = filter(None, (self.step.get("what"), self.step["where"]))
        return all(self.reading.naming("it", piece).truth(each) for each in conditions)

    def _options(self, position, pieces):
        world = self.cx.world
        if all(piece.by_cell for piece in pieces):
            if any(piece.n not in world.cells for piece in pieces):
                raise RuleError("some of these have left the board", self.step)
            if any(world.cell_of(piece.n).shape.stacks for piece in pieces):
                return self._on_stacks(position, pieces)
            by_cell = sorted((world.cells[piece.n], piece) for piece in pieces)
            return [Option(world.cell_of(p.n).name, (p,), (position,)) for _, p in by_cell]
        found, ordered = [], sorted(pieces, key=lambda piece: (world.likeness(piece.n), piece))
        for kind, copies in itertools.groupby(ordered, lambda piece: world.kind(piece.n)):
            variants = itertools.groupby(copies, lambda piece: world.likeness(piece.n))
            for number, (_, same) in enumerate(variants, 1):
                label = kind.name if number == 1 else f"{kind.name}#{number}"
                found.append(Option(label, tuple(same), (position, kind.index)))
        return found

    def _on_stacks(self, position, pieces):
        """By kind, then by owner counted from the chooser, then by cell."""
        cx, world, found = self.cx, self.cx.world, []

        def key(piece):
            owner = world.piece_owner(piece.n)
            ahead = 0 if owner is None else (owner - cx.me.n) % cx.rules.players
            return world.kind(piece.n).index, ahead, world.cells[piece.n]

        ordered = sorted(pieces, key=lambda piece: (key(piece), world.likeness(piece.n), piece))
        for (kind, ahead, _), copies in itertools.groupby(ordered, key):
            variants = itertools.groupby(copies, lambda piece: world.likeness(piece.n))
            for number, same in enumerate((tuple(same) for _, same in variants), 1):
                label = f"me+{ahead}." * bool(ahead) + world.kind(same[0].n).name
                found.append(Option(label + f"#{number}" * (number > 1), same, (position, kind)))
        return found

    def refuse_if_too_few(self):
        if len(self.pool) < self.fewest and not self._may_decline([]):
            raise Refused("there are too few pieces to choose from", self.step)

    def _may_decline(self, options):
        return (
            self.step.get("optional")
            or self.fewest <= 0
            or (self.step["if_possible"] and not options)
        )

    def _ask_first(self, options):
        """The position of the option that is picked, or None."""
        named = [(f"{self.name}:{self.options[n].label}", n) for n in options]
        skip = Skip.NO
        if self._may_decline(options):
            named.append((f"{self.name}:none", None))
            if not options:
                skip = Skip.MAYBE if self.reading.glance.hidden or self.pool else Skip.YES
        return self.cx.referee.ask(self.cx.me.n, lambda: named, self.step, skip)

    def _take(self, option, picked=()):
        piece = claims.unclaimed(
            self.cx, [p for p in self.options[option].pieces if p not in picked]
        )
        return piece if piece.seen_by is None else replace(piece, seen_by=self.cx.me)

    def ask(self):
        option = self._ask_first(range(len(self.options)))
        return None if option is None else claims.claim(self.cx, [self._take(option)])[0]


class SetChoice(PieceChoice):
    """A set is picked one piece at a time, in the order of the options."""

    def __init__(self, cx, reading, step, parts):
        super().__init__(cx, reading, step, parts)
        fewest, most = step["amount"]
        self.fewest = reading.number(fewest) if fewest else 0
        self.most = reading.number(most) if most else len(self.pool)
        if step["if_possible"]:
            self.fewest = min(self.fewest, len(self.pool))
        self.constraints = step.get("constraints")
        runs = self.constraints.runs if self.constraints else ()
        self.patterns = [(PatternVariant(run_of=name),) for name in runs]
        self.patterns += [cx.rules.patterns[step["as"].name]] if step.get("as") else []

    def _fits(self, piece, picked):
        def values(name):
            return [attributes.of_piece(self.reading, each, name.name) for each in (*picked, piece)]

        rules, more = self.constraints, [*picked, piece]
        kinds = {self.cx.world.kind(each.n) for each in more}
        if len(kinds) != {"alike": 1, "different": len(more)}.get(
            self.step.get("likeness"), len(kinds)
        ):
            return False
        for variants in self.patterns if picked else ():
            if not any(melds.may_grow_into(self.cx, variant, more) for variant in variants):
                return False
        if piece in picked or rules is None:
            return piece not in picked
        return all(len(set(values(name))) == 1 for name in rules.shared) and all(
            len(set(values(name))) == len(picked) + 1 for name in rules.different
        )

    def _least(self, picked):
        least = self.fewest
        for conditions, override in self.constraints.minimums if self.constraints else ():
            for piece in picked:
                if all(self.reading.naming("it", piece).truth(each) for each in conditions):
                    least = self.reading.number(override)
        return least

    def _is_whole(self, picked):
        fits = all(melds.fits(self.cx, variants, picked) for variants in self.patterns)
        return fits and len(picked) >= self._least(picked)

    def _open(self, picked):
        """The options that still have a piece which may join these."""
        options = enumerate(self.options)
        return [n for n, option in options if any(self._fits(p, picked) for p in option.pieces)]

    def _can_finish(self, picked, last):
        """Whether these are, or can be made into, a set that is allowed."""
        if len(picked) > self.most:
            return False
        return self._is_whole(picked) or bool(self._next(picked, last, first=True))

    def _next(self, picked, last, *, first=False):
        later = (n for n in self._open(picked) if n >= last)
        able = (n for n in later if self._can_finish([*picked, self._take(n, picked)], n))
        return list(itertools.islice(able, 1 if first else None))

    def ask(self):
        picked, option = [], self._ask_first(self._next([], 0))
        while option is not None:
            picked.append(self._take(option, picked))
            run = self.options[option].run
            if len(picked) == self.most or all(
                self.options[n].run < run for n in self._open(picked)
            ):
                break
            option = self._ask_more(picked, option)
        return Group.of(Piece, claims.claim(self.cx, picked))

    def _ask_more(self, picked, last):
        def options():
            named = [(self.options[n].label, n) for n in self._next(picked, last)]
            named += [("done", None)] * self._is_whole(picked)
            return [(f"more {self.name}:{label}", n) for label, n in named]

        return self.cx.referee.ask(self.cx.me.n, options, self.step)
