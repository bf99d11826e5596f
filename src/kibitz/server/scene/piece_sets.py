"""Picking several pieces, goods, cells or players in any order, though the engine has just one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from kibitz.server.scene.answer_tree import AnswerEdge, AnswerNode
from kibitz.server.scene.things import Target

Picked = tuple[str, ...]  # the labels of options, sorted

_SEARCH_STEPS = 300  # for one option. Picking in the engine's own order never needs more.
_MOST_SIZED = 100  # sets that are tried, beyond the first that each option begins


class PieceSet:
    def __init__(self, openings: list[AnswerEdge]) -> None:
        self.openings = openings
        self.options: dict[str, AnswerEdge] = {}  # an edge for each label met so far
        self._addable: dict[Picked, list[str]] = {}
        self._following: dict[AnswerNode, list[AnswerEdge]] = {}
        self._steps = 0
        for edge in openings:
            self.options.setdefault(edge.label, edge)
        for edge in openings:
            self._survey(edge.child)

    def _survey(self, node: AnswerNode) -> None:
        """Finds the options that are offered only as later picks, as too few come after them."""
        while picks := self._picks(node):
            node = picks[0].child

    def _picks(self, node: AnswerNode) -> list[AnswerEdge]:
        if node not in self._following:
            edges = node.edges if node.picks_more else []
            self._following[node] = [edge for edge in edges if not _ends(edge)]
            for edge in self._following[node]:
                self.options.setdefault(edge.label, edge)
        return self._following[node]

    @cached_property
    def sizes(self) -> set[int]:
        """How many pieces a legal set can have. Of many sets, only the first are tried."""
        found, spare = set(), _MOST_SIZED
        waiting = [(edge.child, 1) for edge in self.openings]
        for node, size in waiting:
            if not node.picks_more or any(map(_ends, node.edges)):
                found.add(size)
            picks = self._picks(node)[: 1 + spare]
            spare -= len(picks[1:])
            waiting += ((edge.child, size + 1) for edge in picks)
        return found

    def can_end_at(self, size: int) -> bool:
        return size in self.sizes

    def target(self, label: str) -> Target:
        """What to click for an option: its pieces, or a button if they are not drawn."""
        return self.options[label].target or frozenset([f"pick:{label}"])

    def addable(self, picked: Picked) -> list[str]:
        """The options that some legal set has as well as these."""
        if picked not in self._addable:
            list(self._walk(picked))  # so as to meet the options that come next
            self._addable[picked] = [
                label for label in list(self.options) if self._fits([*picked, label])
            ]
        return self._addable[picked]

    def ending(self, picked: Picked) -> AnswerNode | None:
        """Where the move stands once just these are picked, if they make a legal set."""
        path = list(self._walk(picked))
        if not picked or len(path) < len(picked):
            return None
        if not path[-1].picks_more:
            return path[-1]
        return next((edge.child for edge in path[-1].edges if _ends(edge)), None)

    def _walk(self, picked: Picked) -> Iterator[AnswerNode]:
        left, edges = Counter(picked), self.openings
        while edge := next((each for each in edges if left[each.label] > 0), None):
            left[edge.label] -= 1
            yield edge.child
            edges = self._picks(edge.child)

    def _fits(self, wanted: list[str]) -> bool:
        self._steps = _SEARCH_STEPS + len(wanted)
        return self._reaches(self.openings, wanted)

    def _reaches(self, edges: list[AnswerEdge], wanted: list[str]) -> bool:
        """Whether some legal set has the wanted options. Only earlier ones can fill it out."""
        first = next((n for n, edge in enumerate(edges) if edge.label in wanted), len(edges))
        for edge in (*edges[first : first + 1], *edges[:first]):
            left = list(wanted)
            if edge.label in left:
                left.remove(edge.label)
            if not left:
                return True
            self._steps -= 1
            if self._steps < 0:
                return False
            if self._reaches(self._picks(edge.child), left):
                return True
        return False


def _ends(edge: AnswerEdge) -> bool:
    """Whether it is the answer "done", which a kind could also be called."""
    return edge.label == "done" and not edge.begins_set
