"""Moves that need a second look, and those that need no look at all."""

from __future__ import annotations

from kibitz.runtime.events import Moved, TurnBegan, before
from kibitz.semantics.analysis import analyse
from kibitz.semantics.meanings import Does
from kibitz.server.scene import amounts, asking_steps
from kibitz.server.scene.answer_tree import AnswerEdge, AnswerNode, AnswerTree
from kibitz.server.scene.game_kit import kit
from kibitz.text.looks import naming
from kibitz.wording.english import listed

_MOST_NAMED = 3  # cards


def left_unused(node: AnswerNode) -> str:
    """What a move that only ends the turn would leave unused, as a sentence; otherwise ""."""
    tree, action = node.tree, node.action
    if not (action and (action.is_pass or action.ends_turn)) or node.rolls:
        return ""
    if any(edge.label for edge in node.route()):
        return ""
    rules, others = tree.game.rules, [e for e in tree.root.edges if e.group != action.name]
    playable = {piece: edge for edge in others if (piece := _from_own_hand(edge)) is not None}
    if not action.ends_turn:
        lost = {e.piece for e in before(TurnBegan, node.tried.events) if isinstance(e, Moved)}
        playable = {piece: edge for piece, edge in playable.items() if piece in lost}
    if playable:
        faces = kit(tree.game)["faces"]
        names = dict.fromkeys(faces[rules.catalog.group(n).kind.name]["name"] for n in playable)
        verb = naming.label(rules, next(iter(playable.values())).group).lower()
        cards = listed(names, "or") if len(names) <= _MOST_NAMED else "cards in your hand"
        return f"You can still {'use' if ' ' in verb else verb} {cards}."
    for name in dict.fromkeys(edge.group for edge in others if action.ends_turn):
        paid = amounts.paid_from(rules, rules.actions[name]) if name in rules.actions else []
        pools = [each for each in paid if "turn" in rules.variables[each].resets]
        left = [tree.things.variables.get(each, 0) for each in pools]
        if left and all(isinstance(each, int) and each > 0 for each in left):
            most, pool = max(zip(left, pools, strict=True))
            return f"You have {most} left in \u201c{naming.label(rules, pool)}\u201d."
    return ""


def _from_own_hand(edge: AnswerEdge) -> int | None:
    tree = edge.parent.tree
    if edge.chosen is None or edge.form != "piece" or edge.chosen.value < 0:
        return None
    piece = edge.chosen.value
    spot = tree.things.contents.location(piece).spot
    is_held = spot.container.type == "hand" and spot.owner == tree.view.observer
    return piece if is_held and tree.things.contents.piece(piece)["kind"] else None


def only_move(tree: AnswerTree) -> AnswerNode | None:
    """The move, if there is just one and it chooses nothing."""
    edges = tree.root.edges
    is_only = len(edges) == 1 and not edges[0].label and edges[0].child.finished
    return edges[0].child if is_only else None


def forced_pass(tree: AnswerTree) -> str:
    """The text of a pass that everybody can tell is forced, so that a quick one tells nothing."""
    node = only_move(tree)
    if node is None or node.rolls or node.is_sealed or (node.action and not node.action.is_pass):
        return ""
    if tree.game.has_secrets:
        rules = tree.game.rules
        asking = asking_steps.of_question(rules, tree.root.question)
        if asking is None or Does.READ_SECRETS in analyse(rules).summaries.of(asking.step).does:
            return ""
    return node.move
