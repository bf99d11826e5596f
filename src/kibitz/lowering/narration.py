"""What the narrated build of a game logs besides its events: moments, lines and reasons.

The game itself is compiled without any of this, so a file's story cannot change how it plays.
The narrated build only replays moves that the game has made.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import Problem, RulesError
from kibitz.ir import Num
from kibitz.language.model import Line, Rules, Step
from kibitz.language.story import ENDINGS, name_given_by
from kibitz.language.syntax import Binary, Call, Expr, Unary
from kibitz.lowering import convert
from kibitz.lowering.log import Entry
from kibitz.lowering.moments import Cause, MomentLog
from kibitz.lowering.values import Number, Piece, Pieces, Poison, Secret, Value, same
from kibitz.schema import Mention
from kibitz.semantics import types
from kibitz.semantics.checker import Checker
from kibitz.state.layout import KNOWING

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

IN_WORDS, CHANGE, STUCK = "in_words", "change", "stuck"
_LOOPS = ("turns", "repeat", "while", "round")
_OVER_ITEMS = ("for", "as", "each_player")


class Narrator:
    def __init__(self, cx: Context) -> None:
        self.cx, self.story, self.checker = cx, cx.rules.story, Checker(cx.rules)
        self.log = MomentLog(cx.layout)
        self._deciding = _deciding_conditions(cx.rules)
        ways_out = (step.get("if_stuck", ()) for step in cx.rules.every_step())
        self._when_stuck = {step for steps in ways_out for step in steps}
        # The secrets that decide whether the steps being lowered run at all.
        self._guards: list[Secret] = []
        self._returned_under: list[Secret] = []
        self._set_under: dict[str, list[Secret]] = defaultdict(list)  # by `var`
        self._items_read_from: int | None = None
        self._misfits: dict[Line, Sequence[Problem]] = {}
        self._fitted: set[Line] = set()

    @property
    def guards(self) -> list[Secret]:
        return [each for each in (*self._guards, *self._returned_under) if not each.revealed]

    @contextmanager
    def branching(self, step: Step) -> Iterator[None]:
        """Lower a step with its condition. What that reads guards the steps inside."""
        noticed = self.cx.secrecy.noticed
        if self._items_read_from is not None:  # this is the first step of a loop's body
            self._guards += noticed[self._items_read_from :]
        self._items_read_from = len(noticed) if step.part in _OVER_ITEMS else None
        outside = len(self._guards)
        try:
            yield
        finally:
            del self._guards[outside:]
            self._items_read_from = None

    def tested(self, condition: Expr, holds: Num, secrets: Sequence[Secret]) -> None:
        self._guards += secrets
        wanted = self._deciding.get(condition)
        if wanted is not None and all(each.revealed for each in secrets):
            with ir.when(ir.flag(KNOWING)), ir.when((holds != 0) == wanted):
                self._give_reason(Mention("", "truth", about=condition), wanted)
                # The last reason that is given is the one that people are told.
                is_plain = "reveal" not in self.cx.rules.names_behind(condition)
                for part, truth in _alternatives(condition, wanted) if is_plain else ():
                    with suppress(RulesError):  # such as `can`, which only steps may use
                        with ir.building(ir.Block()):
                            self._give_reason_if(part, truth)
                        self._give_reason_if(part, truth)

    def _give_reason_if(self, condition: Expr, truth: bool) -> None:
        done = ir.Block()
        with self._reading(done) as secrets:
            holds = self.cx.truth(condition)
        if not secrets:
            with ir.when((holds != 0) == truth):
                self._give_reason(Mention("", "truth", about=condition), truth)
        ir.land(done)

    def _give_reason(self, mention: Mention, holds: bool) -> None:
        cx, known = self.cx, self.cx.mentions.all
        number = known.setdefault(mention, len(known))
        self.log.write(Entry.DECIDED, number, int(holds), cx.me.n if cx.me else -1)

    @contextmanager
    def step(self, step: Step) -> Iterator[None]:
        """Lower a step whose condition holds, with the lines that come before and after it."""
        cx, name = self.cx, name_given_by(step)
        if step.part in (*ENDINGS, "return") and cx.calls:
            self.after(cx.calls[-1].removeprefix("action "))
        if step.part == "return":
            self._returned_under += self.guards
        elif step.part in ENDINGS:
            if step in self._when_stuck:
                self._give_reason(Mention(STUCK, "truth"), True)
            self.ending(step.part)
        elif step.part == "reset" and any(each.text == "pieces" for each in step["what"]):
            self.log.moment(Cause.RESET)
        if name in cx.rules.actions or name in cx.rules.procedures:
            name = ""
        is_told = f"after {name}" in self.story.lines
        if step.part == "set" and name in cx.scope:
            self._set_under[name] += self.guards
        old = self._open_number(step["variable"]) if is_told and step.part == "set" else None
        yield
        if is_told:
            new = old and self._open_number(step["variable"])
            given: dict[str, Value] = {}
            if old and new and CHANGE not in self.checker.declared:
                given[CHANGE] = Number(new.n - old.n, new.low - old.high, new.high - old.low)
            with cx.within(scope={**given, **cx.scope}):
                self.say(f"after {name}")

    def _open_number(self, expr: Expr) -> Number | None:
        """Its value now, if it is a whole number that everyone knows."""
        try:
            with ir.building(ir.Block()), self._reading(ir.Block()) as secrets:
                found = self.cx.value(expr)
        except RulesError:
            return None
        if secrets or not isinstance(found, Number) or found.decimal:
            return None
        kept, failed = ir.var(0), ir.Block()
        with self._reading(failed):
            kept.set(self.cx.whole(expr).n)
        ir.land(failed)
        return Number(ir.frozen(kept), found.low, found.high)

    @contextmanager
    def procedure(self, name: str) -> Iterator[None]:
        outside = len(self._returned_under)
        yield
        self.after(name)
        del self._returned_under[outside:]

    def after(self, name: str) -> None:
        """An action or a procedure ends."""
        self.say(f"after {name}")
        if name in self.story.rounds and name in self.cx.rules.procedures:
            names = self.cx.round_names
            if guards := self.guards:
                self._report(
                    [Problem(_decided_by(guards[0]), self.cx.rules.procedures[name].name.span)]
                )
            else:
                self.log.write(Entry.ROUND_ENDED, names.setdefault(name, len(names)))

    def say(self, event: str) -> None:
        if not self.cx.is_sealed:
            self._first_that_holds(self.story.lines.get(event, ()), self.guards)

    def ending(self, how: str) -> None:
        self._first_that_holds(self.story.endings.get(how, ()), [])

    def _first_that_holds(self, lines: Sequence[Line], guards: list[Secret]) -> None:
        if fitting := [line for line in lines if self._fits(line) and self._is_open(line, guards)]:
            done = ir.Block()
            with ir.when(ir.flag(KNOWING)):
                for line in fitting:
                    failed, onward = ir.Block(), ir.Block()
                    with self._reading(failed):
                        self._write(line, done)
                    ir.jump(onward)
                    ir.land(failed)
                    self.log.write(Entry.LINE_FAILED, self.story.every_line.index(line))
                    ir.jump(done)
                    ir.land(onward)
            ir.land(done)

    def _fits(self, line: Line) -> bool:
        """Whether it makes sense here. It must, in at least one place where its event happens."""
        if any(isinstance(value, Poison) for value in self.cx.scope.values()):
            return False
        try:
            self._check(line)
            with ir.building(ir.Block()), self._reading(ir.Block()):
                self._write(line, ir.Block())
        except RulesError as error:
            self._misfits.setdefault(line, error.problems)
            return False
        self._fitted.add(line)
        return True

    def _check(self, line: Line) -> None:
        cx, checker = self.cx, self.checker
        setting = {"scope": dict.fromkeys(cx.scope, types.ANY), "is_acting": cx.me is not None}
        with checker.trying() as problems, checker.within(**setting):
            if line.condition:
                checker.expect(line.condition, types.A_TRUTH)
            for _, blank in blanks(line, cx.rules):
                checker.value(blank)
        if problems:
            raise RulesError(problems)
        cx.checked.findings.positions |= checker.findings.positions
        for expr, sort in checker.findings.sorts.items():
            cx.checked.findings.sorts.setdefault(expr, sort)
        if line.is_private and cx.me is None:
            raise RulesError('no player is acting here, so there is no "me"', line.span)
        for expr in _expressions(line, cx.rules):
            if "reveal" in cx.rules.names_behind(expr):
                raise expr.error('a line only says what is known, so it cannot "reveal"')

    def _is_open(self, line: Line, guards: list[Secret]) -> bool:
        """Whether the line's audience knows all that it rests on. Reports it if not."""
        found = [Problem(_decided_by(each), line.span) for each in self._unknown(guards, line)[:1]]
        for expr in _expressions(line, self.cx.rules):
            with ir.building(ir.Block()), self._reading(ir.Block()) as secrets:
                self._value(expr)
            secrets += [each for name in expr.names for each in self._set_under[name]]
            for secret in self._unknown(secrets, line)[:1]:
                who = "that player cannot" if line.is_private else "not everyone can"
                is_own = self.cx.me is not None and same(secret.seer, self.cx.me.n)
                fix = "say it after that is revealed" + ', or add "to: me"' * is_own
                message = f"this line reads {secret.container}, which {who} see; {fix}"
                found.append(Problem(message, expr.span))
        self._report(found)
        return not found

    def _unknown(self, secrets: Sequence[Secret], line: Line) -> list[Secret]:
        me = self.cx.me.n if self.cx.me and line.is_private else None
        return [each for each in secrets if not (each.revealed or same(each.seer, me))]

    @contextmanager
    def _reading(self, failed: ir.Block) -> Iterator[list[Secret]]:
        """Read values unnoticed by the rules round them, and yield the secrets that were read."""
        cx, secrecy = self.cx, self.cx.secrecy
        looks, noticed, loops = secrecy.looks, len(secrecy.noticed), len(cx.inner_loops)
        try:
            with cx.within(mode="query", on_failure=failed), secrecy.announcing():
                with secrecy.watching() as secrets:
                    yield secrets
            secrets[:] = [s for s in (*secrets, *secrecy.noticed[noticed:]) if not s.revealed]
        finally:
            secrecy.looks = looks
            del secrecy.noticed[noticed:], cx.inner_loops[loops:]

    def _value(self, expr: Expr) -> Value:
        value = convert.single(self.cx, self.cx.value(expr), expr)
        if isinstance(value, Piece | Pieces) and not value.bounds.named:
            self.cx.secrecy.notice(value.bounds, expr)
        return value

    def _write(self, line: Line, done: ir.Block) -> None:
        cx = self.cx
        with ir.when(cx.truth(line.condition) if line.condition else 1):
            seers = 1 << cx.me.n if cx.me and line.is_private else cx.places.everyone
            self.log.moment(Cause.LINE, seers)
            for position, blank in blanks(line, cx.rules):
                cx.mentions.fill(position, self._value(blank), blank, hidden=False)
            self.log.write(Entry.NARRATED, self.story.every_line.index(line), seers)
            ir.jump(done)

    def _report(self, problems: Sequence[Problem]) -> None:
        """Nobody can mend a stored copy, so that only goes without the line."""
        found = self.cx.problems.found
        found += [each for each in problems if each not in found and not self.cx.rules.lenient]

    def finish(self) -> None:
        for line, problems in self._misfits.items():
            if line not in self._fitted:
                self._report(problems)


