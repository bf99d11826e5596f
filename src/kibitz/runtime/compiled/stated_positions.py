"""Setting up a stated position: FEN-style text, or a scenario's `given`."""

from __future__ import annotations

import re
import struct
from typing import TYPE_CHECKING

from kibitz.bitsets import mask_of
from kibitz.errors import KibitzError, RulesError, Span, suggest_or_list
from kibitz.language import forms, shapes
from kibitz.language.goods import read_bundle
from kibitz.language.model import Container, Holding, Indexed, Variable
from kibitz.language.nodes import Fields, Node, Text
from kibitz.language.placements import read_placement
from kibitz.language.reader import parse_rules
from kibitz.language.syntax import Expr
from kibitz.lowering.questions import ASK_AGAIN
from kibitz.schema import Spot

if TYPE_CHECKING:
    from kibitz.runtime.compiled.game import CompiledGame

_RELATIVE = {"me": 0, "my": 0, "opponent": 1, "next": 1, "previous": -1}


class PositionEditor:
    def __init__(self, game: CompiledGame, block: bytes) -> None:
        self.game, self.schema, self.rules = game, game.schema, game.rules
        self.block = bytearray(block)

    def pieces_in(self, spot: Spot) -> list[int]:
        return self.game.contents(self.block).pieces_in(spot)

    def put(self, piece: int, spot: Spot, where: Span, cell: int = -1) -> None:
        if not spot.is_box and not spot.holds >> piece & 1:
            kind, fix = self.rules.catalog.group(piece).kind, 'if it should, list it under "holds"'
            raise RulesError(f"no rule ever puts {kind.name} in {spot.label}; {fix}", where)
        self._change("put", piece, spot.id, cell)

    def put_away(self, piece: int) -> None:
        self.put(piece, self.schema.spots[0], self.rules.span)

    def _change(self, entry: str, *arguments: int) -> None:
        self.block[:] = self.game.entry_points.changed(entry, bytes(self.block), *arguments)[0]

    def set_board(self, spot: Spot, node: Node) -> None:
        """Make a board hold just what is written, and with it its edges, corners or links."""
        rules, board = self.rules, spot.board
        assert board is not None
        layers = board.layers.values() if board.role == "cells" else [board]
        spots = {b: self.schema.spots_of(rules.containers[b.name])[spot.instance] for b in layers}
        for piece in (piece for each in spots.values() for piece in self.pieces_in(each)):
            self.put_away(piece)
        taken = mask_of(piece for each in self.schema.boards for piece in self.pieces_in(each))
        placement = read_placement(node, board, rules.catalog, rules.seat_names, spot.owner, taken)
        for layer, cell, piece, way in placement:
            if layer not in spots:
                raise RulesError(f"{layer.cells[cell]} is not on {board.name}", node.span)
            for name, n in shapes.as_states(layer, way).items():
                if n:
                    self.game.storage.variables[self.schema.piece_states[name]].of(self.block)[
                        piece
                    ] = n
            self.put(piece, spots[layer], node.span, cell)

    def seat(self, text: Text) -> int:
        names, word = self.rules.seat_names, text.value.lower()
        for seat, name in enumerate(names):
            if word in (name.lower(), f"p{seat + 1}", str(seat + 1)):
                return seat
        initials = [name[0].lower() for name in names]
        if initials.count(word) == 1:
            return initials.index(word)
        raise RulesError(f'no seat "{text.value}"{suggest_or_list(text.value, names)}', text.span)

    def relative_seat(self, text: Text, me: int) -> int:
        if text.value in _RELATIVE:
            return (me + _RELATIVE[text.value]) % self.game.players
        return self.seat(text)

    def set_variable(self, variable: Variable, instance: int, text: Text) -> None:
        if isinstance(variable, Holding) and variable.hand:
            self._set_hidden_good(variable, instance, self._scalar(variable, text), text.span)
            return
        field = self.game.storage.variables[variable]
        if variable.type == "cells":
            size = (field.stop - field.start) // variable.instances
            start = field.start + instance * size
            self.block[start : start + size] = self._cells(variable, instance, text).to_bytes(
                size, "little"
            )
        elif variable.type == "cell" and text.value not in ("-", "none"):
            field.of(self.block)[instance] = self._cell(variable, instance, text)
        else:
            field.of(self.block)[instance] = self._scalar(variable, text)

    def _set_hidden_good(self, holding: Holding, instance: int, count: int, where: Span) -> None:
        seat, position = holding.coordinates(instance)
        good = self.rules.catalog.by_name[holding.goods[position]]
        hand = self.schema.spots_of(self.rules.containers[holding.hand])[seat]
        for piece in (each for each in self.pieces_in(hand) if good.mask >> each & 1):
            self.put_away(piece)
        spare = [each for each in self.pieces_in(self.schema.spots[0]) if good.mask >> each & 1]
        if len(spare) < count:
            raise RulesError(f"there are not this many of {good.name}", where)
        for piece in spare[:count]:
            self.put(piece, hand, where)

    def _cells(self, variable: Variable, instance: int, text: Text) -> int:
        board = self.rules.board_of(variable)
        if text.value in ("-", "none"):
            return 0
        if variable.letters and set(text.value) <= variable.letters.keys():
            return mask_of(board.cell(variable.letters[each]) for each in text.value)
        if variable.letters and not re.search(r"[0-9]", text.value):
            raise RulesError(
                f'{variable.name} is "-" or some of {"".join(variable.letters)}', text.span
            )
        if board.varies:
            return mask_of(self._cell(variable, instance, w) for w in forms.as_words(text, "cells"))
        return mask_of(board.cell_set(text))

    def _cell(self, variable: Variable, instance: int, text: Text) -> int:
        board = self.rules.board_of(variable)
        if not board.varies:
            return board.cell(text)
        spots = self.schema.spots_of(self.rules.containers[board.name])
        spot = spots[variable.owner(instance) or 0 if board.per_player else 0]
        contents = self.game.contents(self.block)
        named = {contents.cell(spot, cell).cell_name: cell for cell in contents.cells(spot)}
        return named[forms.as_one_of(text, f"a cell of {board.name}", list(named))]

    def _scalar(self, variable: Variable, text: Text) -> int:
        name, word = variable.name, text.value
        if variable.type == "number":
            if (
                not re.fullmatch(r"-?[0-9]{1,10}", word)
                or not variable.low <= int(word) <= variable.high
            ):
                raise RulesError(
                    f"{name} is a number from {variable.low:,} to {variable.high:,}", text.span
                )
            return int(word)
        if variable.type == "truth":
            return forms.as_flag(text, name)
        if word in ("-", "none"):
            return -1
        if variable.type == "word":
            return self.schema.words.index(forms.as_one_of(text, name, variable.words))
        if variable.type == "player":
            return self.seat(text)
        raise RulesError(f"{name} holds a piece, which cannot be stated", text.span)

    def give(self, given: Fields, me: int) -> None:
        """Make each named container hold just what is listed, top first. Bare names are `me`'s."""
        wanted: dict[Spot, tuple[Text, ...]] = {}
        for key, node in forms.entries(given, '"given"'):
            declared, instance = self._named(key, me)
            if isinstance(declared, Holding) and instance < 0:
                self._set_holding(declared, ~instance, forms.as_text(node, f'"{key.value}"'))
            elif isinstance(declared, Variable):
                self.set_variable(declared, instance, forms.as_text(node, f'"{key.value}"'))
            elif (
                spot := self.schema.spots_of(self.rules.containers[declared.name])[instance]
            ).board:
                self.set_board(spot, node)
            else:
                wanted[spot] = forms.as_words(node, "the pieces")
        self._fill(wanted)
        self._ask_again()

    def _ask_again(self) -> None:
        """Have the pending question find anew how high a `most` step can go."""
        game, moves = self.game, self.game.storage.header.moves
        number = game.storage.question.of(self.block)[0]
        if number and game.schema.questions[number - 1].takes_ask_again:
            count = game.entry_points.move_count(self.block)
            block, code = game.entry_points.changed("answer", bytes(self.block), ASK_AGAIN, None)
            game.entry_points.checked(code)
            self.block[:] = block
            struct.pack_into("=i", self.block, moves, count)

    def set_stated(self, key: Text, node: Node, *, with_boards: bool = True) -> None:
        """Set a board or a variable of a stated position. Bare names are the first seat's."""
        declared, instance = self._named(key, 0)
        if isinstance(declared, Container) and not declared.board:
            message = f'a position gives boards and variables, and "{declared.name}" is neither'
            raise RulesError(message, key.span)
        if isinstance(declared, Holding) and instance < 0:
            self._set_holding(declared, ~instance, forms.as_text(node, f'"{key.value}"'))
        elif isinstance(declared, Variable):
            self.set_variable(declared, instance, forms.as_text(node, f'"{key.value}"'))
        elif with_boards and isinstance(declared, Container):
            self.set_board(self.schema.spots_of(declared)[instance], node)

    def _set_holding(self, holding: Holding, owner: int, text: Text) -> None:
        letters = {letter: good.value for letter, good in holding.letters.items()}
        bundle = read_bundle(text.value, holding.goods, letters)
        if bundle is None:
            raise RulesError(f'this should be like "2 {holding.goods[0]}", or "none"', text.span)
        for instance, good in enumerate(holding.goods, owner * len(holding.goods)):
            self.set_variable(holding, instance, Text(str(bundle[good]), text.span))

    def _named(self, key: Text, me: int) -> tuple[Indexed, int]:
        """The container or variable, and which instance; for a whole holding, `~` its owner."""
        found = re.fullmatch(r"(?:(\w+)\.)?(\w+)(?:\[(.*)\])?", key.value)
        if found and not found[3] and (holding := self.rules.goods.get(found[2])):
            whole = f"{key.value.removesuffix(found[2])}{holding.name}[{found[2]}]"
            return self._named(Text(whole, key.span), me)
        declared: dict[str, Indexed] = {**self.rules.containers, **self.rules.variables}
        if not found or found[2] not in declared:
            hint = suggest_or_list(found[2] if found else key.value, declared)
            raise RulesError(f'no container or variable "{key.value}"{hint}', key.span)
        thing, seats = declared[found[2]], (*_RELATIVE, *self.rules.seat_names)
        labels = [each.strip() for each in filter(None, [found[1], *(found[3] or "").split(",")])]
        labels = [
            f"p{self.relative_seat(Text(e, key.span), me) + 1}" if e in seats else e for e in labels
        ]
        instance = 0
        for axis in thing.axes:
            label = next((each for each in labels if each in axis.labels), None)
            if isinstance(thing, Holding) and not axis.is_player and not labels:
                return thing, ~instance
            if label is None and not axis.takes_player:
                raise RulesError(f"say which, as in {thing.label(0)}", key.span)
            labels = [each for each in labels if each is not label]
            own = axis.of_seats[me] if axis.of_seats else me
            instance = instance * len(axis.labels) + (axis.labels.index(label) if label else own)
        if labels:
            raise RulesError(f'there is no {thing.name} for "{labels[0]}"', key.span)
        return thing, instance

    def _fill(self, wanted: dict[Spot, tuple[Text, ...]]) -> None:
        spots, catalog = self.schema.spots, self.rules.catalog
        others = sorted((s for s in spots if s not in wanted and not s.board), key=_dispensable)
        loose = [(piece, spot) for spot in wanted for piece in self.pieces_in(spot)]
        spare = [
            *loose,
            *((piece, spot) for spot in others for piece in self.pieces_in(spot)[::-1]),
        ]
        for spot, words in wanted.items():
            listed = [each for text in words for each in _repeated(text)]
            for word in listed if spot.container.counts_from_oldest else reversed(listed):
                mask = catalog.matching(word.value, word.span)
                fitting = [pair for pair in spare if mask >> pair[0] & 1]
                own = [
                    pair for pair in fitting if catalog.group(pair[0]).owner in (None, spot.owner)
                ]
                if not fitting:
                    raise RulesError(f"there are not this many of {word.value}", word.span)
                spare.remove(pair := (own or fitting)[0])
                self.put(pair[0], spot, word.span)
        for piece, spot in loose:
            if (piece, spot) in spare:
                self.put_away(piece)
        for spot in self.schema.hidden_spots:
            self._change("lose_track", spot.id)


