"""What a choice is for, read from the steps that use it: "discard {}", "place a road on {}"."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from kibitz.language.model import Container, Rules, Step, Steps, steps_within
from kibitz.language.syntax import Amounts, Attribute, Call, Expr, Index, Name, Where
from kibitz.server.scene.asking_steps import AskingStep, blocks_in
from kibitz.text.looks import naming
from kibitz.text.story.sentences import is_plural, lowered
from kibitz.wording.english import is_noun, one, spaced

_DEEPEST = 3  # procedures within procedures
_VERBS = {"discard": "discard", "trash": "trash", "scrap": "scrap", "grave": "discard"}


class _Use(NamedTuple):
    words: str
    is_sure: bool = True  # it befalls all that was chosen, and not only some kinds


@functools.lru_cache(maxsize=256)
def purpose(rules: Rules, asking: AskingStep) -> str:
    """Words with a blank for what is chosen, or "" if the steps do not say."""
    uses = list(_Reader(rules, asking.step).uses(asking.later, asking.step["id"].name))
    return next((use.words for use in uses if use.is_sure), uses[-1].words if uses else "")


@functools.lru_cache(maxsize=256)
def quantity(rules: Rules, asking: AskingStep) -> str:
    """What a chosen number counts, such as "how many coins to pay"; "" if the steps do not say."""
    name = asking.step["id"].name
    for step in steps_within(asking.later):
        if step.part == "pay" and _is(step.get("amount"), name):
            pool = step.get("from")
            if isinstance(pool, Name) and pool.name in rules.variables:
                return f"{_how_much(rules, pool.name)} to pay"
        elif step.part == "deal" and _is(step.get("count"), name):
            source = step["from"]
            if isinstance(source, Name) and source.name in rules.containers:
                place = container_words(rules, rules.containers[source.name])
                return "how many to take" + f" from {place}" * bool(place)
        elif step.part == "set" and _is(step.get("to"), name):
            target = step["variable"]
            if not isinstance(target, Name) or rules.display.styling(target.name).show:
                continue
            label = naming.label(rules, target.name)
            if step.get("op", "=") == "-=":
                return f"{_how_much(rules, target.name)} to give up"
            if step.get("op", "=") == "+=":
                return f"how much to add to \u201c{label}\u201d"
            if step.get("op", "=") == "=":
                return f"the {label.lower()}" if is_noun(label.lower()) else ""
    return ""


def _how_much(rules: Rules, variable: str) -> str:
    label = lowered(rules, variable)
    return f"how {'many' if is_plural(label) else 'much'} {label}"


def sort_of_word(rules: Rules, asking: AskingStep) -> str:
    """Such as "a rank", for a choice among the values of a property; otherwise ""."""
    for source in asking.step["from"]:
        among = source.collection if isinstance(source, Where) else source
        if isinstance(among, Call) and among.name == "every" and among.arguments:
            among = among.arguments[0]
        if isinstance(among, Name | Attribute) and among.name in rules.catalog.property_values:
            return one(lowered(rules, among.name))
    return ""


def container_words(rules: Rules, container: Container, whose: str = "your") -> str:
    """Such as "your hand" or "the market"; "" if its name is no noun, as "in play" is not."""
    label = naming.label(rules, container.name).lower()
    return f"{whose if container.is_per_player else 'the'} {label}" if is_noun(label) else ""


def _is(expr: Expr | None, name: str) -> bool:
    return isinstance(expr, Name) and expr.name == name


class _Reader:
    def __init__(self, rules: Rules, choice: Step) -> None:
        self.rules = rules
        names = set[str]().union(*map(rules.names_behind, choice["from"]))
        sources = [rules.containers[name] for name in names if name in rules.containers]
        self.is_from_shared = bool(sources) and not any(s.is_per_player or s.board for s in sources)

    def uses(self, steps: Steps, name: str, depth: int = 0) -> Iterator[_Use]:
        for step in steps:
            if step.part == "choose" and step["id"].name == name:
                return
            yield from self._in_step(step, name)
            is_each = step.part == "for" and _is(step["in"], name)
            for block in blocks_in(step):
                yield from self.uses(block, step["each"].name if is_each else name, depth)
            call = step.get("procedure")
            if isinstance(call, Call) and call.name in self.rules.procedures and depth < _DEEPEST:
                procedure = self.rules.procedures[call.name]
                for parameter, given in zip(procedure.parameters, call.arguments, strict=False):
                    if _is(given, name):
                        yield from self.uses(procedure.steps, parameter.name, depth + 1)

    def _in_step(self, step: Step, name: str) -> Iterator[_Use]:
        match step.part:
            case "move":
                yield from self._in_move(step, name)
            case "place" if _is(step["at"], name):
                yield _Use(f"place {self._piece(step['kind'], one) or 'a piece'} on {{}}")
            case "pay" | "gain":
                amount = step["amount" if step.part == "pay" else "goods"]
                goods = amount.goods if isinstance(amount, Amounts) else (amount,)
                if any(_is(each, name) for each in goods):
                    yield _Use("give up {}" if step.part == "pay" else "take {}")
                elif step.part == "gain" and _is(step.get("from"), name):
                    yield _Use("take from {}")
                elif _is(step.get("to"), name):
                    yield _Use("give to {}")
            case "reveal" if _is(step["pieces"], name):
                yield _Use("show {}", is_sure=False)

    def _in_move(self, step: Step, name: str) -> Iterator[_Use]:
        to = step["to"]
        for moved in step["pieces"]:
            is_some = isinstance(moved, Where) and _is(moved.collection, name)
            is_its = isinstance(moved, Attribute) and moved.name == "piece"
            if is_some or _is(moved.subject if is_its else moved, name):
                yield _Use(self._sending_to(to), not is_some)
            elif _is(to, name):
                piece = self._piece(moved, lambda kind: f"the {spaced(kind)}")
                yield _Use(f"move {piece} to {{}}" if piece else "move to {}")
            elif isinstance(to, Attribute) and _is(to.subject, name):
                yield _Use("give to {}", is_sure=False)

    def _piece(self, expr: Expr, words: Callable[[str], str]) -> str:
        is_kind = isinstance(expr, Name) and expr.name in self.rules.catalog.by_name
        return words(expr.text) if is_kind else ""

    def _sending_to(self, to: Expr) -> str:
        to = to.subject if isinstance(to, Index) else to
        name = to.name if isinstance(to, Name | Attribute) else ""
        if name == "box":
            return "remove {}"
        container = self.rules.containers.get(name)
        if container is None or container.board:
            return "take {}" if self.is_from_shared else "move {}"
        whose = to.subject.text if isinstance(to, Attribute) else "me"
        is_mine = container.is_per_player and whose in ("me", "my")
        place = container_words(self.rules, container)
        if container.type == "draw_pile" and place and (is_mine or not container.is_per_player):
            return f"put {{}} on {place}"
        if is_mine and self.is_from_shared:
            return "take {}"
        if heap := re.search("|".join(_VERBS), name):
            return f"{_VERBS[heap[0]]} {{}}"
        if container.is_per_player and not is_mine:
            side = whose.removeprefix("me.")
            return f"pass {{}} to the {side} player" if side in ("next", "previous") else "pass {}"
        if re.search(r"(?<![a-z])play", name):
            return "play {}"
        if place:
            return f"put {{}} in {place}"
        return f"move {{}} to \u201c{naming.label(self.rules, name)}\u201d"
