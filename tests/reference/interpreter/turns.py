"""Whose go it is, and what they may do: `turns`, `act`, `end_turn`, `can` and `times_seen`."""

import itertools
from contextlib import suppress

from reference.interpreter import conversions, families, flow, sight, storing
from reference.interpreter.choosing import CHOICES
from reference.interpreter.referee import Skip
from reference.interpreter.registry import builtin, function, step
from reference.interpreter.values import Group, Piece, Place, Player, Stream


class EndTurn(Exception):
    pass


@step("turns")
def turns(cx, step):
    first = cx.present(step["first"]) if "first" in step else cx.me or Player(0)
    due = Player(first.n, backwards="next" in step and step["next"].text.endswith(".previous"))
    been = set()
    for _ in flow.rounds(cx, step, "limit"):
        waiting = set(flow.among(cx, step)) - been
        if not waiting:
            break
        way = -1 if due.backwards else 1
        me = min(waiting, key=lambda seat: (seat - due.n) * way % cx.rules.players)
        been |= {me} if step.get("once") else set()
        mine = cx.but(me=Player(me), in_turn=True)
        if "while" in step and not mine.truth(step["while"]):
            break
        if cx.in_turn:
            due = _turn(mine, step)
        else:
            due = cx.referee.replayable(lambda mine=mine: _whole_turn(mine, step))
        if due is None:
            break


def _whole_turn(cx, step):
    """A turn that is not a reaction is noted for repetition, and resets things after it."""
    cx.world.exposed = frozenset()
    following = _turn(cx, step, noted=cx.rules.repetition is not None)
    cx.referee.end_move()
    for variable in cx.rules.variables.values():
        if "turn" in variable.resets:
            storing.restart(cx, families.of_player(variable, None))
    for piece in cx.world.where:
        cx.world.restart_states(piece, "turn")
    return following


def _turn(cx, step, *, noted=False):
    """Gives the player who is to go next, or None if the turns are over."""
    inside = cx.but(can_end_turn=True, in_loop=False)
    with suppress(EndTurn):
        inside.continue_with(step.get("before", ()))
        if noted:
            cx.referee.end_move()
            cx.world.positions += (_position(inside),)
        if "actions" in step:
            act(inside, step)
        else:
            inside.run(step["steps"])
    if "until" in step and cx.truth(step["until"]):
        return None
    return cx.present(step["next"]) if "next" in step else Player(cx.me.n + 1)


@step("end_turn")
def end_turn(cx, step):
    raise EndTurn


@step("act")
def act(cx, step):
    def one_action():
        return _ask_for_action(cx, step["actions"], step)

    times = step.get("times")
    is_endless = times is not None and times.text == "any"
    for _ in itertools.count() if is_endless else range(cx.number(times) if times else 1):
        cx.referee.end_move()
        if "if_stuck" in step and not cx.referee.is_possible(cx.me.n, one_action):
            _be_stuck(cx, step)
            return
        ends_turn = cx.referee.replayable(one_action)
        if ends_turn and cx.in_loop:
            raise flow.LeaveLoops
        if ends_turn:
            return


def _be_stuck(cx, step):
    def say_so():
        skip = Skip.MAYBE if sight.has_secrets(cx) else Skip.YES
        cx.referee.ask(cx.me.n, lambda: [("stuck", None)], step, skip)
        cx.referee.end_move()

    cx.referee.replayable(say_so)
    cx.run(step["if_stuck"])


@function("can")
def can(cx, call):
    scope = cx.scope if cx.action_scope is None else cx.action_scope
    trial = cx.but(scope=dict(scope), glance=None)
    return cx.referee.is_possible(cx.me.n, lambda: _ask_for_action(trial, call.arguments, call))


def _ask_for_action(cx, names, where):
    """Ask for an action and do it. Gives whether it ends the turn."""
    actions = [cx.rules.actions[name] for name in dict.fromkeys(each.name for each in names)]
    inside = cx.but(action_scope=dict(cx.scope), can_end_turn=True, in_loop=False)

    def options():
        return [option for action in actions for option in _options(inside, action)]

    action, merged = cx.referee.ask(cx.me.n, options, where)
    cx.world.changed = cx.world.may_have_changed = False
    for first_answer in merged:
        cx.referee.answer_next(first_answer)
    try:
        inside.run(action.steps)
    except EndTurn:
        _finish(cx, action)
        if cx.can_end_turn:
            raise
        return True
    _finish(cx, action)
    return action.ends_turn


def _finish(cx, action):
    if not action.is_pass:
        cx.referee.refuse_if_idle(action)
    cx.referee.end_move()


def _options(cx, action):
    """The choice of action is merged with its first choice, if only `let` and `require` lead."""
    if action.when and not cx.reading().truth(action.when):
        return []
    plain = list(itertools.takewhile(lambda each: "when" not in each, action.steps))
    opening = list(itertools.takewhile(lambda each: each.part in ("let", "require"), plain))
    following = plain[len(opening) :]
    if following and following[0].part in CHOICES and cx.referee.table.merges(action.name):
        opening.append(following[0])
    first = cx.referee.first_options(cx.me.n, lambda: cx.run(opening))
    if first is None:
        return [(action.name, (action, ()))]
    return [(f"{action.name}:{name.partition(':')[2]}", (action, (x,))) for name, x in first]


def _position(cx):
    reading = cx.reading().but(scope={})
    return [_described(reading, reading.value(expr)) for expr in cx.rules.repetition.same]


def _described(cx, value):
    """The value, but for which copy of a kind is which."""
    world = cx.world
    if isinstance(value, Place | Piece) or (isinstance(value, Group) and value.sort is Piece):
        return sorted(repr(world.likeness(piece.n)) for piece in conversions.pieces(cx, value))
    if isinstance(value, Stream | tuple) or hasattr(value, "declared"):
        return [_described(cx, item) for item in conversions.items(cx, value)]
    return value


@builtin("times_seen")
def times_seen(cx, name):
    return cx.world.positions[-cx.rules.repetition.remember :].count(_position(cx))
