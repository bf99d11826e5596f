"""Asking a seat for an action. The question is merged with each action's first choice."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import TYPE_CHECKING

from kibitz import ir
from kibitz.errors import RulesError
from kibitz.ir import Num
from kibitz.language.model import Action, Step, Steps
from kibitz.language.syntax import Binary, Call, Expr, Name, within
from kibitz.lowering import convert, registry, surprises, triggers
from kibitz.lowering.log import Entry
from kibitz.lowering.questions import (
    ANSWER,
    ASK_AGAIN,
    BUDGET,
    CHANGED,
    HIGHEST_REFUSED,
    QuestionSite,
)
from kibitz.lowering.values import NONE, Value
from kibitz.state.layout import KNOWING, LOG
from kibitz.wording.english import listed, spaced

if TYPE_CHECKING:
    from kibitz.lowering.context import Context

_STUCK, DECLINE = "stuck", "decline"
MAX_MOST = 1000
_TOO_FAR = f'"most" goes more than {MAX_MOST:,} from 0 here; rank moves by a smaller number'
ANY_VALUE = -(1 << 31)  # what a `most` step has to reach where nothing is asked of it


@dataclass(frozen=True)
class _Opening:
    action: Action
    lead: Steps  # `let` and `require` steps that can be worked out before the question
    choice: Step | None
    answers: range = range(0)


def find(cx: Context, name: Name) -> Action:
    if f"action {name.name}" in cx.calls:
        raise name.error(f'"{name.name}" leads back to itself, which would never end')
    return cx.rules.actions[name.name]


def requirement(step: Step) -> str:
    return str(step.get("else") or f'"{step["that"].text}" does not hold')


def ask(
    cx: Context, step: Step, names: Sequence[Name], ended: ir.Block, stuck: ir.Block | None
) -> None:
    """Ask for an action and do it.

    Jump to `ended` if it ends the turn, `stuck` if none is legal.
    """
    cx.acting(step)
    with ir.loop() as asking:
        cx.stop()
        with cx.within(thresholds=_thresholds(cx, step, names)):
            _ask(cx, step, names, ended, stuck, asking.again)
        ir.jump(asking.after)


def _ask(
    cx: Context,
    step: Step,
    names: Sequence[Name],
    ended: ir.Block,
    stuck: ir.Block | None,
    again: ir.Block,
) -> None:
    # Passing over a seat would give away that its hidden pieces allow it nothing.
    must_ask = stuck is not None and cx.may_hide and _rests_on_secrets(cx, step, names)
    question, openings = _question(cx, step, names, also=_STUCK * must_ask)
    if stuck is not None and not must_ask:
        able = ir.Block()
        for highest in cx.thresholds.values() if cx.fast else ():
            ir.jump_if(highest >= ANY_VALUE, able)  # the search for it found a move
        cx.questions.attempt(question, cx.acting(step).n, able, stuck)
        ir.begin(able)
    answer = cx.questions.pause(question, step)
    if cx.thresholds:
        question.takes_ask_again = True
        with ir.when(ir.flag(KNOWING)):
            ir.jump_if(answer == ASK_AGAIN, again)
    if stuck is not None and must_ask:
        with ir.when(answer == cx.questions.range(_STUCK, [""], step.span)):
            cx.mentions.option("", [_STUCK], 0)
            cx.refuse_if(is_possible(cx, step, names), "you have a legal move", step.span)
            first = names[0]
            cx.deductions.fails(Call(first.source, first.start, first.end, "can", tuple(names)))
            cx.stop()
            ir.jump(stuck)
    _dispatch(cx, openings, answer, ended)


def ask_or_decline(cx: Context, step: Step, names: Sequence[Name], declined: ir.Block) -> None:
    """Go on after the action, or at `declined`. A seat that plainly cannot act is not asked."""
    if cx.may_hide and _rests_on_secrets(cx, step, names):
        able = ir.either(_publicly_possible(cx, find(cx, name)) for name in names)
    else:
        able = is_possible(cx, step, names)
    ir.jump_if(able == 0, declined)
    with cx.within(thresholds=_thresholds(cx, step, names)):
        question, openings = _question(cx, step, names, also=DECLINE)
        question.prompt = (
            step.get("text") or f"Do you want to {listed((spaced(n.name) for n in names), 'or')}?"
        )
        answer, after = cx.questions.pause(question, step), ir.Block()
        with ir.when(answer == cx.questions.range(DECLINE, [""], step.span)):
            cx.mentions.option("", [DECLINE], 0)
            cx.stop()
            ir.jump(declined)
        _dispatch(cx, openings, answer, after)
    ir.land(after)


def _publicly_possible(cx: Context, action: Action) -> Num:
    """Whether those parts of its `when` hold that rest on nothing hidden."""
    found, tests = ir.var(1), [action.when]
    with _inside(cx, action), cx.within(mode="offer"):
        for test in tests:
            if isinstance(test, Binary) and test.op == "and":
                tests += [test.left, test.right]
            elif test:
                looks = cx.secrecy.looks
                with ir.building(ir.Block()):
                    cx.truth(test)
                if cx.secrecy.looks != looks:
                    break  # what follows may make sense only if this holds
                with ir.when(found):
                    found.set(cx.truth(test))
    return found


def _thresholds(cx: Context, step: Step, names: Sequence[Name]) -> dict[str, Num]:
    """For each action that has a `most` step, the most that any of its moves can reach."""
    found: dict[str, Num] = {}
    for name in names:
        if most := find(cx, name).most:
            found[name.name] = (_highest if cx.fast else _highest_by_steps)(cx, step, name, most)
    return found


def _highest(cx: Context, step: Step, name: Name, most: Step) -> Num:
    """Try `of`, and after each search that fails, the highest value that it came across."""
    first = cx.whole(most["of"]).n if "of" in most else MAX_MOST
    target, outer = ir.var(first), BUDGET[HIGHEST_REFUSED]
    with ir.loop() as searching, cx.within(thresholds={name.name: target}):
        BUDGET[HIGHEST_REFUSED] = ANY_VALUE - 1
        searching.stop_if(is_possible(cx, step, [name], is_limited=True))
        target.set(BUDGET[HIGHEST_REFUSED])
        searching.stop_if(target < ANY_VALUE)
    BUDGET[HIGHEST_REFUSED] = outer
    is_low = (target >= ANY_VALUE) & (target <= -MAX_MOST - 1) & (target != first)
    cx.fail_if(is_low if "of" in most else is_low | (target == first), _TOO_FAR, most.span)
    return ir.frozen(target)


def _highest_by_steps(cx: Context, step: Step, name: Name, most: Step) -> Num:
    """Try one value after another, from `of` or 1, until one is reached and the next is not."""
    first = cx.whole(most["of"]).n if "of" in most else 1
    target, reached = ir.var(first), ir.var(ANY_VALUE - 1)
    missed = ir.var(first + 1 if "of" in most else MAX_MOST + 2)
    with ir.loop() as searching, cx.within(thresholds={name.name: target}):
        is_reached = is_possible(cx, step, [name], is_limited=True)
        reached.set(ir.select(is_reached, target, reached))
        missed.set(ir.select(is_reached, missed, target))
        searching.stop_if(reached + 1 >= missed)
        # Before going below 0, learn whether the action has any move at all.
        lower = ir.select((missed <= 0) & (reached < ANY_VALUE), ANY_VALUE, missed - 1)
        target.set(ir.select(reached > ANY_VALUE, reached + 1, lower))
        is_far = (reached >= MAX_MOST) | (missed <= -MAX_MOST)
        cx.fail_if(is_far, _TOO_FAR, most.span)
    return ir.frozen(reached)


def _rests_on_secrets(cx: Context, step: Step, names: Sequence[Name]) -> bool:
    looks = cx.secrecy.looks
    with ir.building(ir.Block()):
        is_possible(cx, step, names)
    return cx.secrecy.looks != looks


def is_possible(
    cx: Context, where: Step, names: Sequence[Name], *, is_limited: bool = False
) -> Num:
    me, result, yes, no = cx.acting(where), ir.var(0), ir.Block(), ir.Block()
    scope = dict(cx.scope if cx.actor is None or is_limited else cx.given)
    with cx.within(mode="steps", scope=scope, thresholds=cx.thresholds if is_limited else {}):
        question, openings = _question(cx, where, names)
        question.only_tried = True
        cx.questions.attempt(question, me.n, yes, no)
        ir.begin(question.resume)
        with cx.secrecy.alternatives(may_skip=True) as branch, branch():
            _dispatch(cx, openings, ir.frozen(ANSWER), ir.Block())
    ir.begin(yes)
    result.set(1)
    ir.land(no)
    return result


def _question(
    cx: Context, step: Step, names: Sequence[Name], *, also: str = ""
) -> tuple[QuestionSite, list[_Opening]]:
    question, openings = cx.questions.new("action", step.span), []
    question.prompt = "Choose an action"

    def write() -> None:
        for name in {name.name: name for name in names}.values():
            with cx.problems.caught():
                action = find(cx, name)
                # If its offers cannot be lowered, its other mistakes are still worth finding.
                openings.append(_Opening(action, (), None))
                with _inside(cx, action):
                    openings[-1] = _offer(cx, question, _opening(cx, action))
        if also:  # an answer that is no action
            cx.questions.offering(question, cx.questions.range(also, [""], step.span), 1)(0, 1)

    cx.questions.write_offers(question, write)
    return question, openings


@contextmanager
def _inside(cx: Context, action: Action) -> Iterator[None]:
    filled, cx.filled = cx.filled, {}
    try:
        with cx.within(
            actor=cx.me, given=cx.scope, returning=None, calls=(*cx.calls, f"action {action.name}")
        ):
            yield
    finally:
        cx.filled = filled


def _opening(cx: Context, action: Action) -> _Opening:
    """Find by a dry run the steps that can precede the question: none uses chance or secrets."""
    stops = cx.stops
    with ir.building(ir.Block()), cx.within(mode="steps"):
        for position, step in enumerate(action.steps):
            lead = action.steps[:position]
            if step.part in registry.CHOICES and "when" not in step:
                if step.part != "choose" and f"instead {action.name}" in cx.catalog.abilities:
                    return _Opening(action, lead, None)  # its steps are among those replaced
                ready = not registry.CHOICES[step.part](cx, step).needs_preparing
                return _Opening(action, lead, step if ready and cx.stops == stops else None)
            runs_steps = not cx.checked.findings.facts[step].parts.isdisjoint({"do", "offer"})
            if step.part not in ("let", "require") or "when" in step or runs_steps:
                return _Opening(action, lead, None)
            cx.continue_with((step,))
            if cx.stops != stops:
                return _Opening(action, lead, None)
    return _Opening(action, action.steps, None)


def _offer(cx: Context, question: QuestionSite, opening: _Opening) -> _Opening:
    action, skip = opening.action, ir.Block()

    def needs(holds: Num) -> None:
        # With a log, the offers are wanted to explain a refusal, so nothing is held back.
        with ir.when(holds == 0):
            ir.jump_if(ir.is_set(LOG) == 0, skip)

    if action.when:
        needs(cx.truth(action.when))
    for step in opening.lead:
        if step.part == "require":
            needs(cx.truth(step["that"]))
        else:
            cx.continue_with((step,))
    if cx.fast and (cost := _fixed_cost(cx, opening)):
        at = cost.source, cost.start, cost.end
        needs(
            convert.truth(
                cx, registry.FUNCTIONS["affords"](cx, Call(*at, "affords", (cost,))), cost
            )
        )
    choice = opening.choice and registry.CHOICES[opening.choice.part](cx, opening.choice)
    labels = choice.labels if choice else [""]
    first = cx.questions.range(action.name, labels, action.span)
    offer = cx.questions.offering(question, first, len(labels))
    if choice:
        choice.offer(offer)
    else:
        offer(0, 1)
    ir.land(skip)
    return replace(opening, answers=range(first, first + len(labels)))


def _fixed_cost(cx: Context, opening: _Opening) -> Expr | None:
    """The goods that an action pays first, if they are always the same.

    A player who lacks them is offered none of its options, so look-ahead need not try each.
    """
    action, choice = opening.action, opening.choice
    rest = action.steps[len(opening.lead) + bool(choice) :]
    if not rest or rest[0].part != "pay" or "when" in rest[0] or "from" in rest[0]:
        return None
    if f"instead {action.name}" in cx.catalog.abilities or (choice and choice.part != "choose"):
        return None
    cost: Expr = rest[0]["amount"]
    is_plain = (
        each.name in cx.rules.goods if isinstance(each, Name) else not isinstance(each, Call)
        for each in within(cost)
    )
    is_chosen = choice and choice["id"].name in cost.names
    return cost if all(is_plain) and not is_chosen else None


def _dispatch(cx: Context, openings: list[_Opening], answer: Num, ended: ir.Block) -> None:
    which = [0] * max((opening.answers.stop for opening in openings), default=0)
    for number, opening in enumerate(openings):
        which[opening.answers.start : opening.answers.stop] = [number] * len(opening.answers)
    blocks, after = [ir.Block() for _ in openings], ir.Block()
    ir.dispatch(ir.Table(which)[answer], dict(enumerate(blocks[1:], 1)), (blocks or [after])[0])
    with cx.secrecy.alternatives() as branch:
        for opening, block in zip(openings, blocks, strict=True):
            ir.begin(block)
            with branch(), cx.problems.caught(), _inside(cx, opening.action):
                _perform(cx, opening, answer, ended)
            ir.jump(ended if opening.action.ends_turn else after)
    cx.secrecy.go_on()
    ir.begin(after)


def _perform(cx: Context, opening: _Opening, answer: Num, ended: ir.Block) -> None:
    action, me = opening.action, cx.me
    assert me is not None
    if not action.steps and not action.is_pass:
        raise RulesError('an action with no steps needs "pass: true"', action.span)
    number = list(cx.rules.actions).index(action.name)

    end_whole_turn = cx.end_turn

    def chosen() -> list[Value]:
        return [own_names.get(name, NONE) for name in action.choices]

    def close() -> None:
        if not action.is_pass:
            cx.refuse_if(CHANGED == 0, "that would change nothing", action.span, kind="idle")
        cx.stop()
        surprises.mark_action_done()

    def leave(last: Callable[[], None]) -> None:
        last()
        if end_whole_turn:
            end_whole_turn()
        ir.jump(ended)

    def finish() -> None:
        with cx.within(me=me, end_turn=lambda: leave(close)):
            if cx.narrator:
                cx.narrator.after(action.name)
            triggers.fire(cx, f"after {action.name}", chosen(), action.span)
        close()

    CHANGED.set(0)
    cx.trace(action.span)
    cx.log.write(Entry.ACTION, number)
    cx.questions.remember_action(number, me.n)
    with cx.within(end_turn=lambda: leave(finish), loops_end=None), cx.mentions.action(action):
        own_names, done = cx.scope, ir.Block()
        if action.when:
            _explain(cx, action.when, f'{action.name} needs "{action.when.text}"')
            cx.deductions.holds(action.when)
        for step in opening.lead:
            if step.part == "require":
                _explain(cx, step["that"], requirement(step))
            else:
                cx.continue_with((step,))
        if opening.choice:
            cx.trace(opening.choice.span)
            choice = registry.CHOICES[opening.choice.part](cx, opening.choice)
            choice.take(answer - opening.answers.start, None)
            if opening.choice.part == "choose":
                cx.deductions.chosen(opening.choice)
        rest = action.steps[len(opening.lead) + bool(opening.choice) :]
        if f"instead {action.name}" in cx.catalog.abilities:
            choosing = tuple(
                takewhile(lambda each: each.part in ("choose", "let", "require"), rest)
            )
            cx.continue_with(choosing)
            rest = rest[len(choosing) :]
            with cx.within(end_turn=lambda: leave(cx.stop)):
                is_replaced = triggers.is_replaced(cx, action.name, chosen(), action.span)
            with ir.when(is_replaced):
                cx.stop()
                ir.jump(done)
        cx.continue_with(rest)
        finish()
    ir.land(done)


def _explain(cx: Context, condition: Expr, reason: str) -> None:
    """Check again a condition that the offers have met, to give the reason for a refusal."""
    with ir.when(ir.flag(KNOWING)), cx.within(mode="offer"):
        cx.refusals.add(cx.code(reason, condition.span))
        cx.fail_if(cx.truth(condition) == 0, reason, condition.span)
