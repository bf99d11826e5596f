"""Reading the pieces of a face-down board. Only their faces are secret."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language import syntax
from kibitz.language.syntax import Expr
from kibitz.lowering.values import Bounds, Piece, Pieces, Secret
from kibitz.state.boards import BoardState

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

OWN_FIX = 'to test your own, take them from "{0}.pieces where mine(it)"'


class FaceDownBoard(BoardState):
    """A board whose every piece is a look into a hidden container."""

    def __init__(self, cx: Context, board: BoardState) -> None:
        self.__dict__.update(vars(board))
        self.cx = cx

    def secrets(self) -> tuple[Secret, ...]:
        return self.cx.secrecy.look_into(self.container, None)

    def observed(self, pieces: Bits) -> Bits:
        """In a query that counts only what one observer knows, those of some pieces."""
        cx = self.cx
        return pieces if cx.observer is None else pieces & cx.knowledge.known(cx.observer)


def is_of_a_board(cx: Context, secret: Secret) -> bool:
    board = cx.rules.boards.get(secret.container)
    return bool(board and board.is_face_down)


def can_be_pointed_at(cx: Context, bounds: Bounds) -> bool:
    """Whether these were found on a face-down board, and nowhere else that is hidden."""
    return bool(bounds.secrets) and all(
        is_of_a_board(cx, each) and not each.named for each in bounds.secrets
    )


def from_behind(cx: Context, bounds: Bounds) -> Bounds:
    """The bounds for reading what a face-down piece shows anyway: its owner or its state."""
    hidden = (each for each in bounds.secrets if each.named or not is_of_a_board(cx, each))
    return replace(bounds, secrets=tuple(hidden))


def look_at(cx: Context, piece: Piece, where: Expr) -> Piece:
    """Note that a piece's face is read, and give the piece to read it from."""
    if cx.assumption and can_be_pointed_at(cx, piece.bounds):
        piece = cx.assumption.face_of(piece)
    cx.secrecy.notice(piece.bounds, where)
    if cx.observer is not None and can_be_pointed_at(cx, piece.bounds):
        is_known = cx.knowledge.known(cx.observer).has(piece.n)
        return replace(piece, n=ir.select(is_known, piece.n, -1), optional=True)
    return piece


def own_if_tested(cx: Context, pieces: Pieces, name: str, condition: Expr) -> Pieces:
    """If only the acting player's own can pass a condition, those, whose faces that player sees."""
    bounds = pieces.bounds
    if not (cx.me and can_be_pointed_at(cx, bounds) and _needs_owner(condition, name)):
        return pieces
    owners = cx.store.owner.values
    masks = [ir.mask_of(p for p, o in enumerate(owners) if o == n) for n in range(cx.players)]
    secrets = tuple(
        replace(each, seer=cx.me.n)
        if cx.rules.containers[each.container].seen_by == "owner" and not each.revealed
        else each
        for each in bounds.secrets
    )
    bits = ir.BitsTable(masks).within(cx.me.n, pieces.bits)
    return Pieces(bits, replace(bounds, secrets=secrets))


def _needs_owner(condition: Expr, name: str) -> bool:
    if isinstance(condition, syntax.Binary) and condition.op == "and":
        return any(_needs_owner(side, name) for side in condition.children())
    tests = (f"mine({name})", f"{name}.owner==me", f"{name}.ownerisme")
    return "".join(condition.text.split()) in tests


@contextmanager
def drain_in_sight(cx: Context, rest: Bits, bounds: Bounds) -> Iterator[Num]:
    """Take each piece out of a variable; face-down ones cell by cell, which tells nothing."""
    if not any(is_of_a_board(cx, secret) for secret in bounds.secrets):
        with rest.drain() as piece:
            yield piece
        return
    with ir.loop() as pieces:
        pieces.stop_if(rest.none())
        piece = first_in_sight(cx, rest)
        rest.set(rest - Bits.single(piece, rest.possible))
        yield piece


def first_in_sight(cx: Context, pieces: Bits) -> Num:
    """The first of some pieces by where they lie, or -1."""
    found, least = ir.var(-1), ir.var(1 << 40)
    with pieces.each() as piece:
        key = (cx.store.where[piece] << 16) + cx.store.cell_of[piece]
        found.set(ir.select(key < least, piece, found))
        least.set(ir.minimum(key, least))
    return ir.frozen(found)