def _dispensable(spot: Spot) -> tuple[bool, bool, bool]:
    """A sort key that puts first the places that a scenario is least likely to care about."""
    return not spot.is_box, spot.owner is not None, bool(spot.seers)


def _repeated(text: Text) -> list[Text]:
    """Write out a count: `3 * camel` is three of them."""
    if found := re.fullmatch(r"([0-9]{1,4}) *\* *(.+)", text.value):
        return [Text(found[2], text.span)] * int(found[1])
    return [text]


def with_position(game: CompiledGame, block: bytes, position: str) -> bytes:
    """Lay a stated position out on a block whose flow has not begun."""
    editor = PositionEditor(game, block)
    for key, node in _fields(game, position):
        if _is_declared(game, key):
            editor.set_stated(key, node)
        elif key.value == "turn":
            game.storage.opener.of(editor.block)[0] = editor.seat(forms.as_text(node, '"turn"'))
    return bytes(editor.block)


def as_stated(game: CompiledGame, opening: bytes, position: str) -> bytes:
    """A game's first block, with the variables as stated, and with a seat to move."""
    editor, storage = PositionEditor(game, opening), game.storage
    for key, node in _fields(game, position):
        if _is_declared(game, key):
            editor.set_stated(key, node, with_boards=False)
    if game.entry_points.seat(opening) is None:
        struct.pack_into("=i", editor.block, storage.header.asked, storage.opener.of(opening)[0])
    return bytes(editor.block)


