"""The moves that some clicks could be the start of. Each thread is one way to read them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from kibitz.server.scene.sets import Picked, PieceSet
from kibitz.server.scene.things import Target
from kibitz.server.scene.tree import Edge, Node, Tree


@dataclass(frozen=True)
class Whole:
    """A move that needs no more answers."""

    node: Node
    careful: bool  # so that it is confirmed even if nothing else could be meant


@dataclass(frozen=True)
class Click:
    """An answer that is given by clicking on each of these in turn."""

    edge: Edge
    targets: tuple[Target, ...]
    careful: bool
    together: bool = False  # the first target's things are all taken, not just one of them


@dataclass(frozen=True)
class Press:
    """An answer that has no thing, or with no edge the end of a set."""

    id: str
    edge: Edge | None
    node: Node  # that it leads to


@dataclass(frozen=True)
class Gather:
    pieces: PieceSet
    picked: Picked = ()


Thread = Whole | Click | Press | Gather


class Reader:
    """It remembers what it has explored, since the same clicks are read in several orders."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._sets: dict[tuple[Node, str], PieceSet] = {}
        self.start = Reading(self, tuple(self._asked(tree.root, careful=False)), (), frozenset())

    def following(self, node: Node, careful: bool) -> list[Thread]:
        if node.finished:
            return [Whole(node, careful)]
        threads = self._asked(node, careful)
        if len(threads) == 1 and isinstance(threads[0], Press):
            return self.following(threads[0].node, careful)
        return threads

    def _asked(self, node: Node, careful: bool) -> list[Thread]:
        threads: list[Thread] = []
        sets: dict[str, list[Edge]] = {}
        for edge in node.edges:
            if edge.begins_set:
                sets.setdefault(edge.group, []).append(edge)
            elif clicks := edge.clicks:
                threads.append(Click(edge, clicks, careful, edge.form in ("columns", "rows")))
            else:
                threads.append(Press(f"button:{edge.answer}", edge, edge.child))
                if handled := edge.handled:
                    # A click on a piece could be mistaken for choosing just that one.
                    pieces = min(handled).startswith("piece:")
                    threads.append(Click(edge, (handled,), careful or pieces, together=True))
        for group, edges in sets.items():
            if (node, group) not in self._sets:
                self._sets[node, group] = PieceSet(edges)
            threads.append(Gather(self._sets[node, group]))
        return threads


@dataclass(frozen=True)
class Reading:
    reader: Reader
    threads: tuple[Thread, ...]
    picks: tuple[str, ...]
    marked: Target  # the picks, and the things that went with them

    def offered(self, thread: Thread) -> Target:
        """The ids that would carry this thread on."""
        if isinstance(thread, Click):
            return thread.targets[0] - self.marked or thread.targets[0]
        if isinstance(thread, Gather):
            labels = thread.pieces.addable(thread.picked)
            return frozenset().union(*(self._unpicked(thread, label) for label in labels))
        return frozenset([thread.id] if isinstance(thread, Press) else [])

    def _unpicked(self, thread: Gather, label: str) -> Target:
        target = thread.pieces.target(label)
        return target - self.marked or target

    def after(self, pick: str) -> Reading | None:
        taking = [thread for thread in self.threads if pick in self.offered(thread)]
        if not taking:
            return None
        along = (t.targets[0] for t in taking if isinstance(t, Click) and t.together)
        begun = Reading(self.reader, (), (*self.picks, pick), self.marked.union([pick], *along))
        threads = [each for thread in taking for each in begun._advanced(thread, pick)]
        return replace(begun, threads=tuple(threads))

    def _advanced(self, thread: Thread, pick: str) -> list[Thread]:
        if isinstance(thread, Click):
            if thread.targets[1:]:
                return [replace(thread, targets=thread.targets[1:], together=False)]
            return self.reader.following(thread.edge.child, thread.careful)
        if isinstance(thread, Press):
            # A button says what it does, so pressing it is confirmation enough.
            return self.reader.following(thread.node, careful=False)
        assert isinstance(thread, Gather)
        pieces = thread.pieces
        label = next(n for n in pieces.addable(thread.picked) if pick in pieces.target(n))
        return self._gathered(Gather(pieces, tuple(sorted((*thread.picked, label)))))

    def _gathered(self, thread: Gather) -> list[Thread]:
        """A click on what the next question offers ends the set, unless it could mean both."""
        more, ending = self.offered(thread), thread.pieces.ending(thread.picked)
        onward = self.reader.following(ending, careful=True) if ending else []
        if ending and more and any(isinstance(t, Press) or self.offered(t) & more for t in onward):
            onward = [Press(f"done:{thread.pieces.openings[0].answer}", None, ending)]
        return [thread, *onward] if more else onward

    @cached_property
    def settled(self) -> Node | None:
        """The move, if it is the only one meant and can be played without another word."""
        if not self.picks or len(self.threads) != 1 or not isinstance(self.threads[0], Whole):
            return None
        node = self.threads[0].node
        if node.rolls:
            return None  # its odds are shown first
        if self.picks[-1].startswith("button:"):
            return node
        display = node.tree.game.rules.display
        hinted = node.action is not None and display.styling(node.action.name).confirm
        return None if self.threads[0].careful or hinted or node.is_sealed else node
