"""What the rules have revealed on every path to the step that is being lowered.

Steps are lowered in the order that they are written, so each branch starts from what held before
it, and where branches meet only what holds in all of them is kept.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kibitz.errors import Span
from kibitz.ir import Num
from kibitz.language import syntax
from kibitz.language.model import Indexed, Step
from kibitz.language.syntax import Expr
from kibitz.lowering.values import Piece, Pieces, Secret, same

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

Debts = dict[tuple[Secret, Span], None]  # values made public whose secrets must yet be revealed


@dataclass
class PathFacts:
    """What holds at one point of the rules."""

    # Containers that were revealed, and not added to since: all of every copy, or only some.
    shown: dict[Indexed, bool] = field(default_factory=dict)
    # Those that an earlier action, loop or effect revealed, though maybe not on this path. Release
    # 0.1.0 counted them as shown, so a stored game may, and any other gets a new fingerprint.
    doubtful: frozenset[Indexed] = frozenset()
    debts: Debts = field(default_factory=dict)
    inherited: Collection[tuple[Secret, Span]] = ()  # the debts from before the branch began
    has_ended: bool = False  # no step can follow on from here
    # Each secret that has changed since the branch began, with its `revealed_at` and `seer` then.
    before: dict[Secret, tuple[float, Num | None]] = field(default_factory=dict)
    parent: PathFacts | None = field(default=None, compare=False, repr=False)

    def branch(self) -> PathFacts:
        return PathFacts(dict(self.shown), self.doubtful, dict(self.debts), self.debts, parent=self)

    def leads_to(self, other: PathFacts) -> bool:
        """Whether this is the other path, or a branch that joins it."""
        return self is other or (self.parent is not None and self.parent.leads_to(other))


@dataclass(frozen=True)
class _BranchEnd:
    path: PathFacts
    secrets: dict[Secret, tuple[bool, Num | None]]  # whether each was left revealed, and its seer


class Revealing:
    def __init__(self, cx: Context) -> None:
        self.cx, self.path = cx, PathFacts()
        self.unpaid: Debts = {}  # on paths that have ended

    def reveal(self, secret: Secret, at: float | None = None) -> None:
        """Note that everyone sees this secret from here on."""
        self.path.before.setdefault(secret, (secret.revealed_at, secret.seer))
        secret.revealed_at = min(secret.revealed_at, self.cx.stops if at is None else at)
        self.path.debts = {debt: None for debt in self.path.debts if debt[0] is not secret}
        self.cx.deductions.revealed(secret)

    def show_to(self, secret: Secret, seat: Num) -> None:
        self.path.before.setdefault(secret, (secret.revealed_at, secret.seer))
        secret.seer = seat

    def show(self, container: Indexed, *, in_full: bool) -> None:
        self.path.shown[container] = in_full or self.path.shown.get(container, False)
        self.path.doubtful |= {container}
        self.cx.deductions.shown(container)

    def hide(self, container: Indexed | None = None) -> None:
        """Stop counting a container as shown, or all of them."""
        self.path.doubtful -= {container} if container else self.path.doubtful
        self.path.shown = {
            c: full for c, full in self.path.shown.items() if c in self.path.doubtful
        }

    def leave(self, *, is_over: bool) -> None:
        """End this path with the turn or the game.

        Debts from before the branch end with the game.
        """
        forgiven = self.path.inherited if is_over else ()
        self.unpaid.update({debt: None for debt in self.path.debts if debt not in forgiven})
        self.path.debts, self.path.has_ended = {}, True

    def go_on(self) -> None:
        """Reopen the path at a point that steps can jump to, such as the end of a turn."""
        self.path.has_ended = False

    @contextmanager
    def alternatives(
        self, *, may_skip: bool = False, is_written_out: bool = False
    ) -> Iterator[Callable[[], AbstractContextManager[None]]]:
        """Yield the way to begin each branch, of which exactly one runs unless `may_skip`.

        Branches that are written out, as those of `if` are, leave no container doubtful.
        """
        start, outcomes = self.path, list[_BranchEnd]()

        @contextmanager
        def branch() -> Iterator[None]:
            self.path = start.branch()
            try:
                yield
            finally:
                outcomes.append(self._undo())
                left = self.path.doubtful
                start.doubtful = left & start.doubtful if is_written_out else left
                self.path = start

        yield branch
        self._meet(outcomes + [_BranchEnd(start.branch(), {})] * (may_skip or not outcomes))

    @contextmanager
    def branching(
        self, condition: Expr, holds: Num
    ) -> Iterator[Callable[[bool], AbstractContextManager[None]]]:
        """Like `alternatives`, for a condition. A branch that is not begun is taken to be empty."""
        tested, if_present = _tested_for_presence(condition)
        value, left = self.cx.scope.get(tested), [True, False]
        with self.alternatives(is_written_out=True) as begin:

            @contextmanager
            def branch(is_true: bool) -> Iterator[None]:
                left.remove(is_true)
                with begin():
                    if isinstance(value, Piece | Pieces) and is_true != if_present:
                        for secret in value.bounds.secrets:  # there is no piece to hide
                            self.reveal(secret)
                    yield
                    if isinstance(holds, int) and bool(holds) != is_true:
                        self.leave(is_over=True)

            yield branch
            for is_true in list(left):
                with branch(is_true):
                    pass

    @contextmanager
    def looping(
        self,
        loop: Step,
        *,
        is_certain: bool = False,
        by_player: bool = False,
        over: Collection[Secret] = (),
    ) -> Iterator[None]:
        """Track a loop's body, which may not run at all unless it `is_certain` to.

        A loop `by_player` comes to each player's containers once. One `over` hidden pieces has
        revealed them all if it reveals each.
        """
        for name in self.cx.summaries.of(loop).fills:
            container = self.cx.rules.containers.get(name) or self.cx.rules.variables[name]
            if container in self.path.shown and not (by_player and container.is_per_player):
                del self.path.shown[container]
        with self.alternatives() as branch:
            if not is_certain:
                with branch():
                    for secret in over:
                        self.reveal(secret)
            with branch():
                yield
                self.go_on()
                shown = self.path.shown
        if by_player:
            self.path.shown = shown

    @contextmanager
    def apart(self) -> Iterator[PathFacts]:
        """Track a routine's body on a path of its own, which each of its callers takes over."""
        start, self.path = self.path, PathFacts(dict(self.path.shown), self.path.doubtful)
        try:
            yield self.path
        finally:
            self.path = start

    def _undo(self) -> _BranchEnd:
        """At the end of a branch, put its secrets back as they were."""
        left = {secret: (secret.revealed, secret.seer) for secret in self.path.before}
        for secret, (revealed_at, seer) in self.path.before.items():
            if secret.revealed_at < revealed_at:
                secret.was_revealed += ((secret.revealed_at, self.cx.stops),)
            secret.revealed_at, secret.seer = revealed_at, seer
        return _BranchEnd(self.path, left)

    def _meet(self, outcomes: list[_BranchEnd]) -> None:
        path, live = self.path, [each for each in outcomes if not each.path.has_ended]
        if not live:
            self.leave(is_over=True)
            return
        for secret in dict.fromkeys(secret for each in outcomes for secret in each.secrets):
            left = [each.secrets.get(secret, (secret.revealed, secret.seer)) for each in live]
            seers = [seer for revealed, seer in left if not revealed]
            if not seers:
                self.reveal(secret)
            elif seers[0] is not None and all(same(seer, seers[0]) for seer in seers):
                self.show_to(secret, seers[0])
            secret.is_doubtful = True
        path.debts = {debt: None for each in live for debt in each.path.debts}
        everywhere = [c for c in live[0].path.shown if all(c in each.path.shown for each in live)]
        path.shown = {c: all(each.path.shown[c] for each in live) for c in everywhere}
        path.doubtful = path.doubtful.union(everywhere)


def _tested_for_presence(condition: Expr) -> tuple[str, bool]:
    """The name that a condition tests for holding anything, and the result if it does."""
    match condition:
        case syntax.Name(name=name):
            return name, True
        case syntax.Unary(op="not") | syntax.Call(name="empty", arguments=[_]):
            name, if_present = _tested_for_presence(next(condition.children()))
            return name, not if_present
        case syntax.Binary(left=left, op=op, right=right) if right.text in ("none", "0"):
            is_count = isinstance(left, syntax.Attribute) and left.name == "count"
            subject = next(left.children()) if is_count else left
            if isinstance(subject, syntax.Name) and op in ("==", "is", "!=", "is not", ">"):
                return subject.name, op not in ("==", "is")
    return "", True
