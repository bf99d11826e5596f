"""Why a question is asked: the move that led to it, and the values that it turns on."""

from __future__ import annotations

import re

from kibitz.language.model import Rules, Steps, Variable, steps_within
from kibitz.language.syntax import Expr
from kibitz.runtime.events import AbilityUsed
from kibitz.server.scene import asking_steps, zones
from kibitz.server.scene.answer_tree import AnswerNode, AnswerTree
from kibitz.server.scene.asking_steps import ACTION
from kibitz.server.scene.game_kit import kit
from kibitz.text.looks import naming
from kibitz.text.looks.naming import Json
from kibitz.text.looks.values import shown_variables, standing_offer

USUAL = "Choose an action"  # the prompt of any choice of action but an `offer`
_MOST_FACTS = 3


def cause(tree: AnswerTree) -> Json | None:
    """The action that led to a question, such as an attack or a claim that can be doubted."""
    view, rules, question = tree.view, tree.game.rules, tree.root.question
    if standing_offer(rules, tree.things.variables) or tree.game.schema.has_sealed_choices:
        return None
    asking, causes = asking_steps.of_question(rules, question), set(rules.actions)
    if question.prompt == USUAL:
        if not (asking and asking.is_out_of_turn):
            return None
        causes -= {action.name for action in asking.actions(rules)}  # those are others' answers
    events = view.events
    for number in reversed(range(len(events))[-2 * view.game.players :]):
        seat, move = events[number]["seat"], events[number]["move"]
        if move.replace(",", " ").partition(" ")[0] in causes:
            is_past = asking and asking.is_own_turn and seat != naming.seat_id(view.observer_index)
            return None if is_past else {"seat": seat, "move": move, "number": number}
    return None


def card_at_work(tree: AnswerTree, node: AnswerNode, led_by: Json | None) -> Json | None:
    """The name and the text of the piece whose effect is asking."""
    catalog, faces = tree.game.rules.catalog, kit(tree.game)["faces"]
    observer = tree.view.observer_index
    used = (e for e in node.tried.events if isinstance(e, AbilityUsed) and e.is_known_to(observer))
    kinds = [catalog.group(event.piece).kind.name for event in used][-1:]
    if node.action and not node.finished and node.question.name != ACTION and not node.picks_more:
        first = node.route()[:1]
        kinds += [tree.game.schema.answers[e.answer].kind for e in first if not e.begins_set]
    if led_by:
        said = led_by["move"].partition(",")[0]
        named = (kind for kind in faces if re.search(rf" {re.escape(kind)}(?!\w)", said))
        kinds += sorted(named, key=len)[-1:]
    face = next((faces[kind] for kind in kinds if faces.get(kind, {}).get("text")), None)
    return face and {"label": face["name"], "text": face["text"]}


def facts(tree: AnswerTree) -> list[Json]:
    """The shown values that the actions on offer read, or the steps that then judge them."""
    rules, seen = tree.game.rules, tree.things.variables
    asking = asking_steps.of_question(rules, tree.root.question)
    if asking is None or tree.root.question.name != ACTION:
        return []
    offered = {edge.group for edge in tree.root.edges}
    steps = [s for each in asking.actions(rules) if each.name in offered for s in each.steps]
    read = _names_read(rules, (*steps, *(asking.later if asking.depth else ())))
    found = []
    for variable in shown_variables(rules, seen):
        if variable.name in read and _is_plain(rules, variable):
            drawn = zones.values(rules, variable, seen)
            value = drawn.get(tree.view.observer) or drawn.get(None)
            if value and (entry := value["entries"][0])["value"] not in ("", "?"):
                shown = entry["word"]["label"] if "word" in entry else entry["value"]
                found.append({"label": value["label"], "value": str(shown)})
    return found[:_MOST_FACTS]


def _is_plain(rules: Rules, variable: Variable) -> bool:
    """Whether it is one number or word, for the table or for each player."""
    is_single = all(axis.is_player for axis in variable.axes)
    return is_single and variable.type in ("number", "word") and variable not in rules.holdings


def _names_read(rules: Rules, steps: Steps) -> set[str]:
    found: set[str] = set()
    for step in steps_within(steps):
        if step.part == "reset":
            continue
        for key, value in step.arguments.items():
            for each in value if isinstance(value, tuple) else (value,):
                if isinstance(each, Expr) and key != "variable":
                    found |= rules.names_behind(each)
    return found
