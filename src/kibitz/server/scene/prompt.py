"""The question as the page puts it: a prompt, things to click, and buttons for the rest."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from kibitz.language.model import Action
from kibitz.runtime.events import AbilityUsed
from kibitz.runtime.positions import View
from kibitz.server.scene import clicks, half_moves, laying
from kibitz.server.scene.answer_tree import AnswerEdge, AnswerNode, AnswerTree
from kibitz.server.scene.click_paths import (
    ButtonAnswer,
    ClickAnswer,
    ClickPath,
    ClickReader,
    ClickState,
    CompleteMove,
    SetAnswer,
)
from kibitz.server.scene.game_kit import kit
from kibitz.server.scene.things import NOTHING, Things
from kibitz.server.scene.zones import shape_in
from kibitz.text.looks import abilities, naming
from kibitz.text.looks.naming import Json, present
from kibitz.text.looks.values import standing_offer
from kibitz.wording.english import capital, listed, spaced

_USUAL = "Choose an action"  # the prompt of any choice of action but an `offer`
_DECLINE = "decline"
_PLACES = {"groups": "group", "row": "row", "hand": "hand"}
_YES_OR_NO = ("use", "wild_for")  # choices whose prompt asks whether to choose at all


def ask(view: View, things: Things, picks: Sequence[str]) -> Json:
    reading, refusal = clicks.read(ClickReader(AnswerTree(view, things)), picks)
    builder = _PromptBuilder(reading)
    nodes = {edge.parent for edge in map(_edge, reading.paths) if edge}
    if reading.picks and len(nodes) == 1:
        things.drafted = view.game.contents(nodes.pop().tried.block, view.observer_index)
    return {
        "title": builder.title(),
        "prompt": builder.prompt(),
        "picks": list(reading.picks),
        "picked": sorted(reading.marked),
        "things": builder.things(),
        "buttons": builder.buttons(),
        "move": reading.settled and reading.settled.move,
        "refusal": refusal,
        **present(basket=builder.basket(), cause=_cause(reading.reader.tree)),
        **present(moved=half_moves.moved(reading), laying=laying.laying(reading)),
    }


def ask_plainly(view: View) -> Json:
    """The question for a game written in Python: a button for each move."""
    buttons = [
        {"id": f"move:{n}", "label": move, "move": move} for n, move in enumerate(view.moves())
    ]
    return {
        **{"title": "", "prompt": "Choose a move", "picks": [], "picked": [], "things": {}},
        **{"buttons": buttons, "move": None, "refusal": None},
    }


def _cause(tree: AnswerTree) -> Json | None:
    """The action that led to a question, such as an attack that can be blocked."""
    view, offer = tree.view, standing_offer(tree.game.rules, tree.things.variables)
    if offer or tree.root.question.prompt == _USUAL or tree.game.schema.has_sealed_choices:
        return None
    for event in reversed(view.events[-2 * view.game.players :]):
        if event["move"].replace(",", " ").partition(" ")[0] in view.game.rules.actions:
            return {"seat": event["seat"], "move": event["move"]}
    return None


def _with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _action(path: ClickPath) -> Action | None:
    if isinstance(path, ClickAnswer):
        return path.edge.child.action
    if isinstance(path, SetAnswer):
        return path.pieces.openings[0].child.action
    return path.node.action


def _edge(path: ClickPath) -> AnswerEdge | None:
    """An answer to the question that the path is at."""
    if isinstance(path, SetAnswer):
        return path.pieces.openings[0]
    return None if isinstance(path, CompleteMove) else path.edge


class _PromptBuilder:
    def __init__(self, reading: ClickState) -> None:
        self.reading, self.paths = reading, reading.paths
        self.tree = reading.reader.tree
        self.rules = self.tree.game.rules
        self.actions = list(dict.fromkeys(map(_action, self.paths)))

    def _label(self, action: Action | None) -> str:
        return naming.label(self.rules, action.name) if action else ""

    def title(self) -> str:
        """The action under way, once there is no doubt which."""
        if not self.reading.picks or self.actions[1:]:
            return ""
        edges = filter(None, map(_edge, self.paths))
        events = next((edge.parent.tried.events for edge in edges), ())
        observer, catalog = self.tree.view.observer_index, self.rules.catalog
        used = [e.piece for e in events if isinstance(e, AbilityUsed) and e.is_known_to(observer)]
        ability = capital(spaced(catalog.group(used[-1]).kind.name)) if used else ""
        return ": ".join(filter(None, [self._label(self.actions[0]), ability]))

    def basket(self) -> list[Json]:
        """The goods that have been picked, by choice, each with the position of its pick."""
        picked = [
            (edge.chosen.mention.name, {"good": edge.good, "pick": n})
            for n, edge in enumerate(self.reading.goods)
            if edge and edge.chosen
        ]
        return [
            {"label": naming.label(self.rules, name), "goods": [good for _, good in run]}
            for name, run in itertools.groupby(picked, lambda each: each[0])
        ]

    def prompt(self) -> str:
        question = self.tree.root.question
        if not self.reading.picks and question.name == "action":
            return self._opening() if question.prompt == _USUAL else question.prompt
        phrases = list(dict.fromkeys(filter(None, map(self._phrase, self.paths))))
        phrases.sort(key=lambda phrase: phrase != "confirm")
        # "Choose from hand" says nothing of what for, but the choice's name may.
        if len(phrases) == 1 and phrases[0].startswith("choose from "):
            edge = next(filter(None, map(_edge, self.paths)))
            phrases = [f"{spaced(edge.parent.question.name)}: {phrases[0]}"]
        asking = [phrase for phrase in phrases if phrase.endswith("?")]
        rest = ", or ".join(phrase for phrase in phrases if phrase not in asking)
        return " ".join(map(capital, [*asking, *[f"or {rest}" if asking else rest] * bool(rest)]))

    def _opening(self) -> str:
        edges = [_edge(path) for path in self.paths if isinstance(path, ClickAnswer | SetAnswer)]
        choices = [edge for edge in edges if edge and edge.label]
        if not choices:
            chosen = (edge and edge.chosen for edge in map(_edge, self.paths))
            names = {each.mention.name if each else "" for each in chosen}
            is_one = len(names) == 1 and len(min(names)) > 1 and not self.actions[1:]
            return f"Choose {spaced(min(names))}" if is_one else _USUAL
        nouns = dict.fromkeys(_with_article(self._noun(edge)) for edge in choices)
        verbs = dict.fromkeys(self._label(edge.child.action).lower() for edge in choices)
        return f"Pick {listed(nouns, 'or')} to {listed(verbs, 'or')}"

    def _noun(self, edge: AnswerEdge) -> str:
        game, (first, *_) = self.tree.game, edge.clicks or (NOTHING,)
        if edge.chosen and edge.form == "piece" and edge.chosen.value >= 0:
            kind = self.rules.catalog.group(edge.chosen.value).kind
            shape: str = kit(game)["faces"][kind.name]["shape"]
            return shape if shape in ("card", "token", "tile", "cube") else "piece"
        if edge.chosen and edge.is_position:
            shape = shape_in(game, game.schema.spots[edge.chosen.source].holds)
            return shape if shape in ("card", "token") else "piece"
        if edge.chosen and edge.form == "place":
            return _PLACES.get(game.schema.spots[edge.chosen.value].container.type, "pile")
        if edge.good:
            return "token"
        if edge.form in ("columns", "rows", "player"):
            return edge.form.removesuffix("s")
        taken = all(each.removeprefix("cell:") in self.tree.things.on_cells for each in first)
        role = self._role(edge)
        return "piece" if taken and role in ("space", "corner") else role

    def _role(self, edge: AnswerEdge) -> str:
        is_cell = edge.chosen and edge.form == "cell" and edge.chosen.value >= 0
        locations = self.tree.game.schema.locations
        board = locations[-1 - edge.chosen.value].spot.board if edge.chosen and is_cell else None
        if board is None or board.role == "cells":
            return "place" if board and board.type == "graph" else "space"
        return board.role.removesuffix("s")

    def _phrase(self, path: ClickPath) -> str:
        if isinstance(path, CompleteMove):
            is_only = sum(isinstance(each, CompleteMove) for each in self.paths) == 1
            return "confirm" if is_only else "choose"
        if isinstance(path, SetAnswer) and path.picked:
            purpose = f" to {self._label(_action(path)).lower()}" if self.actions[1:] else ""
            return f"pick more{purpose}"
        edge = _edge(path)
        if edge is None:
            return ""
        question = edge.parent.question
        if question.name == "action":
            return "choose target"
        return spaced(question.prompt[:1].lower() + question.prompt[1:])

    def things(self) -> Json:
        """For each thing that can be clicked: what for, and what else that takes in."""
        found: dict[str, list[ClickPath]] = {}
        for path in self.paths:
            if isinstance(path, ClickAnswer | SetAnswer):
                for each in self.reading.offered(path):
                    found.setdefault(each, []).append(path)
        return {
            each: {
                "label": " / ".join(dict.fromkeys(self._label(_action(t)) for t in paths)),
                **present(
                    group=next(
                        (
                            min(t.targets[0])
                            for t in paths
                            if isinstance(t, ClickAnswer) and t.together
                        ),
                        "",
                    )
                ),
            }
            for each, paths in sorted(found.items())
            if not each.startswith("pick:")
        }

    def buttons(self) -> list[Json]:
        wholes = {t.node.move: t.node for t in self.paths if isinstance(t, CompleteMove)}
        found = [self._confirmation(node, list(wholes.values())) for node in wholes.values()]
        presses = {t.id: t for t in self.paths if isinstance(t, ButtonAnswer)}
        is_declining = {n: bool(t.edge and t.edge.group == _DECLINE) for n, t in presses.items()}
        found += (self._button(presses[n]) for n in sorted(presses, key=is_declining.__getitem__))
        sets = (path for path in self.paths if isinstance(path, SetAnswer))
        unseen = {
            f"pick:{label}": edge
            for path in sets
            for label, edge in sorted(path.pieces.options.items(), key=lambda e: e[1].answer)
            if f"pick:{label}" in self.reading.offered(path)
        }
        picks = [
            {"id": each, **self._option(edge), "group": self._choice(edge)}
            for each, edge in unseen.items()
        ]
        return picks + found

    def _choice(self, edge: AnswerEdge) -> str:
        """What the choice is called: by its action, if it is that action's first."""
        name = edge.parent.question.continues or edge.group
        return naming.label(self.rules, name)

    def _option(self, edge: AnswerEdge) -> Json:
        """The look of an answer that has nothing to click."""
        if edge.good:
            return {"label": capital(spaced(edge.good)), "good": edge.good}
        if edge.group in _YES_OR_NO and edge.chosen and edge.chosen.value < 0:
            return {"label": "No"}
        words = naming.option(self.tree.game.schema, edge.answer, edge.chosen)
        return abilities.option(self.rules, words) or naming.word(self.rules, words)

    def _confirmation(self, node: AnswerNode, rivals: list[AnswerNode]) -> Json:
        action, move = node.action, node.move
        look = self._look(action) if action else {"label": "Confirm"}
        if sum(each.action is action for each in rivals) > 1:
            look["label"] = capital(spaced(move))
        return {"id": f"move:{move}", **look, "move": move, "confirms": True, "rolls": node.rolls}

    def _look(self, action: Action) -> Json:
        return {
            **naming.badge(self.rules, action.name),
            **present(text=self.rules.fill(action.text)),
        }

    def _button(self, press: ButtonAnswer) -> Json:
        edge, action = press.edge, press.node.action
        if edge is None:
            return {"id": press.id, "label": "Done", "confirms": True}
        if not edge.label and action and action.name == edge.group:
            return {"id": press.id, **self._look(action)}
        if not edge.label:
            return {"id": press.id, "label": "Decline" if edge.group == _DECLINE else "No move"}
        unsaid = bool(self.actions[1:]) or not self.reading.picks
        return {
            "id": press.id,
            **self._option(edge),
            **present(group=unsaid and self._label(action), number=edge.form == "number"),
        }
