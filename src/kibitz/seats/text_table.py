"""The table as lines of text, drawn from one view and the rules."""

from __future__ import annotations

import itertools
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from kibitz.language.model import Container, Holding, Indexed, Rules
from kibitz.plurals import plural
from kibitz.runtime.game import Game
from kibitz.runtime.positions import View
from kibitz.seats.board_drawing import draw_board, is_drawn_on_board, stacks_of
from kibitz.seats.board_layouts import side_by_side
from kibitz.seats.board_marks import Piece, counted, piece_name, value_text
from kibitz.seats.tile_drawing import has_tiles
from kibitz.text.looks import clues, goods, naming
from kibitz.text.looks.values import goods_in_hand, held, shown_variables, standing_offer
from kibitz.text.rules_text import kind_text
from kibitz.wording.english import capital, spaced

MAX_HAPPENINGS = 12
MAX_DESCRIBED = 32
_DEPTH_SHOWN = 6  # of a stack, counting a run of equal pieces once

Row = tuple[str, str]


def draw(view: View, width: int = 100) -> list[str]:
    if view.rendered is not None:
        return view.rendered.splitlines()
    rules, seen = view.game.rules, view.to_json()
    boards = _boards(view, seen, width)
    lines = boards.get(None, [])
    sections: dict[int | None, list[Row]] = {}
    for owner, row in _rows(view, seen):
        sections.setdefault(owner, []).append(row)
    margin = min(30, max((len(name) for rows in sections.values() for name, _ in rows), default=0))
    # The observer's own things come last, next to the prompt.
    seats = sorted(range(rules.players), key=lambda seat: seat == view.observer)
    parts = view.score_parts
    for seat in (None, *seats):
        if seat is None:
            lines += ["Table"] * (None in sections)
        elif seat in sections or seat in boards or rules.scoring.score or rules.sides:
            lines += [_heading(view, seat, seen, parts[seat]), *boards.get(seat, ())]
        for name, text in sections.get(seat, ()):
            lines += _wrapped(f"  {name:<{margin}}  ", text, width)
    if described := _descriptions(view, seen):
        lines.append("Pieces")
        lines += [line for name, text in described for line in _wrapped(f"  {name}: ", text, width)]
    if offer := standing_offer(rules, seen["variables"]):
        gives, wants = map(goods.in_words, (offer.gives, offer.wants))
        lines.append(f"On offer from {offer.seat}: {gives} for {wants}")
    return lines[:-1] if lines and not lines[-1] else lines


def _boards(view: View, seen: Mapping[str, Any], width: int) -> dict[int | None, list[str]]:
    """The boards' lines by their owner. Each has its name over it, unless it is the only one."""
    schema, found = view.game.schema, dict[int | None, list[list[str]]]()
    spots = [spot for spot in schema.boards if spot.board and spot.board.role == "cells"]
    for spot in sorted(spots, key=lambda s: schema.rules.display.position(s.container.name)):
        name = spaced(spot.container.name)
        title = [capital(name) if spot.owner is None else f"  {name}"] * (len(spots) > 1)
        drawn = draw_board(schema, seen, spot, width)
        found.setdefault(spot.owner, []).append([*title, *drawn])
    return {
        owner: side_by_side(blocks, width) + [""] * (owner is None)
        for owner, blocks in found.items()
    }


def seat_name(game: Game, seat: int) -> str:
    number, name = f"p{seat + 1}", game.seat_names[seat]
    return number if name == number else f"{number} ({name})"


def happenings(events: Iterable[Mapping[str, Any]]) -> list[str]:
    lines = []
    for event in events:
        happened = event["happened"]
        if event["seat"] or happened:
            lines.append(f"{event['seat']}: {event['move']}" if event["seat"] else "Set-up")
        if len(happened) > MAX_HAPPENINGS:
            half = MAX_HAPPENINGS // 2
            happened = [*happened[:half], f"({len(happened) - 2 * half} more)", *happened[-half:]]
        lines += [f"    {each}" for each in happened]
    return lines


def result(returns: Sequence[float], *, cut_off: bool) -> str:
    if cut_off:
        return "cut off by the move cap"
    if not any(returns):
        return "a draw"
    winners = [f"p{seat + 1}" for seat, value in enumerate(returns) if value > 0]
    if not winners:
        return "nobody wins"
    return f"{' and '.join(winners)} {'wins' if len(winners) == 1 else 'win'}"


def _wrapped(start: str, text: str, width: int) -> list[str]:
    return textwrap.wrap(
        text,
        max(width, len(start) + 20),
        initial_indent=start,
        subsequent_indent=" " * len(start),
        break_on_hyphens=False,
    )


def _heading(view: View, seat: int, seen: Mapping[str, Any], parts: Mapping[str, float]) -> str:
    rules, facts = view.game.rules, []
    if seat == view.observer:
        facts.append("you")
    if side := naming.side_of(rules, seat):
        is_partner = view.observer not in (None, seat) and side == naming.side_of(
            rules, view.observer_index
        )
        facts += [*["your partner"] * is_partner, naming.side_label(side).lower()]
    if rules.scoring.score:
        made_of = ", ".join(f"{name.replace('_', ' ')} {n}" for name, n in parts.items() if n)
        facts.append(f"score {seen['scores'][seat]}" + f" ({made_of})" * bool(made_of))
    if f"p{seat + 1}" in seen["variables"].get("eliminated players", ()):
        facts.append("out of the game")
    return ", ".join([seat_name(view.game, seat), *facts])


