"""The moves that some clicks could be the start of. Each path is one way to read them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from kibitz.server.scene import slips
from kibitz.server.scene.answer_tree import AnswerEdge, AnswerNode, AnswerTree
from kibitz.server.scene.piece_sets import Picked, PieceSet
from kibitz.server.scene.things import Target


@dataclass(frozen=True)
class CompleteMove:
    """A move that needs no more answers."""

    node: AnswerNode
    careful: bool  # so that it is confirmed even if nothing else could be meant


@dataclass(frozen=True)
class ClickAnswer:
    """An answer that is given by clicking on each of these in turn."""

    edge: AnswerEdge
    targets: tuple[Target, ...]
    careful: bool
    together: bool = False  # the first target's things are all taken, not just one of them


@dataclass(frozen=True)
class ButtonAnswer:
    """An answer that is given by a button. With no edge, it ends a set of pieces."""

    id: str
    edge: AnswerEdge | None
    node: AnswerNode  # that it leads to


@dataclass(frozen=True)
class SetAnswer:
    pieces: PieceSet
    picked: Picked = ()


ClickPath = CompleteMove | ClickAnswer | ButtonAnswer | SetAnswer


class ClickReader:
    """Finds the paths that go on from a node. It caches sets, as clicks are read many ways."""

    def __init__(self, tree: AnswerTree) -> None:
        self.tree = tree
        self._sets: dict[tuple[AnswerNode, str], PieceSet] = {}
        self.start = ClickState(self, tuple(self._opening()), (), frozenset())

    def _opening(self) -> list[ClickPath]:
        """The first question's paths. An only button gives way to the clicks that follow it."""
        paths = self._asked(self.tree.root, careful=False)
        if len(paths) == 1 and isinstance(paths[0], ButtonAnswer):
            onward = self.following(paths[0].node, careful=False)
            is_none = paths[0].edge is not None and paths[0].edge.label == "none"
            ways = (ClickAnswer, SetAnswer) if is_none else ClickAnswer
            if onward and all(isinstance(each, ways) for each in onward):
                return onward
        return paths

    def following(self, node: AnswerNode, careful: bool) -> list[ClickPath]:
        if node.finished:
            return [CompleteMove(node, careful)]
        paths = self._asked(node, careful)
        if len(paths) == 1 and isinstance(paths[0], ButtonAnswer):
            return self.following(paths[0].node, careful)
        return paths

    def _asked(self, node: AnswerNode, careful: bool) -> list[ClickPath]:
        paths: list[ClickPath] = []
        sets: dict[str, list[AnswerEdge]] = {}
        for edge in node.edges:
            if edge.begins_set:
                sets.setdefault(edge.group, []).append(edge)
            elif within := self._pieces_within(edge, careful):
                paths += within
            elif clicks := edge.clicks:
                # Nothing on a face-down piece says what a click would do with it.
                together = edge.form in ("columns", "rows")
                paths.append(ClickAnswer(edge, clicks, careful or edge.is_position, together))
            else:
                paths.append(ButtonAnswer(f"button:{edge.answer}", edge, edge.child))
                if handled := edge.handled:
                    # A click on a piece could be mistaken for choosing just that one.
                    pieces = min(handled).startswith("piece:")
                    paths.append(ClickAnswer(edge, (handled,), careful or pieces, together=True))
        for group, edges in sets.items():
            if (node, group) not in self._sets:
                self._sets[node, group] = PieceSet(edges)
            paths.append(SetAnswer(self._sets[node, group]))
        return paths

    def _pieces_within(self, edge: AnswerEdge, careful: bool) -> list[ClickPath]:
        """Where a container is chosen and then a piece in it, a click on the piece does both."""
        if edge.form != "place" or not edge.target or edge.child.finished:
            return []
        inside = min(edge.target).replace("zone:", "piece:", 1) + ":"
        onward = edge.child.edges
        if all(e.target and not e.begins_set and min(e.target).startswith(inside) for e in onward):
            return self._asked(edge.child, careful)
        return []