def _is_declared(game: CompiledGame, field: Text) -> bool:
    own = (*game.rules.variables, *game.rules.boards)
    return field.value in own or field.value not in ("turn", "ignored")


def _fields(game: CompiledGame, position: str) -> list[tuple[Text, Node]]:
    """Split a position into the fields of `game: position:`. Any but the first may be left off.

    One that is written in braces names its own.
    """
    rules = game.rules
    if rules.board is None or not isinstance(position, str):
        raise KibitzError(
            f"a position is text that lays out a board, and {game.title} has none"
            if isinstance(position, str)
            else f"a position is text, not {position!r}"
        )
    if position.lstrip().startswith("{"):
        return list(forms.entries(parse_rules(position, "position"), "a position"))
    names = [part.text for part in rules.position_format if isinstance(part, Expr)] or [
        rules.board.name,
        "turn",
    ]
    fields = [
        Text(f[0], Span("position", 1, f.start() + 1, position))
        for f in re.finditer(r"\S+", position)
    ]
    if not 0 < len(fields) <= len(names):
        raise KibitzError(f"a position in {game.title} reads: {' '.join(names)}")
    if not rules.boards.get(names[0], rules.board).places:
        example = f"{{{rules.board.name}: {{p1: {{PIECE: CELLS}}}}, turn: p1}}"
        raise KibitzError(f"a map has no rows, so a position in {game.title} reads: {example}")
    return [(Text(name, text.span), text) for name, text in zip(names, fields, strict=False)]
