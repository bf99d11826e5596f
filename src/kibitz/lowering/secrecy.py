"""Which values come from hidden pieces, and so must not decide what is legal or be kept."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz.errors import Problem, Span
from kibitz.ir import Local, Num
from kibitz.language.fixes import Fix
from kibitz.language.model import Container, Variable
from kibitz.language.syntax import Expr
from kibitz.lowering import face_down, surprises
from kibitz.lowering.revealing import Revealing
from kibitz.lowering.values import Bounds, Secret, Value, same

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

BOX_FIX = 'pieces go to the box unseen, so "reveal" them on their way there'


class Secrecy(Revealing):
    def __init__(self, cx: Context) -> None:
        super().__init__(cx)
        self.looks = 0  # at hidden faces, by anyone
        # The actions whose steps read pieces that the mover cannot see; "" for the flow's own.
        self.peeking: set[str] = set()
        self.peeks = 0
        self.noticed: list[Secret] = []  # every hidden read so far, announced or not
        self._is_announcing = False
        self.announces = False  # whether the rules publish a value of pieces that stay hidden
        self._reads: list[Secret] = []
        self._made_from: dict[Value, list[Secret]] = {}
        self.published: list[Secret] = []
        self._held: list[tuple[list[Secret], list[Local], Span]] = []

    def look_into(self, container: Container | Variable, owner: Num | None) -> tuple[Secret, ...]:
        # An observer's query can come at any point of the game, before or after a `reveal`.
        shown = self.path.shown.get(container) if self.cx.observer is None else None
        places = self.cx.places
        if container is places.box and places.boxed_unseen and not shown:
            return (Secret(container.name, None, among=places.boxed_unseen, boxed=True),)
        if container.seen_by == "everyone" or shown:
            return ()
        seer = owner if container.seen_by == "owner" else None
        is_doubtful = shown is None and container in self.path.doubtful
        blind = owner if container.seen_by == "others" else None
        secret = Secret(
            container.name, seer, shown is not None, is_doubtful=is_doubtful, blind=blind
        )
        return (replace(secret, is_value=isinstance(container, Variable)),)

    def anywhere(self, possible: int) -> Bounds:
        """The bounds of pieces that were named, not found in a container."""
        places = self.cx.places
        hiding = places.containers(spot.id for spot in places.hidden if spot.holds & possible)
        secrets = tuple(
            replace(s, named=True) for each in hiding for s in self.look_into(each, None)
        )
        return Bounds(possible, frozenset(range(len(places.spots))), secrets)

    def unseen(self, bounds: Bounds) -> list[Secret]:
        """What the acting player does not know of these pieces."""
        found = self.hidden_from_player(bounds)
        if any(each.is_doubtful for each in found) and self.cx.mode == "steps":
            self.cx.fixes.add(Fix.REVEALED_ON_EVERY_BRANCH)
        return found

    def hidden_from_player(self, bounds: Bounds) -> list[Secret]:
        player = self.cx.viewer or self.cx.me
        me = player.n if player else None
        return [each for each in bounds.secrets if not (each.revealed or self._is_seen(each, me))]

    def _is_seen(self, secret: Secret, seat: Num | None) -> bool:
        if same(secret.seer, seat):
            return True
        is_seen = self.cx.claims.are_other_seats(secret.blind, seat)
        if is_seen and self.cx.mode == "steps":
            self.cx.fixes.add(Fix.SEEN_BY_OTHERS)
        return is_seen

    def notice(self, bounds: Bounds, where: Expr) -> None:
        """Note that these pieces' faces are about to be read, and refuse it where it leaks."""
        hidden = [secret for secret in bounds.secrets if not secret.revealed]
        self._reads += [secret for secret in hidden if not secret.announced]
        self.looks += bool(hidden)
        self.noticed += hidden
        unseen, actor = self.unseen(bounds), self.cx.actor
        from_mover = unseen or (actor and any(not self._is_seen(s, actor.n) for s in hidden))
        if from_mover and self.cx.mode == "steps" and not self._is_announcing:
            self.note_peek()
            self.cx.log.look()
        surprises.mark_use_of(self.cx, bounds)
        if unseen and self.cx.mode == "steps":
            self.cx.stop()
        elif (
            self.cx.mode == "offer"
            and not self.cx.is_first_pass
            and not all(map(self._is_excused, unseen))
        ):
            name, fix = unseen[0].container, f"; {BOX_FIX}" * unseen[0].boxed
            if face_down.is_of_a_board(self.cx, unseen[0]):
                owners = self.cx.rules.containers[name].seen_by == "owner"
                name, fix = f"the faces on {name}", f"; {face_down.OWN_FIX.format(name)}" * owners
            raise where.error(
                f"what a player may do cannot depend on {name}, which they cannot see{fix}"
            )

    def note_peek(self) -> None:
        actions = (call.split()[1] for call in self.cx.calls if call.startswith("action "))
        self.peeking.add(next(actions, ""))
        self.peeks += 1

    def compare(self, one: Bounds, other: Bounds, where: Expr) -> None:
        """Note a comparison of pieces: finding a named one among hidden ones is a look at them."""
        for named, among in ((one, other), (other, one)):
            if all(secret.named or secret.revealed for secret in named.secrets):
                hidden = tuple(secret for secret in among.secrets if not secret.named)
                looked_at = replace(among, secrets=hidden)
                # Whether two pieces on a board are one and the same is plain to see.
                self.notice(
                    looked_at if named.named else face_down.from_behind(self.cx, looked_at), where
                )

    @contextmanager
    def watching(self) -> Iterator[list[Secret]]:
        """Yield a list, and fill it with the secrets that are read inside."""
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

    @contextmanager
    def reading_only(self, secrets: list[Secret]) -> Iterator[None]:
        """Of all that is read inside, the value that results rests only on these."""
        start = len(self._reads)
        yield
        self._reads[start:] = secrets

    def add_sources(self, value: Value, secrets: list[Secret]) -> None:
        """A `var` is given another value, which is made from these."""
        self._made_from[value] = [*self._made_from.get(value, ()), *secrets]

    def derive(self, value: Value, secrets: list[Secret]) -> None:
        if secrets:
            self._made_from[value] = secrets

    def inherit(self, value: Value, source: Value) -> None:
        self.derive(value, self._made_from.get(source, []))

    def recall(self, value: Value) -> None:
        self._reads += self._made_from.get(value, ())

    def publish(self, secrets: list[Secret], span: Span) -> None:
        """Note that a public variable takes a value made from these, so they must be revealed."""
        self.published += secrets
        self.path.debts.update({(each, span): None for each in secrets if not each.revealed})

    def hold(self, secrets: list[Secret], registers: list[Local], span: Span) -> None:
        self._held.append((secrets, registers, span))

    def problems(self, kept_at: Mapping[int, Iterable[int]]) -> Iterator[Problem]:
        """Find the leaks, last of all: a piece may be played face up after it has been read.

        `kept_at` has, for each register that outlives a move, the questions that it is kept at.
        """
        told = [*self.published, *(secret for each in self._held for secret in each[0])]
        self.announces |= any(secret.boxed and not secret.revealed for secret in told)
        for secret, span in (*self.unpaid, *self.path.debts):
            if self._counts(secret):
                yield Problem(f"variables are public, but this comes from {_hint(secret)}", span)
        for secrets, registers, span in self._held:
            asked = {at for each in registers for at in kept_at.get(each.serial, ())}
            for secret in filter(self._counts, secrets):
                if not all(map(secret.is_revealed_at, asked)):
                    yield Problem(
                        f"this comes from {_hint(secret, ' and is kept past a move')}", span
                    )
                    break

    def _counts(self, secret: Secret) -> bool:
        return not (secret.boxed or self._is_excused(secret))

    def _is_excused(self, secret: Secret) -> bool:
        """Whether one branch is enough, as it was for a stored copy, which nobody can mend."""
        return self.cx.rules.lenient and secret.is_doubtful


def _hint(secret: Secret, more: str = "") -> str:
    where = ", on every branch" * secret.is_doubtful
    announce = "write reveal(...) round the value to announce it"
    if secret.is_value:
        return f'the secret "{secret.container}"{more}; "reveal" that first{where}, or {announce}'
    fix = f'add a "reveal" step for them{where}, or {announce}'
    return f"hidden pieces in {secret.container}{more}; {fix}"