@dataclass(frozen=True)
class ClickState:
    reader: ClickReader
    paths: tuple[ClickPath, ...]
    picks: tuple[str, ...]
    marked: Target  # the picks, and the things that went with them
    goods: tuple[AnswerEdge | None, ...] = ()  # for each pick, the choice of a good that it made

    def offered(self, path: ClickPath) -> Target:
        """The ids that would carry this path on."""
        if isinstance(path, ClickAnswer):
            return path.targets[0] - self.marked or path.targets[0]
        if isinstance(path, SetAnswer):
            labels = path.pieces.addable(path.picked)
            return frozenset().union(*(self._unpicked(path, label) for label in labels))
        return frozenset([path.id] if isinstance(path, ButtonAnswer) else [])

    def _unpicked(self, path: SetAnswer, label: str) -> Target:
        target = path.pieces.target(label)
        return target - self.marked or target

    def after(self, pick: str) -> ClickState | None:
        taking = [path for path in self.paths if pick in self.offered(path)]
        if not taking:
            return None
        along = (t.targets[0] for t in taking if isinstance(t, ClickAnswer) and t.together)
        # A set's name is the better one, where the click could also be a choice of one good.
        edges = (self._edge(path, pick) for path in reversed(taking))
        goods = (*self.goods, next((edge for edge in edges if edge and edge.good), None))
        marked = self.marked.union([pick], *along)
        begun = ClickState(self.reader, (), (*self.picks, pick), marked, goods)
        paths = [each for path in taking for each in begun._advanced(path, pick)]
        return replace(begun, paths=tuple(paths))

    def _edge(self, path: ClickPath, pick: str) -> AnswerEdge | None:
        """The answer that a pick gives on a path that takes it."""
        if not isinstance(path, SetAnswer):
            return None if isinstance(path, CompleteMove) else path.edge
        pieces = path.pieces
        labels = (label for label in pieces.addable(path.picked) if pick in pieces.target(label))
        return pieces.options[next(labels)]

    def _advanced(self, path: ClickPath, pick: str) -> list[ClickPath]:
        if isinstance(path, ClickAnswer):
            if path.targets[1:]:
                return [replace(path, targets=path.targets[1:], together=False)]
            return self.reader.following(path.edge.child, path.careful)
        if isinstance(path, ButtonAnswer):
            # A button says what it does, so pressing it is confirmation enough.
            return self.reader.following(path.node, careful=False)
        edge = self._edge(path, pick)
        assert isinstance(path, SetAnswer) and edge is not None
        return self._gathered(SetAnswer(path.pieces, tuple(sorted((*path.picked, edge.label)))))

    def _gathered(self, path: SetAnswer) -> list[ClickPath]:
        """The paths after a pick in a set. The next question's clicks end it, unless ambiguous."""
        more, ending = self.offered(path), path.pieces.ending(path.picked)
        onward = self.reader.following(ending, careful=True) if ending else []
        if (
            ending
            and more
            and any(isinstance(t, ButtonAnswer) or self.offered(t) & more for t in onward)
        ):
            onward = [ButtonAnswer(f"done:{path.pieces.openings[0].answer}", None, ending)]
        return [path, *onward] if more else onward

    @cached_property
    def settled(self) -> AnswerNode | None:
        """The move, if it is the only one meant and can be played without another word."""
        if not self.picks or len(self.paths) != 1 or not isinstance(self.paths[0], CompleteMove):
            return None
        node = self.paths[0].node
        if node.rolls and node is not slips.only_move(node.tree):
            return None  # its odds are shown first
        if slips.left_unused(node):
            return None
        if self.picks[-1].startswith("button:"):
            return node
        display = node.tree.game.rules.display
        hinted = node.action is not None and display.styling(node.action.name).confirm
        is_careful = self.paths[0].careful or hinted or node.is_sealed
        return None if is_careful or self._may_mean_another(node) else node

    def _may_mean_another(self, node: AnswerNode) -> bool:
        """Whether a click on a piece could be meant for another action, which a rule refuses.

        So a click on a card that is too dear to buy does not reserve it by surprise.
        """
        pick, answers = self.picks[0], node.tree.game.schema.answers
        if self.picks[1:] or not pick.startswith("piece:"):
            return False
        own = answers[node.tried.answers[0]]
        return any(
            edge.group != own.subject
            and answers[edge.answer].kind == own.kind
            and not edge.begins_set
            and pick in edge.target
            for edge in node.tree.root.candidates()
        )
