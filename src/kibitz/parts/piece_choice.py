"""Choosing a piece, or a set of them. A set is picked in the order of its options, so that it
has one spelling."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import or_

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.fixes import Fix
from kibitz.language.model import Step
from kibitz.language.syntax import Expr
from kibitz.lowering import convert, face_down, filters, registry, surprises
from kibitz.lowering.context import Context
from kibitz.lowering.mentions import SOURCES
from kibitz.lowering.piece_options import PieceOptions, same_kind
from kibitz.lowering.questions import Offer, rejoin
from kibitz.lowering.values import NONE, Bounds, Cell, Claim, Piece, Pieces, Value, same
from kibitz.parts import placed_words
from kibitz.parts.constraints import SetConstraints
from kibitz.parts.movement import show
from kibitz.state.layout import KNOWING


class PieceChoice:
    def __init__(self, cx: Context, step: Step, sources: Sequence[tuple[Value, Expr]]) -> None:
        self.cx, self.step, self.name = cx, step, step["id"].name
        self.parts: list[Pieces] = []
        for value, expr in sources:
            pieces = convert.pieces(cx, value, expr)
            self.parts += pieces.parts or [pieces]
        self.source_names = self._source_names(sources)
        self.prompt = step.get("text") or f"Choose from {' or '.join(self.source_names)}"
        self.options: list[PieceOptions] = []
        self.labels: list[str] = []
        self.pool, self.bounds = Bits(), convert.NO_PIECES
        with cx.secrecy.announcing():
            self.parts = list(map(self._add, self.parts, self.source_names))
        self.needs_preparing = any(
            cx.secrecy.unseen(part.bounds) and not self._is_face_down(part) for part in self.parts
        )
        self.size = len(self.labels)
        self.optional = bool(step.get("optional") or step["if_possible"])
        self.labels += ["none"] * self.optional
        self.never_empty = self.optional

    def _source_names(self, sources: Sequence[tuple[Value, Expr]]) -> list[str]:
        containers = (self.cx.places.containers(part.bounds.origins) for part in self.parts)
        names = [found[0].name if len(found) == 1 else "anywhere" for found in containers]
        if len(set(names)) < len(names) == len(sources):
            names = [expr.text.replace(" ", "") for _, expr in sources]
        return [
            name if names.count(name) == 1 else f"{name}{n + 1}" for n, name in enumerate(names)
        ]

    def _is_face_down(self, part: Pieces) -> bool:
        """Whether these are chosen by their cells, without a look at them."""
        cx, bounds = self.cx, part.bounds
        is_one_board = len(bounds.origins) == 1 or bounds.together
        return is_one_board and face_down.can_be_pointed_at(cx, bounds)

    def _add(self, part: Pieces, source: str) -> Pieces:
        """Add a source's options, and return it less the secrets that do not bear on them."""
        cx = self.cx
        # Whoever chooses among pieces has looked at them.
        is_unseen = self._is_face_down(part)
        secrets = tuple(
            s if is_unseen else replace(s, seer=cx.acting(self.step).n, named=False)
            for s in part.bounds.secrets
        )
        pool = replace(part, bounds=replace(part.bounds, secrets=secrets))
        for condition in filter(None, (self.step.get("what"), self.step["where"])):
            kept = filters.keep(cx, pool, "it", condition)
            assert isinstance(kept, Pieces)
            pool = kept
        pool = replace(pool, bits=pool.bits - self.pool)
        secrets = pool.bounds.secrets if is_unseen else secrets
        # A condition on kept pieces is there to leave out those that have gone.
        parted = not self.step["where"] and cx.saved.may_have_moved(cx, part)
        options = PieceOptions(cx, pool, len(self.labels), parted=parted)
        self.options.append(options)
        named = (
            each.then(f"@{source}") if len(self.parts) > 1 else each for each in options.labels
        )
        self.labels += map(cx.questions.label, named)
        self.pool |= pool.bits
        if not pool.bounds.secrets:
            part, secrets = replace(part, bounds=replace(part.bounds, secrets=())), ()
        # In a sample, a hidden piece may turn out to be anything that its container can hold.
        possible = cx.places.held_by(part.bounds.origins) if secrets else pool.bounds.possible
        self.bounds |= Bounds(possible, part.bounds.origins, secrets, claims=part.bounds.claims)
        return part

    def _fewest(self) -> Num:
        return 0 if self.optional else 1

    def _check_before_looking(self) -> None:
        """Refuse a choice from too few hidden pieces now: once they are seen, it is too late."""
        cx, step = self.cx, self.step
        if step.get("optional") or step["if_possible"]:
            return
        fewest = self._fewest()
        choosy = step["where"] or step.get("what")
        if choosy and not same(fewest, 0) and not cx.is_first_pass:
            boards = (s.container for s in self.bounds.secrets if face_down.is_of_a_board(cx, s))
            fix = next(map(face_down.OWN_FIX.format, boards), 'add "if possible"')
            raise step.error(f"there may be no such piece among these hidden ones; {fix}")
        cx.refuse_if(
            self.pool.count() < fewest, "there are too few pieces to choose from", step.span
        )

    def prepare(self, skip: ir.Block) -> None:
        cx = self.cx
        if self.needs_preparing:
            self._check_before_looking()
            surprises.mark_chance()
            for part in (each for each in self.parts if not self._is_face_down(each)):
                # All of a container, or the chooser would learn only what passed the filter.
                whole = part.bounds.secrets and part.all_of
                seen = convert.contents(cx, whole) if whole else part
                show(cx, seen, 1 << cx.acting(self.step).n)
            cx.stop()
        if self.optional:
            secret = any(not each.revealed for each in self.bounds.secrets)
            if any(each.is_doubtful and not each.revealed for each in self.bounds.secrets):
                cx.fixes.add(Fix.REVEALED_ON_EVERY_BRANCH)
            plain = not (self.step["where"] or self.step.get("what"))
            if not secret or (plain and all(part.whole for part in self.parts)):
                ir.jump_if(self.pool.none(), skip)

    def _check_cells(self) -> None:
        """Fail if pieces that are named by their cells have since left the board."""
        cx = self.cx
        for options, part in zip(self.options, self.parts, strict=True):
            if (board := options.board or options.stacks) and not part.all_of:
                gone = options.pool
                for place in board.places:
                    gone -= cx.store.contents(place, options.possible)
                fix = f'add "where it in {board.shape.name}", or choose from where they are'
                cx.fail_if(gone.any(), f"some of these have left the board; {fix}", self.step.span)

    def offer(self, offer: Offer) -> None:
        self._check_cells()
        for options in self.options:
            options.each(lambda option, pieces, _: offer(option, pieces.any()))
        if self.optional:
            offer(self.size, 1 if self.step.get("optional") else self.pool.none())

    def _conceal(self) -> None:
        cx = self.cx
        for part in self.parts:
            if part.bounds.secrets and part.all_of:
                with ir.when(ir.flag(KNOWING)), cx.deductions.choosing(self.step, part.all_of):
                    cx.knowledge.lose_track_but_for(part.all_of.n, cx.acting(self.step).n)
            elif part.bounds.secrets:
                with ir.when(ir.flag(KNOWING)), part.bits.each() as piece:
                    cx.knowledge.lose_track_but_for(cx.store.where[piece], cx.acting(self.step).n)

    def _claim(self, skipped: ir.Block | None) -> Claim:
        offered = self.bounds.only(reduce(or_, (options.possible for options in self.options), 0))
        claim = self.cx.claims.open(self.step, offered, [part.all_of for part in self.parts])
        if skipped is not None:
            with ir.building(skipped):
                claim.taken.set(Bits())
        return claim

    def _piece(self, claim: Claim, option: Num, picked: Bits) -> Num:
        found = Bits()
        for options in self.options:
            found |= options.pieces_of(option)
        return self.cx.claims.unclaimed(claim, found - picked).lowest()

    def _mention(self, option: Num, piece: Num, *, begins: str = "") -> None:
        cx, name = self.cx, self.step["id"]
        with ir.when(ir.flag(KNOWING)):
            for number, options in enumerate(self.options):
                with ir.when(
                    (option >= options.first) & (option < options.first + len(options.labels))
                ):
                    if options.board:
                        cx.mentions.chosen(
                            name, Cell(option - options.first, options.board), begins=begins
                        )
                        continue
                    if any(
                        s.board and s.board.stacks and s.holds & options.possible
                        for s in options.spots
                    ):
                        placed_words.mention(
                            cx,
                            name,
                            options,
                            option,
                            Piece(piece, self.bounds),
                            is_only_source=len(self.options) == 1,
                            begins=begins,
                        )
                        continue
                    # Its source is named only where the kind alone would not say.
                    elsewhere = same_kind(cx, piece, self.pool - options.pool).any()
                    qualifier = options.variant(option) * SOURCES + elsewhere * (number + 1)
                    cx.mentions.chosen(
                        name,
                        Piece(piece, self.bounds),
                        qualifier,
                        self.source_names,
                        begins=begins,
                    )

    def take(self, option: Num, skipped: ir.Block | None) -> None:
        cx = self.cx
        self._conceal()
        claim = self._claim(skipped)
        piece = ir.var(self._piece(claim, option, Bits()))
        self._mention(option, piece)
        if self.optional:
            with ir.when(option == self.size):
                cx.mentions.chosen(self.step["id"], NONE)
        rejoin(skipped, lambda: piece.set(-1))
        by_position = all(map(self._is_face_down, self.parts))
        cx.claims.bind(claim, Piece(piece, self.bounds, by_position, optional=self.optional))


