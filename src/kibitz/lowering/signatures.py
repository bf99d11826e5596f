"""What a routine is compiled for: all that is known before the game of the values it is given.

`Signature.add` copies a value with a parameter in place of each register, and notes everything
else about it in a key. Calls with equal keys would be lowered alike, so they share one routine.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, TypeVar, cast

from kibitz.ir import Bits, Local, Num
from kibitz.lowering.values import NONE, Bounds, Claim, Piece, Pieces, Player, Secret, Value
from kibitz.state.boards import BoardState

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

Part = TypeVar("Part")


class Signature:
    def __init__(self, cx: Context) -> None:
        self.cx = cx
        self.key: list[Hashable] = []
        # Each pairs the caller's with the routine's own, in an order that follows from the key.
        self.registers: list[tuple[Local, Local]] = []
        self.secrets: list[tuple[Secret, Secret]] = []
        self.claims: dict[Claim, Claim] = {}
        self.values: dict[Value, Value] = {}
        self._positions: dict[int, int] = {}

    def add(self, part: Part) -> Part:
        """The routine's own copy of a value, or of a tuple of them."""
        return cast(Part, self._copy(part))

    def position(self, number: Num | None) -> int:
        """A number's position among the registers that have been added, or -1."""
        return self._positions.get(number.serial, -1) if isinstance(number, Local) else -1

    def parameter(self, position: int) -> Local | None:
        return self.registers[position][1] if position >= 0 else None

    def _copy(self, part: Any) -> Any:
        match part:
            case Local():
                return self._register(part)
            case Bits():
                return Bits(self._copy(part.words))
            case tuple():
                self.key.append(len(part))
                return tuple(map(self._copy, part))
            case BoardState():
                self.key.append(part.shape)
                return part.of_seat(self._copy(part.seat))
            case Secret():
                return self._secret(part)
            case Bounds():
                claims = [self._claim(each) for each in part.claims if each in self.cx.claimed]
                self.key += [part.possible, part.origins, part.together, len(claims)]
                self.key.append(part.one_cell)
                return replace(part, secrets=self._copy(part.secrets), claims=tuple(claims))
            case Value() if part is not NONE:
                return self._value(part)
        self.key.append(part)
        return part

    def _register(self, register: Local) -> Local:
        position = self._positions.setdefault(register.serial, len(self.registers))
        if position == len(self.registers):
            self.registers.append((register, Local(mutable=True)))
        self.key.append(("register", position))
        return self.registers[position][1]

    def _value(self, value: Value) -> Value:
        saved = self.cx.saved
        self.key.append(value.sort)
        given = replace(value, backwards=0) if isinstance(value, Player) else value
        copy = replace(given, **{f.name: self._copy(getattr(given, f.name)) for f in fields(given)})
        if isinstance(copy, Piece):
            saved.piece(copy)
        elif isinstance(copy, Pieces) and isinstance(value, Pieces):
            self.key.append(has_moved := saved.may_have_moved(self.cx, value))
            saved.set(copy.bits, copy.bounds)
            saved.note_kept(self.cx, copy, may_have_moved=has_moved)
        self.values[value] = copy
        return copy

    def _secret(self, secret: Secret) -> Secret:
        known = [given for given, _ in self.secrets]
        if secret not in known:
            self.key += [secret.container, secret.announced, secret.named, secret.among]
            self.key += [secret.boxed, secret.revealed, secret.is_doubtful]
            own = replace(secret, seer=self._copy(secret.seer), was_revealed=(), blind=None)
            own.revealed_at = -1 if secret.revealed else own.revealed_at
            self.secrets.append((secret, own))
            known.append(secret)
        self.key.append(position := known.index(secret))
        return self.secrets[position][1]

    def _claim(self, claim: Claim) -> Claim:
        if claim not in self.claims:
            self.claims[claim] = self.cx.claims.stand_in(claim)
        self.key.append(list(self.claims).index(claim))
        return self.claims[claim]
