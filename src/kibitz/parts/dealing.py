"""Taking pieces off the top, or blind from a bag: `deal`, `fill` and `take_from_matched`."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz import ir
from kibitz.ir import Bits, Num
from kibitz.language.fixes import Fix
from kibitz.language.model import Container, Step
from kibitz.language.steps import Form, Syntax
from kibitz.language.syntax import Call, Expr
from kibitz.lowering import (
    attributes,
    boards,
    cell_values,
    convert,
    families,
    indexing,
    moving,
    surprises,
)
from kibitz.lowering.context import Context
from kibitz.lowering.registry import function, step
from kibitz.lowering.values import Cell, Cells, Family, Number, Piece, Place, Player, Word
from kibitz.parts.movement import places_in
from kibitz.semantics import types
from kibitz.semantics.checker import Checker
from kibitz.semantics.meanings import Does, StepMeaning
from kibitz.semantics.types import (
    A_PLACE,
    A_PLACE_OR_CELL,
    A_WHOLE_NUMBER,
    ANYTHING,
    SOME_PLACES,
    Sort,
    Want,
)
from kibitz.wording.phrases import Phrase

_DEAL = {"count": Form.VALUE, "up_to": Form.VALUE, "from": Form.VALUE, "to": Form.VALUE}


def _check(checker: Checker, dealing: Step) -> None:
    """Check a step that deals. It may also fill its source, and the place that that pays to."""
    counts = (key for key in ("count", "up_to") if key in dealing and dealing[key].text != "all")
    checker.keys(dealing, *counts, "container", "match_value", "to")
    is_matched = dealing.part == "take_from_matched"
    want = A_PLACE_OR_CELL if dealing.part == "deal" else A_PLACE
    source = checker.expect(dealing["from"], ANYTHING if is_matched else want)
    if source.sort == Sort.CELL:
        return
    containers = checker.rules.containers
    for container in (containers[n] for n in source.names or containers if n in containers):
        if container.refill_from:
            checker.fill(source)
        if is_matched and container.pays_to:
            checker.fill(types.PLACE)


_DEALS = Does.STOP | Does.USE_CHANCE | Does.REFUSE
_PLACES_OR_CELLS = Want(SOME_PLACES.sort | Sort.CELL | Sort.CELLS | Sort.LANE, "a container")
_COUNTS = dict.fromkeys(("count", "up_to"), A_WHOLE_NUMBER)


@step(
    "deal",
    Syntax(_DEAL, ("from", "to"), "count", {"from": "from", "to": "to"}),
    StepMeaning({**_COUNTS, "to": _PLACES_OR_CELLS}, _DEALS, "to", _check),
    Phrase("deal", {"count": " {}", "up_to": " up to {}", "from": " from {}", "to": " to {}"}),
)
def deal(cx: Context, dealing: Step) -> None:
    if "count" in dealing and "up_to" in dealing:
        raise dealing.error('"deal" takes "count" or "up_to", not both')
    amount = dealing.get("count") or dealing.get("up_to")
    everything = amount is not None and amount.text == "all"
    given = cx.value(dealing["from"])
    if isinstance(given, Cell) or (isinstance(given, Word) and boards.named_by(cx, given)):
        _deal_from_cell(cx, convert.cell(cx, given, dealing["from"]), dealing)
        return
    source = convert.place(cx, given, dealing["from"])
    if boards.of_value(cx, to := cx.value(dealing["to"])):
        _deal_to_cells(cx, source, convert.cells(cx, to, dealing["to"]), dealing)
        return
    targets = list(places_in(cx, to, dealing["to"]))
    count = _size(cx, source) if everything else cx.whole(amount).n if amount else 1
    if "up_to" not in dealing and not everything:
        spare = _refill(cx, source, dealing)
        available = _size(cx, source) + (_size(cx, spare) if spare else 0)
        message = f"{dealing['from'].text} has too few left"
        cx.refuse_if(available < count * len(targets), message, dealing.span)
    refills = not everything or len(targets) == 1
    if not refills and _refill(cx, source, dealing):
        cx.fixes.add(Fix.DEAL_ALL)
    _deal(cx, source, targets, count, dealing, refills=refills)
    certain = "up_to" not in dealing and isinstance(count, int) and count > 0
    if certain and _only_container(cx, source, dealing).seen_by != "everyone":
        cx.stop()  # with no way round, so that a later `require` is seen to be too late


def _deal_to_cells(cx: Context, source: Place, cells: Cells, dealing: Step) -> None:
    """Deal so many to each of some cells, in the order of the cells."""
    count = _for_each_cell(cx, dealing)
    if "up_to" not in dealing:
        spare = _refill(cx, source, dealing)
        available = _size(cx, source) + (_size(cx, spare) if spare else 0)
        message = f"{dealing['from'].text} has too few left"
        cx.refuse_if(available < count * cells.bits.count(), message, dealing.span)
    with cells.bits.each() as cell:
        _deal(
            cx, source, [boards.as_place(cells.board)], count, dealing, on=Cell(cell, cells.board)
        )


def _for_each_cell(cx: Context, dealing: Step) -> Num:
    amount = dealing.get("count") or dealing.get("up_to")
    if amount and amount.text == "all":
        raise amount.error('say how many each cell gets, such as "1" or "up_to: 1"')
    return cx.whole(amount).n if amount else 1


def _deal_from_cell(cx: Context, source: Cell, dealing: Step) -> None:
    """Deal from the top of a cell, to other cells or round some containers."""
    convert.present(cx, source, dealing["from"])
    stacks, amount = source.board.shape.stacks, dealing.get("count") or dealing.get("up_to")
    there = ir.frozen(cell_values.height(source).n if stacks else cell_values.top(source).n >= 0)
    to, everything = cx.value(dealing["to"]), amount is not None and amount.text == "all"

    def checked(count: Num, targets: Num) -> Num:
        if "up_to" not in dealing and not everything:
            message = f"{dealing['from'].text} has too few left"
            cx.refuse_if(there < count * targets, message, dealing.span)
        return ir.frozen(ir.minimum(count, there))

    if boards.of_value(cx, to) or (isinstance(to, Word) and boards.named_by(cx, to)):
        cells = convert.cells(cx, to, dealing["to"])
        each = there if everything and isinstance(to, Cell | Word) else _for_each_cell(cx, dealing)
        count = checked(each, cells.bits.count())
        with cells.bits.frozen().each() as cell, ir.count(count):
            moving.move(cx, cell_values.top(source), Cell(cell, cells.board), dealing.span)
        return
    places = list(places_in(cx, to, dealing["to"]))
    with ir.count(checked(there if everything else _for_each_cell(cx, dealing), len(places))):
        for place in places:
            if cx.store.boards.keys() & place.ids:
                _only_container(cx, place, dealing)
            moving.move(cx, cell_values.top(source), place, dealing.span)


_FILL = {"container": Form.VALUE, "from": Form.VALUE, "to": Form.VALUE}


@step(
    "fill",
    Syntax(_FILL, ("container", "from"), "container", {"from": "from", "to": "to"}),
    StepMeaning({"container": SOME_PLACES, "to": A_WHOLE_NUMBER}, _DEALS, "container", _check),
    Phrase("fill {container} from {from}", {"to": " up to {}"}),
)
def fill(cx: Context, filling: Step) -> None:
    source = cx.place(filling["from"])
    for target in places_in(cx, cx.value(filling["container"]), filling["container"]):
        container = _only_container(cx, target, filling)
        size = cx.whole(filling["to"]).n if "to" in filling else container.size
        if size is None:
            raise filling.error(f'"{container.name}" has no "size"; give it one, or say "to 5"')
        _deal(cx, source, [target], size - _size(cx, target), filling)


_MATCHED = {"from": Form.VALUE, "match_value": Form.VALUE, "count": Form.VALUE, "to": Form.VALUE}


@step(
    "take_from_matched",
    Syntax(_MATCHED, ("from", "match_value")),
    StepMeaning({**_COUNTS, "match_value": ANYTHING, "to": A_PLACE}, _DEALS, "to", _check),
    Phrase(
        "take",
        {"count": " {}", "from": " from the one of {}", "match_value": " for {}", "to": " to {}"},
    ),
)
def take_from_matched(cx: Context, taking: Step) -> None:
    stacks, key = cx.value(taking["from"]), taking["match_value"]
    if not isinstance(stacks, Family) or not isinstance(stacks.declared, Container):
        raise taking["from"].error('this should be stacks that are kept "per" a property')
    paid_to = taking.get("to") or stacks.declared.pays_to
    if paid_to is None:
        raise taking["from"].error(f'"{stacks.declared.name}" needs "pays_to:"')
    stack = families.settle(cx, indexing.with_index(cx, stacks, cx.value(key), key))
    count = cx.whole(taking["count"]).n if "count" in taking else 1
    _deal(cx, convert.place(cx, stack, taking["from"]), [cx.place(paid_to)], count, taking)


@function("empty_stacks(stacks)", types.WHOLE, SOME_PLACES)
def empty_stacks(cx: Context, call: Call) -> Number:
    stacks = list(places_in(cx, cx.value(call.arguments[0]), call.arguments[0]))
    return Number(ir.total(_size(cx, stack) == 0 for stack in stacks), 0, len(stacks))


def _size(cx: Context, place: Place) -> Num:
    return attributes.count(cx, place, None).n


def _only_container(cx: Context, place: Place, where: Step) -> Container:
    containers = cx.places.containers(place.ids)
    if cx.store.boards.keys() & place.ids:
        raise where.error('this cannot be a board; use "move", "place", or "deal" to its cells')
    shapes = {(c.ordered, c.size, c.refill_from) for c in containers}
    if len(shapes) > 1 or (len(containers) > 1 and not containers[0].ordered):
        raise where.error(
            'this could be containers of different sorts; use "if" to tell them apart'
        )
    return containers[0]


def _refill(cx: Context, source: Place, where: Step) -> Place | None:
    expr: Expr | None = _only_container(cx, source, where).refill_from
    with cx.within(scope={}, me=cx.me if source.owner is None else Player(source.owner)):
        return cx.place(expr) if expr else None


def _check_room(
    cx: Context, targets: Sequence[Place], count: Num, supply: Num, where: Step
) -> None:
    """Refuse a deal that would pass a limit, before chance makes it too late to refuse."""
    for position, target in enumerate(targets):
        share = ir.minimum(
            count, ir.maximum(supply + len(targets) - 1 - position, 0) // len(targets)
        )
        for container in cx.places.containers(target.ids):
            if container.limit is not None:
                over = moving.is_in(cx, target, container) & (
                    _size(cx, target) + share > container.limit
                )
                cx.refuse_if(over, moving.too_full(container), where.span)


def _is_blind(cx: Context, source: Place, container: Container) -> bool:
    """Whether a draw is at random: the container has no order, and its pieces may differ."""
    if container.ordered:
        return False
    if len(cx.catalog.kinds_in(cx.places.held_by(source.ids))) > 1:
        return True
    held = (cx.places.spots[place].holds for place in source.ids)
    mixed = any(sum(bool(group.mask & each) for group in cx.catalog.groups) > 1 for each in held)
    if mixed and container.seen_by != "everyone":
        cx.fixes.add(Fix.BLIND_OWNERS)
        return True
    return False


def _deal(
    cx: Context,
    source: Place,
    targets: Sequence[Place],
    count: Num,
    where: Step,
    *,
    refills: bool = True,
    on: Cell | None = None,
) -> None:
    """Deal `count` pieces to each target in rotation, or as many as there are."""
    container = _only_container(cx, source, where)
    spare = _refill(cx, source, where) if refills else None
    bounds, blind = convert.contents(cx, source).bounds, _is_blind(cx, source, container)
    if blind or spare:
        _check_room(
            cx, targets, count, _size(cx, source) + (_size(cx, spare) if spare else 0), where
        )
    dealt, done = ir.var(0), ir.Block()
    with ir.count(ir.minimum(count, cx.store.size)):
        for target in targets:
            if cx.store.boards.keys() & target.ids and not on:
                _only_container(cx, target, where)
            if spare:
                with ir.when((_size(cx, source) == 0) & (_size(cx, spare) > 0)):
                    moving.restock(cx, source, container, spare, where.span)
            ir.jump_if(_size(cx, source) == 0, done)
            if on:
                moving.need_room(cx, on, where.span)
            surprises.mark_use_of(cx, bounds)
            if blind:
                cx.stop()
                piece = moving.draw_blind(cx, source, container)
            elif container.ordered:
                piece = cx.store.listed(source.n, cx.store.length[source.n] - 1)
            else:
                piece = cx.store.contents(source.n, bounds.possible).lowest()
            moving.allow(
                cx, bounds, Bits.single(piece, bounds.possible), target, where.span, blind=blind
            )
            cx.change()
            if not container.ordered:
                cx.knowledge.lose_track(source.n)
            if on and cx.catalog.shaped:
                moving.need_room(cx, on, where.span, Piece(piece, bounds))
            moving.carry(cx, piece, source.n, target, on.n if on else -1)
            dealt.set(1)
    ir.land(done)
    if container.seen_by != "everyone" or bounds.secrets:
        with ir.when(dealt):
            cx.stop()