class SetChoice(PieceChoice):
    def __init__(self, cx: Context, step: Step, sources: Sequence[tuple[Value, Expr]]) -> None:
        super().__init__(cx, step, sources)
        fewest, most = step["amount"]
        possible = self.bounds.possible
        self.rules = SetConstraints(cx, step, possible)
        self.fewest = cx.whole(fewest).n if fewest else 0
        self.most = cx.whole(most).n if most else possible.bit_count()
        self.at_least = cx.whole(fewest).low if fewest and not self.optional else 0
        if step["if_possible"]:
            self.fewest = ir.minimum(self.fewest, self.pool.count())
        self.exact = self.rules.exact and not any(options.varies for options in self.options)
        self.optional = self.at_least <= 0
        self.labels[self.size :] = ["none"] * self.optional
        self.never_empty = not fewest or bool(step.get("optional"))
        self.may_decline = 1 if step.get("optional") else self.fewest <= 0

    def _fewest(self) -> Num:
        return self.fewest

    def prepare(self, skip: ir.Block) -> None:
        if self.needs_preparing or not self.optional:
            super().prepare(ir.Block() if not self.optional else skip)
            return
        with ir.when(self.may_decline):
            ir.jump_if(self.most <= 0, skip)
            super().prepare(skip)

    def offer(self, offer: Offer) -> None:
        self._check_cells()
        self.offer_more(offer, Bits(), 0)
        if self.step["if_possible"] and self.rules.restricts:
            fewest = self.step["amount"][0]
            is_old = not (self.rules.patterns or self.step.get("likeness"))
            if is_old and (self.rules.minimums or (fewest and self.cx.whole(fewest).high > 1)):
                self.cx.fixes.add(Fix.NO_FITTING_SET)
            no_set = self.rules.has_set(self.pool, self.fewest, self.most, self.step.span) == 0
            offer(self.size, self.may_decline | no_set)
        elif self.optional:
            offer(self.size, self.may_decline)

    def _later(self, option: Num, allowed: Bits) -> Bits:
        later = Bits()
        for options in self.options:
            later |= options.from_option(option)
        return later & allowed

    def offer_more(self, offer: Offer, picked: Bits, last: Num) -> None:
        allowed, count = self.rules.may_join(picked, self.pool), picked.count()

        def consider(option: Num, pieces: Bits, sample: Num) -> None:
            least = self.rules.least(self.fewest, picked, sample)
            there = (
                (pieces & allowed).any()
                & (option >= last)
                & (ir.maximum(least, count + 1) <= self.most)
            )
            if self.cx.fast:
                left = self.rules.partners.within(sample, self._later(option, allowed))
                there = there & (count + left.count() >= least)
            offer(option, there)

        for options in self.options:
            options.each(consider)

    def _rebuilt(self) -> SetChoice:
        choice = registry.CHOICES[self.step.part](self.cx, self.step)
        assert isinstance(choice, SetChoice)
        return choice

    def _offer_next(self, offer: Offer, picked: Bits, last: Num) -> None:
        choice = self._rebuilt()
        choice.offer_more(offer, picked, last)
        is_enough = picked.count() >= choice.rules.least(choice.fewest, picked)
        offer(self.size, is_enough & choice.rules.fits(picked))

    def pick(
        self, claim: Claim, option: Num, picked: Bits, done: ir.Block, *, begins: str = ""
    ) -> None:
        piece = self._piece(claim, option, picked)
        self._mention(option, piece, begins=begins)
        picked.set(picked | Bits.single(piece, self.bounds.possible))
        left = self._later(option, self.rules.may_join(picked, self.pool))
        with ir.when((picked.count() >= self.most) | left.none()):
            if not (self.exact and self.cx.fast):
                short = picked.count() < self.rules.least(self.fewest, picked)
                self.cx.refuse_if(short, "that is too few pieces", self.step.span)
            if self.rules.patterns:
                self.cx.refuse_if(
                    self.rules.fits(picked) == 0,
                    "those do not make a set that fits",
                    self.step.span,
                )
            ir.jump(done)

    def take(self, option: Num, skipped: ir.Block | None) -> None:
        cx, done = self.cx, ir.Block()
        self._conceal()
        claim = self._claim(skipped)
        picked = cx.saved.set(Bits.variable(self.bounds.possible), self.bounds)
        last = ir.var(option)
        if self.optional:
            with ir.when(option == self.size):
                cx.mentions.chosen(self.step["id"], NONE)
                ir.jump(done)
        has_more = not isinstance(self.most, int) or self.most > 1
        self.pick(
            claim, option, picked, done, begins="meld" if self.rules.patterns else "set" * has_more
        )
        if has_more:
            self._pick_the_rest(claim, picked, last, done)
        ir.land(done)
        rejoin(skipped, lambda: picked.set(Bits()))
        chosen = Pieces(picked, self.bounds, max(0, self.at_least))
        cx.claims.bind(claim, chosen, is_single=same(self.most, 1))

    def _pick_the_rest(self, claim: Claim, picked: Bits, last: ir.Local, done: ir.Block) -> None:
        cx, labels = self.cx, [*self.labels[: self.size], "done"]
        question = cx.questions.new(f"more {self.name}", self.step.span)
        question.prompt, question.never_empty = self.prompt, self.exact and cx.fast
        question.names[self.name] = Pieces(picked, self.bounds)
        first = cx.questions.range(question.name, labels, self.step.span)
        offer = cx.questions.offering(question, first, len(labels))
        cx.questions.write_offers(question, partial(self._offer_next, offer, picked, last))
        with ir.loop():
            option = cx.questions.pause(question, self.step) - first
            ir.jump_if(option == self.size, done)
            last.set(option)
            self._rebuilt().pick(claim, option, picked, done)
