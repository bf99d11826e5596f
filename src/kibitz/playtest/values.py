"""A position as named values, which mean the same under any compiler and any later rules."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from kibitz.engine.contents import Contents
from kibitz.engine.game import Game
from kibitz.engine.guests.data import OTHER
from kibitz.engine.guests.game import GuestGame, SerialisedReader
from kibitz.engine.state import State
from kibitz.ir import Array, members_of
from kibitz.lowering.places import BOX

Values = dict[str, Any]

ELIMINATED = "eliminated players"
_MAX_LISTED = 8

canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode


def piece_states(game: Game) -> list[str]:
    return list(game._facts.piece_states)


class Reader:
    """Follows one game. It looks again only at what lies under the bytes that have changed."""

    def __init__(self, game: Game, states: Collection[str]) -> None:
        """`states` are the items of piece state that count."""
        self._game, self._states = game, frozenset(states)
        cx = game._cx
        self._spots = [spot for spot in cx.places.spots if spot.id != BOX]
        self.names = [spot.label for spot in self._spots]
        self.names += [v.label(n) for v in cx.rules.variables.values() for n in range(v.instances)]
        self.names.append(ELIMINATED)
        self._every_spot, self._board = (2 << len(self._spots)) - 2, cx.places.board
        starts = cx.store.list_start.values
        self._lists = {spot.id: starts[spot.id] for spot in self._spots if spot.container.ordered}
        self._cells = cx.rules.board.cells if cx.rules.board else []
        self._fixed = [""] * cx.catalog.size  # the text of each piece that has no state
        for group in cx.catalog.groups:
            if not self._states & group.kind.component.state.keys():
                owner = {} if group.owner is None else {"owner": f"p{group.owner + 1}"}
                for piece in group.pieces:
                    self._fixed[piece] = self._text({"kind": group.kind.name, **owner})
        self._watchers = self._watch()
        self._core: np.ndarray | None = None

    def _watch(self) -> list[int]:
        """For each byte of the core, a bit for every spot that it bears on; bit 0 is variables."""
        cx, store = self._game._cx, self._game._cx.store
        watchers = [1] * cx.layout.core.bytes

        def mark(array: Array, bits: int, start: int = 0, length: int | None = None) -> None:
            size = array.element.bytes
            first, count = array.offset + start * size, array.length if length is None else length
            watchers[first : first + count * size] = [bits] * (count * size)

        for array in (store.members, store.length, store.where, store.cell_of, store.occupied):
            mark(array, 0)
        mark(store.at, 1 << max(cx.places.board, 0))
        for spot in self._spots:
            mark(store.members, 1 << spot.id, spot.id * store.words, store.words)
            start, stop = store.list_start.values[spot.id : spot.id + 2]
            mark(store.order, 1 << spot.id, start, stop - start)
        for state in cx.variables.states.values():
            for piece in range(store.size):
                homes = sum(1 << spot.id for spot in self._spots if spot.holds >> piece & 1)
                mark(cx.variables.arrays[state], homes | 1, piece, 1)
        return watchers

    def restart(self) -> None:
        self._core = None

    def read(self, state: State) -> Values:
        """At least every value that differs from the last state read."""
        core = np.frombuffer(state._block, np.uint8, len(self._watchers))
        stale = -1
        if self._core is not None:
            stale = 0
            for byte in (core != self._core).nonzero()[0].tolist():
                stale |= self._watchers[byte]
        self._core = core
        contents, found = Contents(self._game, state._block, None), Values()
        order, lengths = contents.read(contents.store.order), contents.read(contents.store.length)
        for place in members_of(stale & self._every_spot):
            if place in self._lists:
                start = self._lists[place]
                pieces = order[start : start + lengths[place]].tolist()
                value: Any = self._texts(contents, pieces[::-1])
            elif place == self._board:
                at = enumerate(contents.read(contents.store.at))
                cells = [(self._cells[cell], piece) for cell, piece in at if piece >= 0]
                texts = self._texts(contents, [piece for _, piece in cells])
                value = {cell: text for (cell, _), text in zip(cells, texts, strict=True)}
            else:
                value = sorted(self._texts(contents, contents.pieces_in(self._spots[place - 1])))
            found[self.names[place - 1]] = value
        if stale & 1:
            for name, value in {ELIMINATED: [], **contents.variables()}.items():
                found[name] = self._text(value) if isinstance(value, dict) else value
        return found

    def _texts(self, contents: Contents, pieces: list[int]) -> list[str]:
        fixed = self._fixed
        return [fixed[piece] or self._text(contents.piece(piece)) for piece in pieces]

    def _text(self, piece: Mapping[str, Any]) -> str:
        """Such as `camel`, or `archer (p1, health=2)`."""
        facts = [piece["owner"]] if "owner" in piece else []
        for name, value in sorted(piece.get("state", {}).items()):
            if name in self._states:
                facts.append(f"{name}={value if isinstance(value, str) else canonical(value)}")
        return f"{piece['kind']} ({', '.join(facts)})" if facts else str(piece["kind"])


AnyReader = Reader | SerialisedReader


def reader_for(game: Game, states: Collection[str]) -> AnyReader:
    return SerialisedReader(game) if isinstance(game, GuestGame) else Reader(game, states)


class Ledger:
    """The latest of each value, and a hash over them all."""

    def __init__(self, names: Collection[str]) -> None:
        self.values: Values = {}
        self._entries = dict.fromkeys(sorted(names), "")
        self._keys = {name: f"{canonical(name)}:" for name in names}

    def update(self, read: Mapping[str, Any]) -> Values:
        """Gives what changed. Of a board that is only the cells, with None where one emptied."""
        changed = Values()
        for name, value in read.items():
            old = self.values.get(name, ...)
            if value == old or name not in self._keys:
                continue
            self.values[name] = changed[name] = value
            self._entries[name] = self._keys[name] + canonical(value)
            if isinstance(value, dict) and isinstance(old, dict):
                cells = sorted(cell for cell in old | value if old.get(cell) != value.get(cell))
                changed[name] = {cell: value.get(cell) for cell in cells}
        return changed

    @property
    def hash(self) -> str:
        """SHA-256 of the canonical JSON of all the values."""
        text = f"{{{','.join(self._entries.values())}}}"
        return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def patched(values: Mapping[str, Any], changed: Mapping[str, Any]) -> Values:
    found = dict(values)
    for name, value in changed.items():
        if isinstance(value, dict) and isinstance(found.get(name), dict):
            value = {cell: v for cell, v in (found[name] | value).items() if v is not None}
        found[name] = value
    return found


def differences(recorded: Mapping[str, Any], now: Mapping[str, Any]) -> Iterator[str]:
    for name, then in recorded.items():
        if name not in now:
            yield f"{_spoken(name)}: {_shown(then)} recorded, but the rules no longer have it"
        elif isinstance(then, dict) and isinstance(now[name], dict):
            for cell in sorted(then | now[name]):
                before, after = then.get(cell, "empty"), now[name].get(cell, "empty")
                if before != after:
                    where = _spoken_path(name, cell) if cell[:1] == "." else f"{name} {cell}"
                    yield f"{where}: {_contrast(before, after)}"
        elif then != now[name]:
            yield f"{_spoken(name)}: {_contrast(then, now[name])}"


def _spoken(name: str) -> str:
    """`ore[p2]` is "p2's ore"."""
    stem, _, inside = name.removesuffix("]").partition("[")
    indexes = inside.split(", ")
    seat = next((i for i in indexes if len(i) == 2 and i[0] == "p" and i[1].isdigit()), None)
    if seat is None:
        return name
    rest = ", ".join(index for index in indexes if index != seat)
    return f"{seat}'s {stem}" + (f"[{rest}]" if rest else "")


def _spoken_path(name: str, path: str) -> str:
    """In a serialised state, `ore.p2` and `players.p2.ore` are both "p2's ore"."""
    keys = [key for key in (name + path).split(".") if key != OTHER]
    seat = next((key for key in keys if re.fullmatch("p[1-8]", key)), None)
    rest = ".".join(key for key in keys if key not in (seat, "players", "seats"))
    return f"{seat}'s {rest}" if seat and rest else ".".join(keys)


def _contrast(then: Any, now: Any) -> str:
    lists = isinstance(then, list) and isinstance(now, list)
    if not lists or max(len(then), len(now)) <= _MAX_LISTED:
        return f"{_shown(then)} recorded, {_shown(now)} now"
    before, after = Counter(map(str, then)), Counter(map(str, now))
    if before == after:
        at = next(n for n, (old, new) in enumerate(zip(then, now, strict=True)) if old != new)
        return f"{then[at]} recorded, {now[at]} now, at place {at + 1} from the top"
    kinds = list((before - after) + (after - before))[:_MAX_LISTED]
    counts = [", ".join(f"{kind} x{each[kind]}" for kind in kinds) for each in (before, after)]
    return f"{counts[0]} recorded, {counts[1]} now"


def _shown(value: Any) -> str:
    if isinstance(value, Sequence) and not isinstance(value, str):
        return f"[{', '.join(map(str, value))}]" if value else "empty"
    return value if isinstance(value, str) else "none" if value is None else canonical(value)
