"""What a move would cost or bring, for its button: "-3 coins".

The move is tried on the view's own block, which runs on to the next question. So an amount is
given only where the action's own steps account for it, and no made-up deal or later step can.
"""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator

from kibitz.language.model import Action, Holding, Rules, Step, steps_within
from kibitz.language.syntax import Attribute, Expr, Index, Name
from kibitz.runtime.contents import Contents
from kibitz.runtime.events import AbilityUsed, Looked, Rolled, RoundEnded, Shown, TurnBegan
from kibitz.semantics.analysis import analyse
from kibitz.semantics.meanings import Does
from kibitz.server.scene.answer_tree import AnswerNode
from kibitz.text.looks import naming
from kibitz.text.looks.naming import Json
from kibitz.text.looks.values import shown_variables

_GOODS = "*"  # stands for the acting player's own holdings


def of_move(node: AnswerNode) -> list[Json]:
    """Each of the mover's values that a whole move changes: its `label`, and the `change`."""
    tree, action = node.tree, node.action
    if action is None or not node.finished or node.is_sealed or node.tried.failure:
        return []
    rules, seat, events = tree.game.rules, tree.view.observer_index, node.tried.events
    happened = set(map(type, events))
    if AbilityUsed in happened or not (own := _settled_by(rules, action)):
        return []
    in_flow, for_anyone = _written_by_flow(rules)
    unsure = set(in_flow | for_anyone) if happened & {Looked, Shown, Rolled} else set()
    goes_on = (
        happened & {TurnBegan, RoundEnded} or tree.game.entry_points.seat(node.tried.block) is None
    )
    if goes_on:
        unsure |= in_flow | {name for name, each in rules.variables.items() if each.resets}
    before, after = tree.things.contents, tree.game.contents(node.tried.block, seat)
    changes: Counter[str] = Counter()
    for sign, contents in ((-1, before), (1, after)):
        for label, value in _values(node, contents, own - unsure):
            changes[label] += sign * value
    return [{"label": label, "change": n} for label, n in changes.items() if n]


def _values(
    node: AnswerNode, contents: Contents, names: frozenset[str]
) -> Iterator[tuple[str, int]]:
    game, seat = node.tree.game, node.tree.view.observer_index
    rules, seen = game.rules, contents.variables()
    for variable in shown_variables(rules, seen):
        is_goods = isinstance(variable, Holding)
        is_named = variable.name in names or (
            is_goods and variable.is_per_player and _GOODS in names
        )
        if not is_named or variable.type != "number" or rules.display.styling(variable.name).show:
            continue
        if variable.is_per_player or "turn" in variable.resets:
            for n in range(variable.instances):
                value, index = seen[variable.label(n)], naming.indexes(variable, n)
                if variable.owner(n) in (None, seat) and isinstance(value, int):
                    name = "" if is_goods else naming.label(rules, variable.name).lower()
                    yield f"{name} {index}".strip(), value
    for holding in rules.holdings:
        if holding.hand and _GOODS in names:
            spot = game.schema.spots_of(rules.containers[holding.hand])[seat]
            for piece in contents.pieces_in(spot):
                yield naming.label(rules, rules.catalog.group(piece).kind.name).lower(), 1


def paid_from(rules: Rules, action: Action) -> list[str]:
    """The variables that an action's own steps pay from."""
    sources = (s.get("from") for s in steps_within(action.steps) if s.part == "pay")
    return [
        each.name for each in sources if isinstance(each, Name) and each.name in rules.variables
    ]


@functools.lru_cache(maxsize=256)
def _settled_by(rules: Rules, action: Action) -> frozenset[str]:
    """The values that an action writes, but not after it has used chance or read a secret."""
    summaries = analyse(rules).summaries

    def is_certain(step: Step) -> bool:
        does = summaries.of(step).does
        is_own = step.part in ("choose", "pay", "require")
        return Does.USE_CHANCE not in does and (is_own or Does.READ_SECRETS not in does)

    first = list(itertools.takewhile(is_certain, action.steps))
    written, later = (
        {_name(rules, target) for target in _targets(rules, steps)}
        for steps in (first, action.steps[len(first) :])
    )
    return frozenset(written - later)


@functools.lru_cache(maxsize=8)
def _written_by_flow(rules: Rules) -> tuple[frozenset[str], frozenset[str]]:
    """The values that the flow writes once play has begun: the actor's, and a named player's."""
    summaries = analyse(rules).summaries
    playing = itertools.dropwhile(lambda step: Does.ASK not in summaries.of(step).does, rules.flow)
    targets = list(_targets(rules, playing))
    return (
        frozenset(_name(rules, each) for each in targets if not isinstance(each, Attribute)),
        frozenset(_name(rules, each) for each in targets if isinstance(each, Attribute)),
    )


def _targets(rules: Rules, steps: Iterable[Step]) -> Iterator[Expr | None]:
    """What some steps and their procedures write to. None stands for the actor's goods."""
    summaries, waiting, called = analyse(rules).summaries, list(steps_within(tuple(steps))), set()
    for step in waiting:
        for name in summaries.callees(step):
            if name in rules.procedures and name not in called:
                called.add(name)
                waiting += steps_within(rules.procedures[name].steps)
        if step.part == "set":
            yield step["variable"]
        elif step.part == "reset":
            yield from step["what"]
        elif step.part in ("pay", "gain"):
            yield step.get("from" if step.part == "pay" else "to")


def _name(rules: Rules, target: Expr | None) -> str:
    while isinstance(target, Index):
        target = target.subject
    name = target.name if isinstance(target, Name | Attribute) else _GOODS
    return _GOODS if name in rules.goods or isinstance(rules.variables.get(name), Holding) else name