def blanks(line: Line, rules: Rules) -> Iterator[tuple[int, Expr]]:
    """Each blank's position in the line, and the value that fills it."""
    for position, part in enumerate(line.text):
        if isinstance(part, Expr):
            yield position, spelt_out(part, rules) or part


def _expressions(line: Line, rules: Rules) -> list[Expr]:
    return [*filter(None, [line.condition]), *(blank for _, blank in blanks(line, rules))]


def spelt_out(blank: Expr, rules: Rules) -> Expr | None:
    """The number, where a blank is `in_words(number)`."""
    if isinstance(blank, Call) and blank.name == IN_WORDS and IN_WORDS not in rules.definitions:
        return blank.arguments[0] if len(blank.arguments) == 1 else None
    return None


def _decided_by(secret: Secret) -> str:
    why = f"whether it happens rests on {secret.container}, which not everyone sees"
    return f"the story cannot tell of this: {why}"


def _alternatives(condition: Expr, truth: bool) -> list[tuple[Expr, bool]]:
    """The parts of a condition, any one of which is enough to give it this truth."""
    if isinstance(condition, Unary) and condition.op == "not":
        return _alternatives(condition.operand, not truth)
    if isinstance(condition, Binary) and condition.op == ("or" if truth else "and"):
        return [*_alternatives(condition.right, truth), *_alternatives(condition.left, truth)]
    return [(condition, truth)]


def _deciding_conditions(rules: Rules) -> dict[Expr, bool]:
    """The conditions that end the game, each with the truth at which it does."""
    found: dict[Expr, bool] = {}
    for step in (each for each in rules.every_step() if "when" in each):
        for holds, steps in ((True, (step, *step.get("steps", ()))), (False, step.get("else", ()))):
            inner = steps if step.part == "if" else [step] * holds
            if any(each.part in ENDINGS and (each is step or "when" not in each) for each in inner):
                found.setdefault(step["when"], holds)
    for last in [step for step in rules.flow if step.part in _LOOPS][-1:]:
        found |= {last[key]: key == "until" for key in ("while", "until") if key in last}
    return found
