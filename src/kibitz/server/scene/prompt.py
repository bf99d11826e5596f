"""The question as the page puts it: a prompt, things to click, and buttons for the rest."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from kibitz.language.model import Action
from kibitz.runtime.events import AbilityUsed
from kibitz.runtime.positions import View
from kibitz.server.scene import amounts, choice_words, clicks, half_moves, laying, reasons, slips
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
from kibitz.server.scene.things import Things
from kibitz.text.looks import abilities, naming
from kibitz.text.looks.naming import Json, present
from kibitz.wording.english import capital, listed, spaced

_DECLINE = "decline"
_MOST_EXPLAINED = 3  # buttons; with more, their texts would crowd out the table
_MOST_WITH_AMOUNTS = 6  # options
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
        **present(basket=builder.basket(), cause=builder.cause, hints=builder.hints()),
        **present(facts=builder.facts(), forced=slips.forced_pass(builder.tree)),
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
        self.cause = reasons.cause(self.tree)
        self._requests: dict[AnswerNode, str] = {}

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
        node = self._reached()
        is_begun = node and node.action and len(node.route()) == 1 and not node.route()[0].good
        begun = choice_words.whole_move(node) if node and is_begun and not node.finished else ""
        if begun and not any(edge.form == "cell" for edge in (node.route() if node else ())):
            return begun if ability in begun else f"{begun}: {ability}"
        return ": ".join(filter(None, [self._label(self.actions[0]), ability]))

    def _reached(self) -> AnswerNode | None:
        """Where the move stands, if the picks leave no doubt. A set is not yet part of it."""
        nodes = {edge.parent for edge in map(_edge, self.paths) if edge}
        return (
            min(nodes, key=lambda node: len(node.route()))
            if nodes and not self.actions[1:]
            else None
        )

    def facts(self) -> list[Json]:
        """They bear on the action and its first choice, and would only crowd the later ones."""
        node = self._reached()
        return [] if node and node.route() else reasons.facts(self.tree)

    def hints(self) -> list[Json]:
        """The rules' own words for what is asking, or else for the few buttons to choose among."""
        if card := reasons.card_at_work(self.tree, self._reached() or self.tree.root, self.cause):
            return [card]
        is_buttons = all(isinstance(path, ButtonAnswer) for path in self.paths)
        if len(self.actions) > (_MOST_EXPLAINED if is_buttons else 1):
            return []
        return [
            {"label": self._label(action), "text": self.rules.fill(action.text)}
            for action in self.actions
            if action and action.text
        ]

    def basket(self) -> list[Json]:
        """The goods that have been picked, by choice, each with the position of its pick."""
        picked = [
            ((edge.chosen.mention.name, choice_words.heading(edge)), {"good": edge.good, "pick": n})
            for n, edge in enumerate(self.reading.goods)
            if edge and edge.chosen
        ]
        return [
            {"label": label, "goods": [good for _, good in run]}
            for (_, label), run in itertools.groupby(picked, lambda each: each[0])
        ]

    def prompt(self) -> str:
        question = self.tree.root.question
        if not self.reading.picks and question.name == "action":
            return self._opening() if question.prompt == reasons.USUAL else question.prompt
        unused = (slips.left_unused(t.node) for t in self.paths if isinstance(t, CompleteMove))
        if warning := next(filter(None, unused), ""):
            return f"{warning} Go on anyway?"
        phrases = list(dict.fromkeys(filter(None, map(self._phrase, self.paths))))
        phrases.sort(key=lambda phrase: phrase != "confirm")
        asking = [phrase for phrase in phrases if phrase.endswith("?")]
        rest = ", or ".join(phrase for phrase in phrases if phrase not in asking)
        return " ".join(map(capital, [*asking, *[f"or {rest}" if asking else rest] * bool(rest)]))

    def _opening(self) -> str:
        """What a first click could be for, or else the buttons' actions."""
        verbs: dict[str, dict[str, None]] = {}
        choices = [t for t in self.paths if isinstance(t, ClickAnswer | SetAnswer)]
        choices = [t for t in choices if (edge := _edge(t)) and edge.label]
        is_one = len(set(map(_action, choices))) == 1
        for path in choices:
            edge = _edge(path)
            assert edge is not None
            pieces = path.pieces if isinstance(path, SetAnswer) and is_one else None
            what = choice_words.counted(edge, pieces)
            verbs.setdefault(what, {})[self._label(edge.child.action).lower()] = None
        if verbs:
            ways = (f"{what} to {listed(each, 'or')}" for what, each in verbs.items())
            return f"Pick {', or '.join(ways)}"
        edges = list(filter(None, map(_edge, self.paths)))
        if not self.actions[1:] and edges and edges[0].label:
            return capital(choice_words.request(edges[0]))
        labels = [self._label(action).lower() for action in self.actions if action]
        if not labels:
            return "You have no move"
        if len(self.actions) > _MOST_EXPLAINED:
            return reasons.USUAL
        return f"{capital(listed(labels, 'or'))}?" if labels[1:] else "This is your only move"

    def _phrase(self, path: ClickPath) -> str:
        if isinstance(path, CompleteMove):
            is_only = sum(isinstance(each, CompleteMove) for each in self.paths) == 1
            return "confirm" if is_only else "choose a move"
        edge = _edge(path)
        if edge is None:
            return ""
        if isinstance(path, SetAnswer):
            if path.picked and edge.parent.question.name == "action":
                more = choice_words.counted(edge, path.pieces, len(path.picked))
                purpose = f" to {self._label(_action(path)).lower()}" if self.actions[1:] else ""
                return f"pick {more}{purpose}"
            return choice_words.request(edge, path.pieces, len(path.picked))
        if edge.parent.question.name == "action":
            return "choose where"
        # The answer "none" belongs to a set that has its own words.
        sets = (_edge(each) for each in self.paths if isinstance(each, SetAnswer))
        if any(each and each.parent is edge.parent for each in sets):
            return ""
        if edge.parent not in self._requests:
            self._requests[edge.parent] = choice_words.request(edge)
        return self._requests[edge.parent]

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
        if edge.parent.question.name == "action":
            return naming.label(self.rules, edge.group)
        return choice_words.heading(edge)

    def _option(self, edge: AnswerEdge) -> Json:
        """The look of an answer that has nothing to click."""
        if edge.good:
            return {"label": capital(spaced(edge.good)), "good": edge.good}
        if edge.group in _YES_OR_NO and edge.chosen and edge.chosen.value < 0:
            return {"label": "No"}
        if nothing := choice_words.declining(edge):
            return {"label": nothing}
        words = naming.option(self.tree.game.schema, edge.answer, edge.chosen)
        return abilities.option(self.rules, words) or naming.word(self.rules, words)

    def _confirmation(self, node: AnswerNode, rivals: list[AnswerNode]) -> Json:
        action, move = node.action, node.move
        label = choice_words.whole_move(node)
        if not label or sum(choice_words.whole_move(each) == label for each in rivals) > 1:
            label = capital(spaced(move))
        look = {**(self._look(action) if action else {}), "label": label}
        look |= present(amounts=amounts.of_move(node))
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
            changes = present(amounts=amounts.of_move(press.node))
            return {"id": press.id, **self._look(action), **changes}
        if not edge.label:
            return {"id": press.id, "label": "Decline" if edge.group == _DECLINE else "No move"}
        unsaid = bool(self.actions[1:]) or not self.reading.picks
        return {
            "id": press.id,
            **self._option(edge),
            **present(group=unsaid and self._label(action), number=edge.form == "number"),
            **present(amounts=self._beyond_its_number(press)),
        }

    def _beyond_its_number(self, press: ButtonAnswer) -> list[Json]:
        """What one of a few options changes, unless that is only the amount on its button."""
        if press.edge is None or len(press.edge.parent.edges) > _MOST_WITH_AMOUNTS:
            return []
        found = amounts.of_move(press.node)
        return [] if all(str(abs(each["change"])) == press.edge.label for each in found) else found
