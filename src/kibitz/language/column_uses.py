"""How the rules use each property, which decides what its cells mean.

`N` is false where a rule tests the column, and a word where one compares it with `S`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from kibitz.language import syntax
from kibitz.language.model import Rules
from kibitz.language.syntax import Attribute, Expr

_COMPARISONS = ("==", "!=", "is", "is not", "in", "not in")


@dataclass
class Use:
    as_value: bool = False  # tested, added up or passed on
    as_number: bool = False  # in arithmetic
    as_word: bool = False  # compared, or used as an index
    with_none: bool = False  # compared with none
    with_words: set[str] = field(default_factory=set)  # compared with these
    with_properties: set[str] = field(default_factory=set)
    with_numbers: bool = False
    with_others: bool = False  # compared with what is only known in play


@dataclass
class Uses:
    by_property: Mapping[str, Use]
    words: set[str]  # the bare and quoted words that are not names of the rules' own


def _expressions(rules: Rules, *, in_play: bool) -> list[Expr]:
    parts: list[object] = [
        [each for each in rules.definitions.values() if not (in_play and each.aside)],
        [replace(action, notation=None, text=()) for action in rules.actions.values()],
        [(kind.effects, kind.abilities, kind.formulas) for kind in rules.catalog.kinds],
        *(rules.procedures, rules.flow, rules.scoring, rules.repetition, rules.containers),
        *(rules.variables, rules.catalog.every_state()),
        () if in_play else (rules.strategies, rules.invariants, rules.planes),
    ]
    return list(syntax.within(parts))


def columns_read_by_value(rules: Rules) -> set[str]:
    """The columns that no rule names, but that one reads by a value, as `c is Ship` reads Suit."""
    catalog, holding = rules.catalog, defaultdict[str, set[str]](set)
    if not catalog.tables:
        return set()
    named = catalog.usage.properties
    listed = {name for table in catalog.tables.values() for name in table.properties}
    for name in (listed | named) & catalog.property_values.keys():
        if catalog.property_types[name] == "word" and name not in catalog.formula_names:
            for value in catalog.property_values[name]:
                for word in (value, *catalog.words.parts(value)):
                    holding[word].add(name)
    # A word that a named property has too is taken to be meant for that one.
    words = {word for word, columns in holding.items() if named.isdisjoint(columns)}
    if not words:
        return set()
    exprs = _expressions(rules, in_play=True)
    used = {e.value for e in exprs if isinstance(e, syntax.Quoted)}
    used |= {e.name for e in exprs if isinstance(e, syntax.Name)}
    used -= _other_meanings(rules, exprs)
    return {column for word in used & words for column in holding[word]}


def _other_meanings(rules: Rules, exprs: Iterable[Expr]) -> set[str]:
    """The names that stand for something else than a value in a card table."""
    kept = [*rules.containers.values(), *rules.variables.values()]
    found = {*rules.numbers, *rules.definitions, *rules.procedures, *rules.actions, *rules.goods}
    found |= {*rules.catalog.classes, *rules.seat_names, *(each.name for each in kept)}
    found |= {"it", "me", "my", "this", "none", "true", "false", "box", "opponent", "others"}
    found |= {*rules.board.steps, *rules.board.zones, *rules.board.cells} if rules.board else set()
    found |= {label for each in kept for axis in each.axes for label in axis.labels}
    for variable in (*rules.variables.values(), *rules.catalog.every_state()):
        found |= set(variable.words)
    found |= {name.name for each in rules.procedures.values() for name in each.parameters}
    found |= {name.name for each in rules.definitions.values() for name in each.parameters}
    found |= {each.name.name for each in exprs if isinstance(each, syntax.Clause)}
    for step in rules.every_step():
        found |= {step[key].text for key in ("id", "each") if isinstance(step.get(key), Expr)}
        for source in step["from"] if step.part == "choose" else ():
            if isinstance(source, syntax.Listed):
                found |= {item.text.strip("\"'") for item in source.items}
    return found


def find_uses(rules: Rules, *, in_play: bool) -> Uses:
    """Find how each property is used. `in_play` leaves out strategies, invariants and planes."""
    variables = [*rules.variables.values(), *rules.catalog.every_state()]
    exprs = _expressions(rules, in_play=in_play)
    declared = {*rules.numbers, *rules.containers, *rules.variables, *rules.definitions}
    finder = _UseFinder(declared, {each.name for each in variables if each.type == "word"})
    for expr in exprs:
        finder.visit(expr)
    kept = [*rules.containers.values(), *rules.variables.values()]
    for name in [axis.name for each in kept for axis in each.axes]:
        finder.uses[name].as_word = finder.uses[name].with_others = True
    for name, values in rules.catalog.property_values.items():
        if any(each.words == values for each in variables):
            finder.uses[name].as_word = finder.uses[name].with_others = True
    words = {word for expr in exprs if (word := finder.word(expr))}
    for name in words & rules.catalog.property_values.keys():  # as in every(suit)
        finder.uses[name].as_word = finder.uses[name].with_others = True
    return Uses(dict(finder.uses), words)


class _UseFinder:
    """Collects the uses. It must visit every expression, outermost first."""

    def __init__(self, declared: set[str], word_variables: set[str]) -> None:
        self.uses: defaultdict[str, Use] = defaultdict(Use)
        self._declared, self._word_variables = declared, word_variables
        self._seen: set[Expr] = set()  # the properties that their parents have accounted for

    def word(self, expr: Expr) -> str:
        if isinstance(expr, syntax.Quoted):
            return expr.value
        return (
            expr.name if isinstance(expr, syntax.Name) and expr.name not in self._declared else ""
        )

    def visit(self, expr: Expr) -> None:
        match expr:
            case Attribute(name=name) if expr not in self._seen:
                self.uses[name].as_value = True
            case syntax.Binary(op=op, left=left, right=right) if op in _COMPARISONS:
                for one, other in ((left, right), (right, left)):
                    self._compare(one, other.items if isinstance(other, syntax.Listed) else [other])
            case syntax.Binary(op=op) if op not in ("and", "or"):
                for side in (expr.left, expr.right):
                    if isinstance(side, Attribute):
                        self.uses[side.name].as_number = True
            case syntax.Match():
                self._compare(expr.subject, expr.labels)
            case syntax.Index():
                self._as_words(expr.indexes)
            case syntax.Assign(target=target) if target.text.split(".")[-1] in self._word_variables:
                self._compare(expr.value, [target])
            case syntax.Call(name="after" | "count_distinct" | "most_alike"):
                self._as_words(expr.arguments)

    def _as_words(self, exprs: Iterable[Expr]) -> None:
        for expr in exprs:
            if isinstance(expr, Attribute):
                self._seen.add(expr)
                self.uses[expr.name].as_word = self.uses[expr.name].with_others = True

    def _compare(self, subject: Expr, others: Iterable[Expr]) -> None:
        if not isinstance(subject, Attribute):
            return
        self._seen.add(subject)
        use = self.uses[subject.name]
        for other in others:
            if other.text in ("true", "false"):
                use.as_value = True
            elif other.text == "none":
                use.with_none = True
            else:
                use.as_word = True
                if isinstance(other, Attribute):
                    use.with_properties.add(other.name)
                elif word := self.word(other):
                    use.with_words.add(word)
                elif isinstance(other, syntax.Numeral):
                    use.with_numbers = True
                else:
                    use.with_others = True
