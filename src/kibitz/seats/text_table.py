"""The table as lines of text, drawn from one view and the rules."""

from __future__ import annotations

import itertools
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from kibitz.language.model import Container, Indexed, Rules
from kibitz.plurals import plural
from kibitz.runtime.game import Game
from kibitz.runtime.positions import View
from kibitz.seats.board_drawing import Piece, draw_board, piece_name, value_text
from kibitz.text.rules_text import kind_text

MAX_HAPPENINGS = 12
MAX_DESCRIBED = 24
_DEPTH_SHOWN = 6  # of a stack, counting a run of equal pieces once

Row = tuple[str, str]


def draw(view: View, width: int = 100) -> list[str]:
    if view.rendered is not None:
        return view.rendered.splitlines()
    rules, seen = view.game.rules, view.to_json()
    lines = []
    if rules.board:
        lines += [*draw_board(rules, seen["containers"][rules.board.name]["cells"]), ""]
    sections: dict[int | None, list[Row]] = {}
    for owner, row in _rows(rules, seen):
        sections.setdefault(owner, []).append(row)
    margin = min(30, max((len(name) for rows in sections.values() for name, _ in rows), default=0))
    # The observer's own things come last, next to the prompt.
    seats = sorted(range(rules.players), key=lambda seat: seat == view.observer)
    for seat in (None, *seats):
        if seat in sections or (seat is not None and rules.scoring.score):
            lines.append(_heading(view, seat, seen))
        for name, text in sections.get(seat, ()):
            lines += _wrapped(f"  {name:<{margin}}  ", text, width)
    if described := _descriptions(view, seen):
        lines.append("Pieces")
        lines += [line for name, text in described for line in _wrapped(f"  {name}: ", text, width)]
    return lines[:-1] if lines and not lines[-1] else lines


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


def _heading(view: View, seat: int | None, seen: Mapping[str, Any]) -> str:
    if seat is None:
        return "Table"
    rules, facts = view.game.rules, []
    if seat == view.observer:
        facts.append("you")
    if rules.scoring.score:
        facts.append(f"score {seen['scores'][seat]}")
    if f"p{seat + 1}" in seen["variables"].get("eliminated players", ()):
        facts.append("out of the game")
    return ", ".join([seat_name(view.game, seat), *facts])


def _short_label(thing: Indexed, instance: int) -> str:
    """A container's or variable's label without its player, whose heading it is under."""
    pairs = zip(thing.axes, thing.coordinates(instance), strict=True)
    indexes = ", ".join(axis.labels[n] for axis, n in pairs if not axis.is_player)
    return thing.name.replace("_", " ") + (f" [{indexes}]" if indexes else "")


def _rows(rules: Rules, seen: Mapping[str, Any]) -> Iterator[tuple[int | None, Row]]:
    for container, instance, contents in _containers(rules, seen):
        text = _contents(container, contents["pieces"])
        if container.owner(instance) is not None and "also_known" in contents:
            known = Counter(contents["also_known"]).items()
            text += "; it holds " + ", ".join(_counted(kind, n) for kind, n in known)
        yield container.owner(instance), (_short_label(container, instance), text)
    for variable in rules.variables.values():
        by_owner: dict[int | None, list[str]] = {}
        for instance in range(variable.instances):
            indexes = _short_label(variable, instance).partition(" [")[2].removesuffix("]")
            text = value_text(seen["variables"][variable.label(instance)])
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


def _counted(name: str, count: int) -> str:
    return name if count == 1 else f"{name} x{count}"


def _contents(container: Container, pieces: Sequence[Piece]) -> str:
    runs = []
    for name, run in itertools.groupby(pieces, lambda p: p["kind"] and piece_name(p)):
        alike = list(run)
        if name:
            runs.append(_counted(name, len(alike)))
            continue
        for back, same in itertools.groupby(alike, lambda piece: piece.get("back")):
            count = len(list(same))
            runs.append(f"{plural(count, back.replace('_', ' ')) if back else count} hidden")
    if not container.ordered or len(runs) < 2:
        return ", ".join(runs) or "-"
    shown = ", ".join(runs[:_DEPTH_SHOWN]) + ", ..." * (len(runs) > _DEPTH_SHOWN)
    return f"{shown} (top first; {len(pieces)} in all)"


def _descriptions(view: View, seen: Mapping[str, Any]) -> list[Row]:
    """What is printed on the pieces in sight, the observer's hand first."""
    rules = view.game.rules
    ranked: list[tuple[int, Sequence[Piece]]] = []
    for container, instance, contents in _containers(rules, seen):
        owner, pieces = container.owner(instance), contents["pieces"]
        rank = 0 if container.seen_by == "owner" else 1 if owner is None else 2
        ranked.append((rank * 1000 + len(pieces), pieces[:1] if container.ordered else pieces))
    if rules.board:
        ranked.append((0, list(seen["containers"][rules.board.name]["cells"].values())))
    ranked.sort(key=lambda pair: pair[0])
    kinds = dict.fromkeys(piece["kind"] for _, pieces in ranked for piece in pieces)
    texts = [(name, kind_text(rules, rules.catalog.by_name[name])) for name in kinds if name]
    return [row for row in texts if row[1]][:MAX_DESCRIBED]
