"""Reading a list of clicks, including those that take back, reorder or restart a move."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz.server.scene.answer_tree import AnswerEdge, AnswerNode
from kibitz.server.scene.click_paths import (
    ButtonAnswer,
    ClickAnswer,
    ClickReader,
    ClickState,
    SetAnswer,
)
from kibitz.wording.english import sentence, spaced

_MOST_TRIED = 200  # answers, in looking for the rule that forbids a click
_MOST_REORDERED = 16  # picks


def read(reader: ClickReader, picks: Sequence[str]) -> tuple[ClickState, str | None]:
    """Where these clicks lead, and why the last was refused if it was."""
    if not picks:
        return reader.start, None
    *earlier, last = picks
    before = _lenient(reader, earlier)
    if after := before.after(last):
        return after, None
    if last in before.picks:
        return _lenient(reader, [pick for pick in before.picks if pick != last]), None
    if last in before.marked:
        return _lenient(reader, before.picks[:-1]), None
    if other := _reordered(before, last) or _begun_again(before, last):
        return other, None
    return before, _why_not(before, last)


def _lenient(reader: ClickReader, picks: Sequence[str]) -> ClickState:
    reading = reader.start
    for pick in picks:
        reading = reading.after(pick) or reading
    return reading


def _reordered(reading: ClickState, pick: str) -> ClickState | None:
    """Tries the click as part of a set that was picked earlier."""
    picks = reading.picks
    for position in reversed(range(1, min(len(picks), _MOST_REORDERED))):
        tried = _lenient(reading.reader, [*picks[:position], pick, *picks[position:]])
        if len(tried.picks) > len(picks) and not tried.settled:
            return tried
    return None


def _begun_again(reading: ClickState, pick: str) -> ClickState | None:
    """Tries the click as a new first pick, unless that would play a move by surprise."""
    fresh = reading.reader.start.after(pick) if len(reading.picks) == 1 else None
    return None if fresh is None or fresh.settled else fresh


def _why_not(reading: ClickState, pick: str) -> str:
    nodes: dict[AnswerNode, None] = {}
    for path in reading.paths:
        if isinstance(path, SetAnswer) and not path.picked:
            nodes[path.pieces.openings[0].parent] = None
        elif isinstance(path, ClickAnswer | ButtonAnswer) and path.edge:
            nodes[path.edge.parent] = None
    for node in nodes:
        legal = {edge.answer for edge in node.edges}
        for edge in node.candidates():
            if edge.answer not in legal and _touches(edge, pick) and (rule := _broken(edge)):
                return sentence(spaced(rule))
    actions = {node.action for node in nodes} | {
        path.pieces.openings[0].child.action
        for path in reading.paths
        if isinstance(path, SetAnswer) and path.picked
    }
    if reading.picks and len(actions) == 1 and (action := actions.pop()) and action.text:
        rules = reading.reader.tree.game.rules
        return f"That cannot be chosen now. {rules.fill(action.text)}"
    return "That cannot be chosen now."


def _touches(edge: AnswerEdge, pick: str) -> bool:
    return any(pick in target for target in (*edge.clicks[-1:], edge.handled))


def _broken(edge: AnswerEdge) -> str | None:
    """The first rule that stops a move which begins with this answer."""
    waiting = [edge]
    for _ in range(_MOST_TRIED):
        if not waiting:
            break
        node = waiting.pop().child
        if node.tried.is_refused and node.tried.failure:
            return node.tried.failure.message
        if not node.finished:
            waiting += reversed(node.candidates())
    return None
