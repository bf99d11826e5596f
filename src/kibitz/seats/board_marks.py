"""Pieces and values as text: in full, and as the short marks that stand on a drawn board."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from kibitz.language.components import Kind
from kibitz.language.model import Rules
from kibitz.text.looks.values import shown_state

Piece = Mapping[str, Any]  # as in a view's JSON

_SEAT_MARKS = "XO#@%&$*+=?!<>^~"
_LONGEST_MARK = 7


def piece_name(rules: Rules, piece: Piece) -> str:
    owner = f"{piece['owner']}'s " if "owner" in piece else ""
    marks = [
        name.replace("_", " ") + ("" if value is True else f" {value_text(rules, value)}")
        for name, value in shown_state(piece).items()
    ]
    return f"{owner}{piece['kind'] or 'hidden piece'}" + (f" [{', '.join(marks)}]" if marks else "")


def value_text(rules: Rules, value: Any) -> str:
    if isinstance(value, Mapping):
        return "hidden" if value["kind"] is None else piece_name(rules, value)
    if isinstance(value, list):
        return " ".join(value_text(rules, each) for each in value) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else str(value)


def counted(name: str, count: int) -> str:
    return name if count == 1 else f"{name} x{count}"


def _runs(names: Iterable[str]) -> list[tuple[str, int]]:
    return [(name, len(list(run))) for name, run in itertools.groupby(names)]


def stack_names(rules: Rules, stack: Sequence[Piece]) -> list[str]:
    return [counted(*run) for run in _runs(piece_name(rules, piece) for piece in stack)]


class Marks:
    """A mark for each kind and owner. With two seats the first has capitals, as in a position."""

    def __init__(self, rules: Rules, pieces: int) -> None:
        """`pieces` has a bit for each that can be on the board."""
        groups = [group for group in rules.catalog.groups if group.kind.mask & pieces]
        letters = _letters(list(dict.fromkeys(group.kind for group in groups)))
        one_each = len({group.kind for group in groups if group.owner is not None}) == 1
        self._marks: dict[tuple[str, str | None], str] = {}
        for group in groups:
            letter = rules.display.look(group.kind.name).glyph or letters[group.kind]
            owner = group.owner
            if owner is None:
                mark = letter.lower()
            elif one_each:
                mark = _SEAT_MARKS[owner % len(_SEAT_MARKS)]
            elif rules.players == 2 and letter.upper() != letter.lower():
                mark = letter.lower() if owner else letter.upper()
            else:
                mark = f"{letter.upper()}{owner + 1}"
            self._marks[group.kind.name, None if owner is None else f"p{owner + 1}"] = mark

    def of(self, piece: Piece) -> str:
        if piece["kind"] is None:
            return f"?{piece.get('owner', '').removeprefix('p')}"
        return self._marks[piece["kind"], piece.get("owner")]

    def of_stack(self, stack: Sequence[Piece]) -> str:
        """Such as `3X,O`, from the top. One that is too long is cut short, as `3X,..`."""
        runs = [f"{n}{mark}" if n > 1 else mark for mark, n in _runs(map(self.of, stack))]
        whole = ",".join(runs)
        return whole if len(whole) <= _LONGEST_MARK or len(runs) == 1 else f"{runs[0]},.."

    def key(self, pieces: Iterable[Piece]) -> dict[str, list[str]]:
        """What the marks of these pieces stand for, by their owner or ""."""
        present = {(piece["kind"], piece.get("owner")): piece for piece in pieces}
        found: dict[str, list[str]] = {}
        for kind, owner in dict.fromkeys([*self._marks, *present]):
            if piece := present.get((kind, owner)):
                found.setdefault(owner or "", []).append(f"{self.of(piece)} {kind or 'hidden'}")
        return found


def _letters(kinds: list[Kind]) -> dict[Kind, str]:
    """A kind's own `letter`, or else the shortest start of its name that no other has taken."""
    found = {kind: kind.properties["letter"].value for kind in kinds if "letter" in kind.properties}
    taken = {letter.lower() for letter in found.values()}
    for kind in sorted(kinds, key=lambda kind: not kind.component.owned):
        if kind not in found:
            name = kind.name.lower()
            choices = [name[0], *(name[0] + letter for letter in name[1:] if letter.isalnum())]
            choices.append(name[0] + name.rpartition("_")[2])  # d16, where many start alike
            found[kind] = next((each for each in choices if each not in taken), name)
            taken.add(found[kind])
    return found
