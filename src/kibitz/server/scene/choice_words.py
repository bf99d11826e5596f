"""Choices in words: what one asks for, and the whole move that some have made."""

from __future__ import annotations

import itertools
from collections import Counter

from kibitz.server.scene import asking_steps, purposes
from kibitz.server.scene.answer_tree import AnswerEdge, AnswerNode
from kibitz.server.scene.asking_steps import ACTION, AskingStep
from kibitz.server.scene.game_kit import kit
from kibitz.server.scene.piece_sets import PieceSet
from kibitz.server.scene.things import NOTHING
from kibitz.server.scene.zones import shape_in
from kibitz.text.looks import naming
from kibitz.text.story.landmarks import Landmarks
from kibitz.wording.english import capital, is_noun, listed, one, sentence, spaced

_PLACES = {"groups": "group", "row": "row", "hand": "hand"}


def request(edge: AnswerEdge, pieces: PieceSet | None = None, picked: int = 0) -> str:
    """What the choice that an answer belongs to asks for, such as "choose 2 cards to discard"."""
    question, asking = edge.parent.question, _step_of(edge)
    options = [e for e in edge.parent.edges if e.group == edge.group and not _is_none(e)]
    is_optional = any(e.group == edge.group and _is_none(e) for e in edge.parent.edges)
    if asking is None or asking.step.get("text"):
        if picked:
            return f"pick {counted(edge, pieces, picked)}"
        own = asking.step["text"] if asking else question.prompt
        amount = f" ({_amount(pieces.sizes, is_optional)})" if pieces else ""
        own = spaced(own[:1].lower() + own[1:])
        if not options and is_optional:
            return f"{sentence(own)} There is none to choose."
        return f"{own[:-1]}{amount}?" if own.endswith("?") else own + amount
    if not options:
        return "there is nothing to choose"
    what = _named(options[0]) or counted(options[0], pieces, picked, is_optional=is_optional)
    aim = "" if options[0].form == "number" else _purpose(edge).replace(" {}", "")
    source = "" if picked else _source(options)
    return f"choose {what}" + f" from {source}" * bool(source) + f" to {aim}" * bool(aim)


def declining(edge: AnswerEdge) -> str:
    """The label of an answer that chooses nothing, such as "Discard nothing"; otherwise ""."""
    others = (each for each in edge.parent.edges if each.group == edge.group)
    is_of_things = _is_none(edge) and any(each.form == "piece" or each.good for each in others)
    words = _purpose(edge) if is_of_things else ""
    return capital(words.replace("{}", "nothing"))


def heading(edge: AnswerEdge) -> str:
    """A few words for the choice that an answer belongs to, such as "Give up"."""
    name = _choice_made(edge) or edge.group
    rules = edge.parent.tree.game.rules
    hinted, aim = rules.display.styling(name).label, _purpose(edge).replace(" {}", "")
    return hinted or capital(aim) or naming.label(rules, name)


def counted(
    edge: AnswerEdge, pieces: PieceSet | None, picked: int = 0, *, is_optional: bool = False
) -> str:
    """How many of what are wanted: "a card", "up to 4 cards", "1 more good"."""
    name = noun(edge)
    sizes = {size - picked for size in pieces.sizes if size > picked} if pieces else set()
    if not sizes or (sizes == {1} and not picked):
        return f"more {name}s" if picked else one(name)
    amount = _amount(sizes, pieces.can_end_at(picked) if pieces and picked else is_optional)
    return f"{amount} {'more ' * bool(picked)}{name}{'s' * (max(sizes) > 1)}"


def _amount(sizes: set[int], is_optional: bool) -> str:
    low, high = min(sizes, default=1), max(sizes, default=1)
    if low == high:
        return str(high)
    if is_optional and low == 1:
        return f"up to {high}"
    return f"{low} {'or' if len(sizes) == 2 else 'to'} {high}"


def noun(edge: AnswerEdge) -> str:
    """What sort of thing an answer picks."""
    tree, (first, *_) = edge.parent.tree, edge.clicks or (NOTHING,)
    game = tree.game
    if edge.chosen and edge.form == "piece" and edge.chosen.value >= 0:
        kind = game.rules.catalog.group(edge.chosen.value).kind
        shape: str = kit(game)["faces"][kind.name]["shape"]
        return shape if shape in ("card", "token", "tile", "cube") else "piece"
    if edge.chosen and edge.is_position:
        shape = shape_in(game, game.schema.spots[edge.chosen.source].holds)
        return shape if shape in ("card", "token") else "piece"
    if edge.chosen and edge.form == "place":
        return _PLACES.get(game.schema.spots[edge.chosen.value].container.type, "pile")
    if edge.good:
        return "good"
    if edge.form in ("columns", "rows", "player"):
        return edge.form.removesuffix("s")
    taken = all(each.removeprefix("cell:") in tree.things.on_cells for each in first)
    role = _role(edge)
    is_destination = _purpose(edge).endswith((" to {}", " on {}"))
    return "piece" if taken and role in ("space", "corner") and not is_destination else role


