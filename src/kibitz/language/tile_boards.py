"""Finishing the boards whose cells follow from the pieces: those that grow, and tiles' segments."""

from __future__ import annotations

from collections.abc import Mapping

from kibitz.errors import RulesError, Span
from kibitz.language import growing, tiles
from kibitz.language.boards import MAX_CELLS, MAX_CELLS_IN_ALL, Board, TileCopy
from kibitz.language.components import Catalog, Kind
from kibitz.language.model import Indexed, Rules, Variable


def finish(
    boards: Mapping[str, Board], catalog: Catalog, players: int, spans: Mapping[str, Span]
) -> None:
    """Give these boards their cells, and number the cells of all boards again."""
    cells, faced = 0, [(kind, kind.face) for kind in catalog.kinds if kind.face]
    if len({word for _, face in faced for word in face.sides}) > tiles.MAX_SIDE_WORDS:
        message = f"the sides of tiles have {tiles.MAX_SIDE_WORDS} different words at most"
        raise RulesError(message, faced[-1][0].component.span)
    for board in boards.values():
        main = board.layers["cells"]
        if board.grows and not board.cells:
            _make_room(board, catalog, spans[main.name])
        if board.role == "segments":
            _add_segments(board, _tiles_on(main, catalog), spans[main.name])
        elif board.type in growing.SIDES and faced:
            _check_shapes(board, _tiles_on(board, catalog), spans[main.name])
        if board.is_screened and (laid := _tiles_on(board, catalog)):
            message = f"{laid[0].name} has sides or segments, so everyone must see where it lies"
            raise RulesError(f'{message}; leave it out of "holds"', spans[main.name])
        board.first = cells
        cells += len(board.cells) * (players if board.per_player else 1)
        if cells > MAX_CELLS_IN_ALL:
            raise RulesError(f"a game has {MAX_CELLS_IN_ALL:,} cells at most", spans[main.name])


def _held(board: Board, catalog: Catalog) -> int:
    held = 0 if board.holds else catalog.everything
    for word in board.holds:
        held |= catalog.matching(word.value, word.span)
    return held


def _tiles_on(board: Board, catalog: Catalog) -> list[Kind]:
    return [kind for kind in catalog.kinds_in(_held(board, catalog)) if kind.face]


def _make_room(board: Board, catalog: Catalog, where: Span) -> None:
    pieces = _held(board, catalog).bit_count()
    if (count := growing.cells_for(pieces)) > MAX_CELLS:
        most = (MAX_CELLS - growing.SPARE_CELLS) // 3
        fix = f'list fewer under "holds", or give it "cells: {MAX_CELLS}" if fewer are ever laid'
        raise RulesError(f"a board that grows takes {most} pieces, not {pieces}; {fix}", where)
    board.cells, board.neighbours = growing.slot_names(count), [0] * count


def _check_shapes(board: Board, kinds: list[Kind], where: Span) -> None:
    corners = len(growing.SIDES[board.type])
    wrong = [kind for kind in kinds if kind.face and kind.face.corners != corners]
    if wrong:
        message = f"the cells of {board.name} have {corners} sides, but {wrong[0].name} has not"
        raise RulesError(f'{message}; if it is never laid there, leave it out of "holds"', where)


def _add_segments(layer: Board, kinds: list[Kind], where: Span) -> None:
    """Make a cell for each segment of each copy of a tile."""
    found: list[tiles.Segment] = []
    for kind in kinds:
        for copy in range(kind.mask.bit_count() if kind.face and kind.face.segments else 0):
            assert kind.face is not None
            layer.copies.append(TileCopy(kind.name, len(found), kind.face))
            found += kind.face.segments
            names = (kind.face.segment_name(n, 0) for n in range(len(kind.face.segments)))
            layer.cells += [f"{kind.name}#{copy + 1}_{name}" for name in names]
    if not found:
        fix = 'name the column that lists them, as in "segments: Segments"'
        raise RulesError(f"no tile that this board holds has segments; {fix}", where)
    if len(found) > MAX_CELLS:
        message = f"its tiles have {len(found):,} segments in all; the most is {MAX_CELLS}"
        raise RulesError(message, where)
    layer.neighbours = [0] * len(found)
    layer.properties[tiles.TYPE] = [each.word for each in found]
    for name in dict.fromkeys(name for each in found for name in each.properties):
        layer.properties[name] = [str(each.properties.get(name, 0)) for each in found]


def check_declarations(rules: Rules) -> None:
    """Refuse what would be kept for cells that come and go, or could not keep track of one."""
    for declared in (*rules.containers.values(), *rules.variables.values()):
        _refuse_per_cell(declared)
    for variable in (*rules.variables.values(), *rules.catalog.every_state()):
        if variable.type in ("cell", "cells") and rules.board:
            _check_holder(variable, rules.board_of(variable))


def _refuse_per_cell(declared: Indexed) -> None:
    for axis in declared.axes:
        if axis.board and axis.board.varies:
            fix = 'give the pieces on it a "state" instead'
            message = f'nothing can be kept per "{axis.name}", whose cells come and go; {fix}'
            raise RulesError(message, declared.span)


def _check_holder(variable: Variable, board: Board) -> None:
    if not board.varies:
        return
    if variable.is_secret:
        message = f"a secret variable cannot hold a cell of {board.name}, whose cells come and go"
        raise RulesError(message, variable.span)
    if board.per_player and not variable.is_per_player:
        message = f'each player\'s {board.name} has its own cells, so this needs "per: player"'
        raise RulesError(message, variable.span)
