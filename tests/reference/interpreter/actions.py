"""Asking for an action and doing it; `can` and `offer`."""

import itertools

from kibitz.language import syntax
from reference.interpreter import abilities, flow, sight
from reference.interpreter.choosing import CHOICES
from reference.interpreter.referee import Skip, Undecided
from reference.interpreter.registry import function, step

DECLINED = object()

_FARTHEST = 1000  # that the value of a `most` is from 0


class EndTurn(Exception):
    pass


def is_possible(cx, names, where, least=None):
    return cx.referee.is_possible(cx.me.n, lambda: _ask(cx, names, where, least or {}))


@function("can")
def can(cx, call):
    scope = cx.scope if cx.action_scope is None else cx.action_scope
    return is_possible(cx.but(scope=dict(scope), glance=None), call.arguments, call)


def take(cx, names, where, *, may_decline=False):
    """Ask for an action and do it. Gives whether it ends the turn, or DECLINED."""
    ranked = (name for name in names if cx.rules.actions[name.name].most)
    least = {name.name: _highest(cx, name, where) for name in ranked}
    return cx.referee.replayable(lambda: _ask(cx, names, where, least, may_decline=may_decline))


def _highest(cx, name, where):
    """The most that any move of this action makes the value of its `most` step."""

    def reaches(target):
        return is_possible(cx, [name], where, {name.name: target})

    most = cx.rules.actions[name.name].most
    if "of" in most and reaches(highest := cx.number(most["of"])):
        return highest
    if not reaches(-_FARTHEST):
        return None
    if reaches(_FARTHEST):
        raise Undecided  # some move ends before that step
    found = next(target for target in itertools.count(0, -1) if reaches(target))
    return next(target for target in itertools.count(found) if not reaches(target + 1))


@step("offer")
def offer(cx, step):
    if _go_round(cx, step["actions"], step["to"], step, each=step.get("each")) is None:
        cx.run(step.get("else", ()))


@function("offer")
def taker(cx, call):
    names, players = call.arguments
    names = names.items if isinstance(names, syntax.Listed) else [names]
    return _go_round(cx, names, players, call, each=False)


def _go_round(cx, names, players, where, *, each):
    """Gives the last player who acted."""
    last, asked = None, flow.from_the_left(cx, players)
    cx.referee.end_move()
    for player in asked:
        own = cx.but(me=player, can_end_turn=False).naming("asker", cx.me)
        if not is_possible(own, names, where):
            _decline(own, where)
        elif take(own, names, where, may_decline=True) is not DECLINED:
            last = player
            if not each:
                break
    return last


def _decline(cx, where):
    """A player who cannot act is asked only if to skip them might give a secret away."""

    def say_so():
        skip = Skip.MAYBE if sight.has_secrets(cx) else Skip.YES
        cx.referee.ask(cx.me.n, lambda: [("decline", None)], where, skip)
        cx.referee.end_move()

    cx.referee.replayable(say_so)


def _ask(cx, names, where, least, *, may_decline=False):
    actions = [cx.rules.actions[name] for name in dict.fromkeys(each.name for each in names)]
    inside = cx.but(action_scope=dict(cx.scope), can_end_turn=True, in_loop=False)
    inside.outer_locals = len(cx.world.locals)

    def options():
        found = [option for action in actions for option in _options(inside, action)]
        return found + [("decline", (None, ()))] * may_decline

    action, merged = cx.referee.ask(cx.me.n, options, where)
    if action is None:
        cx.referee.end_move()
        return DECLINED
    cx.world.changed = cx.world.may_have_changed = False
    for first_answer in merged:
        cx.referee.answer_next(first_answer)
    has_ended_turn = _perform(inside.but(least=least.get(action.name)), action)
    if has_ended_turn and cx.can_end_turn:
        raise EndTurn
    return has_ended_turn or action.ends_turn


def _ends_turn(steps):
    try:
        steps()
    except EndTurn:
        return True
    return False


def _perform(cx, action):
    """Gives whether it came to an `end_turn`."""
    opening = _leading(action.steps, ("choose", "let", "require"))
    cx.continue_with(opening)

    def chosen():
        return [cx.scope.get(name) for name in action.choices]

    try:
        is_replaced, has_ended = abilities.is_replaced(cx, action.name, chosen()), False
    except EndTurn:
        is_replaced = has_ended = True
    if not is_replaced:
        has_ended = _ends_turn(lambda: cx.continue_with(action.steps[len(opening) :]))
        has_ended |= _ends_turn(lambda: abilities.fire(cx, f"after {action.name}", chosen()))
        if not action.is_pass:
            cx.referee.refuse_if_idle(action)
    cx.referee.end_move()
    return has_ended


def _leading(steps, parts):
    return list(itertools.takewhile(lambda each: each.part in parts, steps))


def _runs_steps(cx, expr):
    is_call = getattr(expr, "name", None) in (*cx.rules.procedures, "offer")
    return is_call or any(_runs_steps(cx, each) for each in expr.children())


def _options(cx, action):
    """The choice of action is merged with its first choice, if only `let` and `require` lead."""
    if action.when and not cx.reading().truth(action.when):
        return []

    def is_plain(step):
        return "when" not in step and not (step.part == "let" and _runs_steps(cx, step["value"]))

    plain = list(itertools.takewhile(is_plain, action.steps))
    opening = _leading(plain, ("let", "require"))
    following = plain[len(opening) :]
    merging = ("choose",) if abilities.can_be_replaced(cx, action.name) else CHOICES
    if following and following[0].part in merging and cx.referee.table.merges(action.name):
        opening.append(following[0])
    first = cx.referee.first_options(cx.me.n, lambda: cx.run(opening))
    if first is None:
        return [(action.name, (action, ()))]
    return [(f"{action.name}:{name.partition(':')[2]}", (action, (x,))) for name, x in first]
