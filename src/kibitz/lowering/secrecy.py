"""Which values come from hidden pieces, and so must not decide what is legal or be kept."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz.errors import Problem, Span
from kibitz.ir import Local, Num
from kibitz.language.model import Container
from kibitz.language.syntax import Expr
from kibitz.lowering.values import Secret, Stock, Value, same

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

_FIX = 'add a "reveal" step for them, or write reveal(...) round the value to announce it'
BOX_FIX = 'pieces go to the box unseen, so "reveal" them on their way there'


class Secrecy:
    def __init__(self, cx: Context) -> None:
        self.cx = cx
        self.looks = 0  # at hidden faces, by anyone
        # The actions whose steps read pieces that the mover cannot see; "" for the flow's own.
        self.peeking: set[str] = set()
        self._is_announcing = False
        self.announces = False  # whether the rules publish a value of pieces that stay hidden
        # Revealed, and not added to since: all of every copy, or only some.
        self.shown: dict[Container, bool] = {}
        self._reads: list[Secret] = []
        self._made_from: dict[Value, list[Secret]] = {}
        self._published: list[tuple[list[Secret], Span]] = []
        self._held: list[tuple[list[Secret], list[Local], Span]] = []

    def look_into(self, container: Container, owner: Num | None) -> tuple[Secret, ...]:
        # An observer's query can come at any point of the game, before or after a `reveal`.
        shown = self.shown.get(container) if self.cx.observer is None else None
        places = self.cx.places
        if container is places.box and places.boxed_unseen and not shown:
            return (Secret(container.name, None, among=places.boxed_unseen, boxed=True),)
        if container.seen_by == "everyone" or shown:
            return ()
        seer = owner if container.seen_by == "owner" else None
        return (Secret(container.name, seer, announced=shown is not None),)

    def show(self, container: Container, *, in_full: bool) -> None:
        self.shown[container] = in_full or self.shown.get(container, False)

    @contextmanager
    def maybe(self) -> Iterator[None]:
        """What is shown in steps that may not run cannot be counted on after them."""
        before = dict(self.shown)
        yield
        self.shown = {
            each: before[each] and now for each, now in self.shown.items() if each in before
        }

    def anywhere(self, possible: int) -> Stock:
        """Pieces that were named, not found in a container."""
        places = self.cx.places
        hiding = places.containers(spot.id for spot in places.hidden if spot.holds & possible)
        secrets = tuple(
            replace(s, named=True) for each in hiding for s in self.look_into(each, None)
        )
        return Stock(possible, frozenset(range(len(places.spots))), secrets)

    def unseen(self, stock: Stock) -> list[Secret]:
        """What the acting player does not know of these pieces."""
        me = self.cx.me.n if self.cx.me else None
        return [each for each in stock.secrets if not each.revealed and not same(each.seer, me)]

    def notice(self, stock: Stock, where: Expr) -> None:
        """Their faces are about to be read."""
        hidden = [secret for secret in stock.secrets if not secret.revealed]
        self._reads += [secret for secret in hidden if not secret.announced]
        self.looks += bool(hidden)
        unseen, actor = self.unseen(stock), self.cx.actor
        from_mover = unseen or (actor and any(not same(s.seer, actor.n) for s in hidden))
        if from_mover and self.cx.mode == "steps" and not self._is_announcing:
            actions = (call.split()[1] for call in self.cx.calls if call.startswith("action "))
            self.peeking.add(next(actions, ""))
            self.cx.log.look()
        if unseen and self.cx.mode == "steps":
            self.cx.stop()
        elif unseen and self.cx.mode == "offer" and not self.cx.surveying:
            name, fix = unseen[0].container, f"; {BOX_FIX}" * unseen[0].boxed
            raise where.error(
                f"what a player may do cannot depend on {name}, which they cannot see{fix}"
            )

    def compare(self, one: Stock, other: Stock, where: Expr) -> None:
        """Finding a named piece among hidden ones is a look at them."""
        for named, among in ((one, other), (other, one)):
            if all(secret.named or secret.revealed for secret in named.secrets):
                hidden = tuple(secret for secret in among.secrets if not secret.named)
                self.notice(replace(among, secrets=hidden), where)

    @contextmanager
    def watching(self) -> Iterator[list[Secret]]:
        """The list is filled with the secrets read inside."""
        start, read = len(self._reads), list[Secret]()
        yield read
        read += dict.fromkeys(self._reads[start:])

    @contextmanager
    def announcing(self) -> Iterator[None]:
        start, was_announcing, self._is_announcing = len(self._reads), self._is_announcing, True
        try:
            yield
        finally:
            self._is_announcing = was_announcing
        del self._reads[start:]

    def derive(self, value: Value, secrets: list[Secret]) -> None:
        if secrets:
            self._made_from[value] = secrets

    def inherit(self, value: Value, source: Value) -> None:
        self.derive(value, self._made_from.get(source, []))

    def recall(self, value: Value) -> None:
        self._reads += self._made_from.get(value, ())

    def publish(self, secrets: list[Secret], span: Span) -> None:
        self._published.append((secrets, span))

    def hold(self, secrets: list[Secret], registers: list[Local], span: Span) -> None:
        self._held.append((secrets, registers, span))

    def problems(self, kept_until: Mapping[int, int]) -> Iterator[Problem]:
        """Checked last, since a piece may be played face up after it has been read.

        `kept_until` has, for each register that outlives a move, the first question after that.
        """
        told = [secret for each in (*self._published, *self._held) for secret in each[0]]
        self.announces |= any(secret.boxed and not secret.revealed for secret in told)
        for secrets, span in self._published:
            if name := _still_hidden(secrets):
                yield Problem(f"variables are public, but this comes from {name}; {_FIX}", span)
        for secrets, registers, span in self._held:
            asked = min(
                (kept_until.get(each.serial, math.inf) for each in registers), default=math.inf
            )
            if asked < math.inf:
                if name := _still_hidden(secrets, asked):
                    yield Problem(f"this comes from {name} and is kept past a move; {_FIX}", span)


def _still_hidden(secrets: Iterable[Secret], at: float = math.inf) -> str:
    hidden = (s for s in secrets if s.revealed_at >= at and not s.boxed)
    return next((f"hidden pieces in {s.container}" for s in hidden), "")