def _short_label(thing: Indexed, instance: int) -> str:
    """A container's or variable's label without its player, whose heading it is under."""
    pairs = zip(thing.axes, thing.coordinates(instance), strict=True)
    indexes = ", ".join(axis.labels[n] for axis, n in pairs if not axis.is_player)
    return thing.name.replace("_", " ") + (f" [{indexes}]" if indexes else "")


def _rows(view: View, seen: Mapping[str, Any]) -> Iterator[tuple[int | None, Row]]:
    rules, table_clues = view.game.rules, clues.Clues(view)
    summed = goods.summed_columns(rules)
    own = goods_in_hand(rules, seen["containers"], view.observer)
    for holding, bundle in own.items():
        yield view.observer, (holding.name.replace("_", " "), goods.in_words(bundle) or "-")
    for container, instance, contents in _containers(rules, seen):
        if (container.type == "groups" or container.is_per_cell) and not contents["pieces"]:
            continue
        spot = view.game.schema.spots_of(container)[instance]
        if spot.owner == view.observer and any(each.hand == container.name for each in own):
            continue
        told = [clues.in_words(table_clues.of(piece, spot)) for piece in contents["pieces"]]
        text = _contents(rules, container, contents["pieces"], told)
        for column in summed.get(container.name, ()):
            total = goods.total(rules, (piece["kind"] for piece in contents["pieces"]), column)
            text += f"; {column.replace('_', ' ')} {goods.in_words(total)}" * any(total.values())
        if container.owner(instance) is not None and "also_known" in contents:
            known = Counter(contents["also_known"]).items()
            text += "; it holds " + ", ".join(counted(kind, n) for kind, n in known)
        yield container.owner(instance), (_short_label(container, instance), text)
    for variable in shown_variables(rules, seen["variables"]):
        if isinstance(variable, Holding):
            for owner, bundle in held(variable, seen["variables"]).items():
                yield owner, (variable.name.replace("_", " "), goods.in_words(bundle) or "-")
            continue
        by_owner: dict[int | None, list[str]] = {}
        for instance in range(variable.instances * (not is_drawn_on_board(variable))):
            value = seen["variables"][variable.label(instance)]
            if variable.is_per_cell and not value:
                continue
            indexes = _short_label(variable, instance).partition(" [")[2].removesuffix("]")
            text = value_text(rules, value)
            by_owner.setdefault(variable.owner(instance), []).append(
                f"{indexes}: {text}" if indexes else text
            )
        for owner, texts in by_owner.items():
            yield owner, (variable.name.replace("_", " "), "; ".join(texts))


def _containers(rules: Rules, seen: Mapping[str, Any]) -> Iterator[tuple[Container, int, Any]]:
    for container in sorted(
        rules.containers.values(), key=lambda c: rules.display.position(c.name)
    ):
        for instance in range(container.instances):
            contents = seen["containers"][container.label(instance)]
            if "pieces" in contents:
                yield container, instance, contents


def _is_stacked(container: Container) -> bool:
    return container.ordered and not container.counts_from_oldest


def _contents(
    rules: Rules, container: Container, pieces: Sequence[Piece], told: Sequence[str]
) -> str:
    """`told` has what is known of each piece, beyond what it shows."""
    runs = []
    looks = [
        (piece["kind"] and piece_name(rules, piece), piece.get("back", "").replace("_", " "), said)
        for piece, said in zip(pieces, told, strict=True)
    ]
    if container.counts_from_oldest:
        looks.reverse()
    if container.is_chosen_by_position:
        for position, (name, back, said) in enumerate(looks, 1):
            note = f" ({'told ' * bool(name)}{said})" * bool(said)
            runs.append(f"{position}: {name or f'{back} hidden'.strip()}{note}")
        return " | ".join(runs) or "-"
    for (name, back, said), run in itertools.groupby(looks):
        count = len(list(run))
        hidden = f"{plural(count, back) if back else count} hidden" + f" ({said})" * bool(said)
        runs.append(counted(name, count) if name else hidden)
    if not _is_stacked(container) or len(runs) < 2:
        return ", ".join(runs) or "-"
    shown = ", ".join(runs[:_DEPTH_SHOWN]) + ", ..." * (len(runs) > _DEPTH_SHOWN)
    return f"{shown} (top first; {len(pieces)} in all)"


def _descriptions(view: View, seen: Mapping[str, Any]) -> list[Row]:
    """What is printed on the pieces in sight, the observer's hand first."""
    rules = view.game.rules
    ranked: list[tuple[int, Sequence[Piece]]] = []
    for container, instance, contents in _containers(rules, seen):
        owner, pieces = container.owner(instance), contents["pieces"]
        is_own_hand = container.seen_by == "owner" and owner == view.observer
        rank = 0 if is_own_hand else 1 if owner is None and container.seen_by == "everyone" else 2
        ranked.append((rank * 1000 + len(pieces), pieces[: 1 if _is_stacked(container) else None]))
    for spot in (each for each in view.game.schema.boards if not has_tiles(rules, each)):
        stacks = stacks_of(seen["containers"][spot.label]).values()
        # A shape that has been laid matters less than those still to be had.
        ranked += [(3000 * ("covers" in stack[0]), stack) for stack in stacks]
    ranked.sort(key=lambda pair: pair[0])
    kinds = dict.fromkeys(piece["kind"] for _, pieces in ranked for piece in pieces)
    texts = [(name, kind_text(rules, rules.catalog.by_name[name])) for name in kinds if name]
    return [row for row in texts if row[1]][:MAX_DESCRIBED]
