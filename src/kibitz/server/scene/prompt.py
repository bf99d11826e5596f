"""The question as the page puts it: a prompt, things to click, and buttons for the rest."""

from __future__ import annotations

from collections.abc import Sequence

from kibitz.language.model import Action
from kibitz.runtime.positions import View
from kibitz.server.scene import clicks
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
from kibitz.text.looks import abilities, naming
from kibitz.text.looks.naming import Json, present
from kibitz.wording.english import capital, listed, spaced


def ask(view: View, things: Things, picks: Sequence[str]) -> Json:
    reading, refusal = clicks.read(ClickReader(AnswerTree(view, things)), picks)
    builder = _PromptBuilder(reading)
    return {
        "title": builder.title(),
        "prompt": builder.prompt(),
        "picks": list(reading.picks),
        "picked": sorted(reading.marked),
        "things": builder.things(),
        "buttons": builder.buttons(),
        "move": reading.settled and reading.settled.move,
        "refusal": refusal,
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
        return self._label(self.actions[0]) if self.reading.picks and not self.actions[1:] else ""

    def prompt(self) -> str:
        if not self.reading.picks and self.tree.root.question.name == "action":
            return self._opening()
        phrases = list(dict.fromkeys(filter(None, map(self._phrase, self.paths))))
        phrases.sort(key=lambda phrase: phrase != "confirm")
        # "Choose from hand" says nothing of what for, but the choice's name may.
        if len(phrases) == 1 and phrases[0].startswith("choose from "):
            edge = next(filter(None, map(_edge, self.paths)))
            phrases = [f"{spaced(edge.parent.question.name)}: {phrases[0]}"]
        return capital(", or ".join(phrases))

    def _opening(self) -> str:
        edges = [_edge(path) for path in self.paths if isinstance(path, ClickAnswer | SetAnswer)]
        choices = [edge for edge in edges if edge and edge.label]
        if not choices:
            return "Choose an action"
        nouns = dict.fromkeys(f"a {self._noun(edge)}" for edge in choices)
        verbs = dict.fromkeys(self._label(edge.child.action).lower() for edge in choices)
        return f"Pick {listed(nouns, 'or')} to {listed(verbs, 'or')}"

    def _noun(self, edge: AnswerEdge) -> str:
        game, (first, *_) = self.tree.game, edge.clicks or (NOTHING,)
        if edge.chosen and edge.form == "piece" and edge.chosen.value >= 0:
            kind = self.rules.catalog.group(edge.chosen.value).kind
            shape: str = kit(game)["faces"][kind.name]["shape"]
            return shape if shape in ("card", "token") else "piece"
        if edge.form in ("columns", "rows", "player", "place"):
            return edge.form.removesuffix("s")
        taken = all(each.removeprefix("cell:") in self.tree.things.on_board for each in first)
        return "piece" if taken else "space"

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
        found += map(self._button, presses.values())
        offered = (self.reading.offered(t) for t in self.paths if isinstance(t, SetAnswer))
        unseen = sorted({each for ids in offered for each in ids if each.startswith("pick:")})
        return found + [{"id": each, **naming.word(self.rules, each[5:])} for each in unseen]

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
        if not edge.label:
            return {"id": press.id, **(self._look(action) if action else {"label": "No move"})}
        unsaid = bool(self.actions[1:]) or not self.reading.picks
        words = edge.label.replace("@", " from ")
        look = abilities.option(self.rules, edge.label) or naming.word(self.rules, words)
        return {
            "id": press.id,
            **look,
            **present(group=unsaid and self._label(action), number=edge.form == "number"),
        }