def _role(edge: AnswerEdge) -> str:
    is_cell = edge.chosen and edge.form == "cell" and edge.chosen.value >= 0
    locations = edge.parent.tree.game.schema.locations
    board = locations[-1 - edge.chosen.value].spot.board if edge.chosen and is_cell else None
    if board is None or board.role == "cells":
        return "place" if board and board.type == "graph" else "space"
    return board.role.removesuffix("s")


def _named(edge: AnswerEdge) -> str:
    """What a number or a word is, by its label, its use or else its name; "" for a thing."""
    if edge.chosen is None or edge.good or edge.is_position:
        return ""
    if edge.form in ("piece", "cell", "place", "player", "columns", "rows"):
        return ""
    rules, asking = edge.parent.tree.game.rules, _step_of(edge)
    name = naming.label(rules, edge.chosen.mention.name).lower()
    if asking and not rules.display.styling(edge.chosen.mention.name).label:
        quantity = purposes.quantity(rules, asking) if edge.form == "number" else ""
        if words := purposes.sort_of_word(rules, asking) or quantity:
            return words
    if name.startswith(("how ", "which ", "what ")):
        return name
    if edge.form == "number":
        return f"the {name}" if is_noun(name) else "a number"
    return one(name) if is_noun(name) else "an option"


def _source(options: list[AnswerEdge]) -> str:
    """The containers in which the pieces lie, if all have names that can be said."""
    tree = options[0].parent.tree
    if any(each.form != "piece" for each in options):
        return ""
    now = tree.game.contents(options[0].parent.tried.block, tree.view.observer_index)
    spots = dict.fromkeys(now.location(e.chosen.value).spot for e in options if e.chosen)
    if any(spot.board or spot.is_box for spot in spots):
        return ""
    names = [
        purposes.container_words(
            tree.game.rules,
            spot.container,
            "your" if spot.owner == tree.view.observer else f"{naming.seat_id(spot.owner or 0)}'s",
        )
        for spot in spots
    ]
    return listed(dict.fromkeys(names), "or") if all(names) else ""


def whole_move(node: AnswerNode) -> str:
    """All that the answers so far have chosen, such as "Play Cellar, discard 2 Estate"."""
    rules, action = node.tree.game.rules, node.action
    label = naming.label(rules, action.name) if action else ""
    edges = [edge for edge in node.route() if edge.chosen]
    if action and action.notation and node.finished and all(e.form == "cell" for e in edges):
        return f"{label} {spaced(node.move.removeprefix(action.name)).strip()}".strip()
    runs = [list(run) for _, run in itertools.groupby(edges, _choice_made)]
    clauses = [_clause(run) for run in runs]
    if runs and runs[0][0].parent.question.name == ACTION:
        if " " not in label:
            label, clauses = f"{label} {_items(runs[0])}", clauses[1:]
            return ", ".join(filter(None, [label, *clauses]))
        is_said = clauses[0].partition(" ")[0] == label.partition(" ")[0].lower()
        clauses[0] = clauses[0] if runs[0][0].good and not is_said else _items(runs[0])
    rest = ", ".join(filter(None, clauses))
    return capital(": ".join(filter(None, [label, rest])))


def _choice_made(edge: AnswerEdge) -> str:
    return edge.chosen.mention.name if edge.chosen else ""


def _clause(run: list[AnswerEdge]) -> str:
    first = run[0]
    if words := "" if first.form == "number" else _purpose(first):
        return words.replace("{}", _items(run))
    if _is_none(first):
        return ""
    if first.group == "reply" and _step_of(first) is None:  # to a trade
        return _items(run)
    is_named = bool(_named(first)) or _step_of(first) is None
    return f"{spaced(_choice_made(first)) if is_named else 'choose'} {_items(run)}".strip()


def _items(run: list[AnswerEdge]) -> str:
    names = Counter(_item(edge) for edge in run if not _is_none(edge))
    return listed(itertools.starmap(times, names.items()))


def times(name: str, count: int) -> str:
    if count == 1:
        return name
    is_short = len(name) < 3 or name[0].isdigit()  # "2 9" would not read as two nines
    return f"{count} \u00d7 {name}" if is_short else f"{count} {name}"


def _item(edge: AnswerEdge) -> str:
    game = edge.parent.tree.game
    if edge.form == "piece" and (
        face := kit(game)["faces"].get(game.schema.answers[edge.answer].kind)
    ):
        return str(face["name"])
    if edge.chosen and edge.form == "cell" and edge.chosen.value >= 0:
        landmarks = Landmarks(game, edge.parent.tree.things.contents)
        if name := landmarks.name(game.schema.locations[-1 - edge.chosen.value]):
            return name
    words = spaced(naming.option(game.schema, edge.answer, edge.chosen))
    return f"{noun(edge)} {words}" if edge.is_position else words


def _is_none(edge: AnswerEdge) -> bool:
    return edge.label == "none" and (edge.chosen is None or edge.chosen.value < 0)


def _step_of(edge: AnswerEdge) -> AskingStep | None:
    rules, question = edge.parent.tree.game.rules, edge.parent.question
    if question.name != ACTION:
        return asking_steps.of_question(rules, question)
    action = rules.actions.get(edge.group)
    return asking_steps.opening_choice(rules, action) if action else None


def _purpose(edge: AnswerEdge) -> str:
    asking = _step_of(edge)
    return purposes.purpose(edge.parent.tree.game.rules, asking) if asking else ""
