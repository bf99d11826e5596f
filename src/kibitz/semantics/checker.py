"""Walks steps and expressions, finds their mistakes, and notes what each may do.

A definition, procedure or action is checked once for each set of types that it is used with.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from kibitz.errors import Problem, RulesError
from kibitz.language import parser, syntax
from kibitz.language.model import (
    Action,
    Definition,
    Indexed,
    Procedure,
    Rules,
    Step,
    Steps,
    Variable,
)
from kibitz.language.syntax import Expr, Name
from kibitz.semantics import expressions, meanings, names, types
from kibitz.semantics.meanings import READS_SECRETS, Does
from kibitz.semantics.types import A_COLLECTION, A_TRUTH, ANY, Sort, Type, Want

_NUMERIC = Sort.NUMBER | Sort.TRUTH | Sort.NONE
_CONDITIONS = dict.fromkeys(("when", "while", "until"), A_TRUTH)


@dataclass
class Facts:
    """What a step or a definition may do by itself, leaving out the steps and bodies inside it."""

    does: Does = Does.NOTHING
    parts: set[str] = field(default_factory=set)  # the steps, functions and built-in names used
    fills: set[str] = field(
        default_factory=set
    )  # containers that it fills, and secrets that it sets
    callees: set[str] = field(default_factory=set)  # the keys of bodies; see `Summaries`


@dataclass
class Findings:
    """What the checker has learned of some code, over all the ways that it is used."""

    facts: defaultdict[Step | str, Facts] = field(default_factory=lambda: defaultdict(Facts))
    sorts: dict[Expr, Sort] = field(default_factory=dict)  # of each expression
    # For each body that is used, whether a player is acting there: true, false or both.
    acting: defaultdict[str, set[bool]] = field(default_factory=lambda: defaultdict(set))
    locals: dict[Step, Sort] = field(default_factory=dict)  # all that each `var` is given
    hiding_locals: set[Step] = field(default_factory=set)  # those that may be given hidden pieces
    # For each event that abilities wait for, the types of its values.
    events: defaultdict[str, dict[tuple[Type, ...], None]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    # Lowering adds the board of each `var` that begins with no cells.
    boards: dict[Step, str] = field(default_factory=dict)
    positions: set[Expr] = field(default_factory=set)  # the indexes that count pieces


class Checker:
    def __init__(self, rules: Rules) -> None:
        self.rules, self.findings = rules, Findings()
        self.problems: list[Problem] = []
        self.declared = names.declared_names(rules)
        self.words = dict.fromkeys([*names.declared_words(rules), *names.coined_words(rules)])
        self.states = {state.name: state for state in rules.catalog.every_state()}
        self._hidden = {name for name, c in rules.containers.items() if c.seen_by != "everyone"}
        self.secret_choices = {s["id"].name for s in rules.every_step() if s.get("in_secret")}
        self._checked: dict[Hashable, tuple[Type, list[Problem]]] = {}
        self.may_call: set[Expr] = set()  # the spots where a value may come from running steps
        # These change with the place in the rules; see `within`.
        self.scope: dict[str, Type] = {}
        self.is_acting = False
        self.is_paused = False  # in an invariant or the like, which looks at a game from outside
        self.action_scope: dict[str, Type] | None = None  # the names that the action began with
        self._action_names: dict[str, Type] = {}  # all that its own steps have given
        self.returned: list[Type] | None = None  # in a procedure: what it gives, so far
        self._callers: tuple[str, ...] = ()
        self._owner: Step | str = ""

    @contextmanager
    def within(self, **changes: Any) -> Iterator[None]:
        """Change the setting for a while. Names bound inside end with it."""
        changes.setdefault("scope", dict(self.scope))
        before = {key: getattr(self, key) for key in changes}
        self.__dict__.update(changes)
        try:
            yield
        finally:
            self.__dict__.update(before)

    @contextmanager
    def trying(self) -> Iterator[list[Problem]]:
        """Collect the mistakes found inside in a list, without reporting them."""
        with self.within(problems=[]):
            yield self.problems

    def report(self, where: Expr | Step, message: str) -> Type:
        """Report a mistake, and return the type to go on with, which fits anywhere."""
        self.problems += where.error(message).problems
        return ANY

    def note(self, part: str = "", does: Does = Does.NOTHING) -> Facts:
        """Record that the current step or definition uses a part, and what that may do."""
        facts = self.findings.facts[self._owner]
        facts.does |= does
        facts.parts.update([part] if part else [])
        return facts

    def look_at(self, value: Type) -> None:
        """Note that the faces of these pieces may be read."""
        if self._hidden and value.may_be(Sort.OF_PIECES):
            if (
                value.names is None
                or not value.names <= self.rules.containers.keys() - self._hidden
            ):
                self.note(does=READS_SECRETS)

    def read(self, declared: Indexed) -> None:
        """Note that a variable or a holding is named, which may be a secret."""
        if isinstance(declared, Variable) and declared.is_hidden:
            self.note(does=READS_SECRETS)

    def fill(self, places: Type) -> None:
        """Note that these containers may be added to or shuffled."""
        while places.must_be(Sort.LIST):
            places = places.item or ANY
        every = self.rules.containers.keys()
        filled = set(self.rules.boards if places.may_be(Sort.CELL | Sort.CELLS | Sort.LANE) else ())
        if places.may_be(Sort.PLACE | Sort.FAMILY | Sort.LIST):
            is_known = places.names is not None and not places.may_be(Sort.LIST)
            filled |= every & (places.names or ()) if is_known else every
        self.note().fills.update(filled)
        for event in (*(f"enters {n}" for n in sorted(filled)), *(f"leaves {n}" for n in every)):
            self.fire(event, (types.PIECE,))
        for component in self.rules.catalog.components.values():
            if any(place.name in filled for place in component.active_in):
                with self.within(is_acting=True):
                    for column in component.abilities:
                        self.note("trigger")
                        self.use(f"effect {column}")

    def fire(self, event: str, values: tuple[Type, ...]) -> None:
        """Note that an event can happen here. Its abilities are checked later, with these types."""
        if event in self.rules.catalog.abilities:
            self.findings.events[event][values] = None
            self.note("" if event.startswith("change ") else "trigger").callees.add(
                f"effect {event}"
            )

    def allow_calls(self, expr: Expr) -> Expr:
        """Let a procedure give this value, or a part of it that has no piece waiting beside it."""
        self.may_call.add(expr)
        if isinstance(expr, syntax.Unary):
            self.allow_calls(expr.operand)
        elif isinstance(expr, syntax.Binary):
            self.allow_calls(expr.left)
            if expr.op in ("and", "or", "*", "<", "<=", ">", ">="):
                self.allow_calls(expr.right)
        elif isinstance(expr, syntax.Call) and expr.name in self.rules.procedures:
            for argument in expr.arguments:
                self.allow_calls(argument)
        return expr

    def bind(self, name: Name, type_: Type) -> None:
        """Give a name its type. Only `it` may shadow a name; words, such as kinds, give way."""
        taken = "in use" if name.name in self.scope else self.declared.get(name.name)
        if taken and name.name != "it":
            self.report(name, f'"{name.name}" is already {taken}; pick another name')
            return
        self.scope[name.name] = type_
        self._action_names[name.name] = type_ | self._action_names.get(name.name, type_)

    def value(self, expr: Expr) -> Type:
        found = expressions.type_of(self, expr)
        self.findings.sorts[expr] = found.sort | self.findings.sorts.get(expr, found.sort)
        return found

    def expect(self, expr: Expr, want: Want) -> Type:
        found = self.value(expr)
        if want is A_TRUTH and found == types.WORD:
            expressions.check_bare_word(self, expr)
        return self.require(found, want, expr)

    def require(self, found: Type, want: Want, where: Expr) -> Type:
        """Report a value that cannot be what is wanted, and return the type to go on with."""
        if found.may_be(want.sort) or found.single.may_be(want.sort):
            return found
        catalog, text, found = self.rules.catalog, where.text, found.single
        if want is A_TRUTH and found.may_be(Sort.NUMBER):
            if isinstance(where, syntax.Attribute) and catalog.is_flag(where.name):
                return found
            fix = "write true or false" if text.isdecimal() else f"compare it, as in {text} > 0"
            return self.report(where, f'"{text}" is a number; {fix}')
        if found.may_be(Sort.DECIMAL) and Sort.WHOLE in want.sort:
            return self.report(where, "a whole number is needed here; write floor(...) round it")
        if found.declared and found.missing:
            name, labels = found.declared.name, ", ".join(a.labels[0] for a in found.missing)
            message = f'there is more than one "{name}"; say which, as in {name}[{labels}]'
            return self.report(where, message)
        is_for_number = want.noun == types.A_NUMBER.noun
        columns = set(found.names or ()) if found.must_be(Sort.WORD) else set()
        if isinstance(where, syntax.Attribute) and found.may_be(Sort.WORD):
            columns.add(where.name)
        try:
            for column in sorted(columns):
                catalog.refuse_stray_word(column, wanted_as_number=is_for_number)
        except RulesError as error:
            self.problems += error.problems
            return ANY
        is_countable = is_for_number and found.may_be(Sort.SET | Sort.PLACE)
        hint = f"; for how many, write {text}.count" * is_countable
        if want is A_COLLECTION and found.must_be(Sort.WHOLE):
            hint = f"; to count up to it, write 1..{text}"
            if isinstance(where, syntax.Attribute) and where.name == "size":
                hint = f"; for its pieces' own, write {where.subject.text}.pieces.size"
        if self.rules.goods and types.BUNDLE.sort & (found.sort | want.sort):
            hint = parser.goods_hint(where.source.value) or hint
        return self.report(where, f'"{text}" is {found.noun}, but {want.noun} is needed here{hint}')

    def items(self, collection: Expr) -> Type:
        """The type of what going through this gives."""
        return expressions.item_of(self, self.expect(collection, A_COLLECTION))

    def go_through(self, clause: syntax.Clause) -> Type:
        """Bind a generator's name and check its condition. Gives the type of its collection."""
        source = self.expect(clause.collection, A_COLLECTION)
        self.bind(clause.name, expressions.item_of(self, source))
        if clause.condition:
            self.look_at(source)
            self.expect(clause.condition, A_TRUTH)
        return source

    def steps(self, steps: Steps) -> None:
        """Check steps in a scope of their own."""
        with self.within():
            self.continue_with(steps)

    def continue_with(self, steps: Steps) -> None:
        for step in steps:
            meaning, owner, self._owner = meanings.STEPS[step.part], self._owner, step
            self.note(step.part, meaning.does)
            if "when" in step:
                self.expect(self.allow_calls(step["when"]), A_TRUTH)
            check = meaning.check or Checker.every_key
            if "when" in step:
                with self.within():
                    check(self, step)
            else:
                check(self, step)
            self._owner = owner

    def every_key(self, step: Step) -> None:
        self.keys(step, *(key for key in step.arguments if key != "when"))

    def keys(self, step: Step, *keys: str) -> None:
        """Check those of these keys that the step has, by what its part wants for each."""
        meaning = meanings.STEPS[step.part]
        for key in keys:
            given, want = step.get(key), meaning.wants.get(key) or _CONDITIONS.get(key)
            if want and given:
                for expr in given if isinstance(given, tuple) else (given,):
                    is_tested_between_steps = key in ("while", "until")
                    found = self.expect(
                        self.allow_calls(expr) if is_tested_between_steps else expr, want
                    )
                    if key == meaning.fills:
                        self.fill(found)
            elif isinstance(given, tuple) and given and isinstance(given[0], Step):
                self.steps(given)

    def definition(self, use: Expr, name: str, given: tuple[Type, ...]) -> Type:
        self.fire(f"change {name}", given)
        return self._call(use, f"definition {name}", self.rules.definitions[name], given)

    def formula(self, name: str) -> Type:
        """Check every cell of a column of formulas."""
        kinds, key = self.rules.catalog.kinds, f"formula {name}"
        cells = {
            kind.formulas[name].text: kind.formulas[name] for kind in kinds if name in kind.formulas
        }

        def check() -> Type:
            numbers = (k.properties.get(name) for k in kinds if name not in k.formulas)
            plain = [
                types.DECIMAL if "." in each.value else types.WHOLE for each in numbers if each
            ]
            found = {cell: self.value(cell) for cell in cells.values()}
            odd = [cell for cell, type_ in found.items() if not type_.single.may_be(_NUMERIC)]
            if 2 * len(odd) <= len(found) + len(plain):
                for cell in odd:
                    noun = found[cell].single.noun
                    message = f'"{cell.text}" is {noun}, but the others under "{name}" are numbers'
                    found[cell] = self.report(cell, message)
            return expressions.either(*found.values(), *plain, types.NONE)

        self.use(key)
        if key in self._callers:  # one that reads itself is refused when it is lowered
            return ANY
        with self.within(is_acting=True, _callers=(*self._callers, key)):
            result, problems = self._once((key,), check, scope={}, _owner=key)
        self.problems += problems
        return result

    def procedure(self, use: Expr, name: str, given: tuple[Type, ...]) -> Type:
        self.fire(f"instead {name}", given)
        self.fire(f"after {name}", given)
        return self._call(use, name, self.rules.procedures[name], given)

    def result_of(self, use: Expr, name: str, given: tuple[Type, ...]) -> Type:
        """Of a procedure that is used as a value."""
        if not expressions.returns_value(self.rules.procedures[name]):
            return self.report(use, f'"{name}" is a step, but a value is needed here')
        self.note("do")
        return self.procedure(use, name, given)

    def _call(
        self, use: Expr, key: str, callee: Definition | Procedure, given: tuple[Type, ...]
    ) -> Type:
        name, parameters = callee.name.name, callee.parameters
        if len(given) != len(parameters):
            listed = ", ".join(parameter.name for parameter in parameters)
            wrong = f"this should read like {name}({listed})"
            return self.report(use, wrong if listed else f'"{name}" takes no values')
        try:
            names.refuse_recursion(use, name, self._callers)
        except RulesError as error:
            self.problems += error.problems
            return ANY
        self.use(key)
        result, problems = self.body(key, callee, given)
        # A mistake that only these values bring out is the caller's to mend.
        own = self.body(key, callee, (ANY,) * len(given))[1] if problems else []
        for problem in problems:
            if problem in own or not problem.span or problem.span.cell:
                self.problems.append(problem)
            else:
                line = f"on line {problem.span.line}, {problem.message}"
                self.report(use, f'"{name}" cannot be given this: {line}')
        return result

    def use(self, key: str) -> None:
        """Note that the current step or definition uses this body."""
        self.note().callees.add(key)
        self.findings.acting[key].add(self.is_acting)

    def body(
        self, key: str, callee: Definition | Procedure, given: Sequence[Type]
    ) -> tuple[Type, list[Problem]]:
        """The result and the mistakes of a definition or procedure, for values of these types."""

        def check() -> Type:
            for parameter, type_ in zip(callee.parameters, given, strict=True):
                self.bind(parameter, type_)
            if isinstance(callee, Definition):
                return self.value(callee.value)
            returned = [types.NONE]
            with self.within(returned=returned):
                self.continue_with(callee.steps)
            return expressions.either(*returned[::-1])

        callers = (*self._callers, callee.name.name)
        return self._once((key, *given), check, scope={}, _callers=callers, _owner=key)

    def action(self, action: Action, scope: Mapping[str, Type]) -> None:
        """Check an action, which can use the names that are in scope where it is offered."""

        def check() -> Type:
            if action.when:
                self.expect(action.when, A_TRUTH)
            with self.within(returned=None):
                self.continue_with(action.steps)
                chosen = tuple(self.scope.get(name, ANY) for name in action.choices)
                self.fire(f"instead {action.name}", chosen)
                self.fire(f"after {action.name}", chosen)
            with self.within(scope={**self._action_names, **scope}):
                for blank in action.notation or ():
                    if isinstance(blank, Expr):
                        self.value(blank)
            return types.NONE

        key = f"action {action.name}"
        self.use(key)
        if key not in self._callers:
            inside = {"scope": dict(scope), "action_scope": dict(scope), "_owner": key}
            with self.within(is_acting=True, action_scope=None, _callers=(*self._callers, key)):
                self.problems += self._once((key, *scope.items()), check, **inside)[1]

    def as_event(self, event: str, check: Callable[[], None]) -> None:
        """Check an ability, and note what it does as its event's."""
        with self.within(scope={}, is_acting=True, _owner=f"effect {event}"):
            check()

    def _once(
        self, key: tuple[Hashable, ...], check: Callable[[], Type], **setting: Any
    ) -> tuple[Type, list[Problem]]:
        began_with = None if self.action_scope is None else tuple(self.action_scope.items())
        key = (*key, self.is_acting, self.is_paused, began_with)
        if key not in self._checked:
            with self.trying() as problems, self.within(_action_names={}, **setting):
                self._checked[key] = check(), list(dict.fromkeys(problems))
        return self._checked[key]
