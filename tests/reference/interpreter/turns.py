"""Whose go it is: `turns`, `act`, `end_turn` and `times_seen`."""

import itertools
from contextlib import suppress

from reference.interpreter import abilities, actions, conversions, flow, sight, storing
from reference.interpreter.actions import EndTurn
from reference.interpreter.referee import Skip
from reference.interpreter.registry import builtin, step
from reference.interpreter.values import Group, Piece, Place, Player, Stream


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
    following = _turn(cx, step, is_whole=True)
    cx.referee.end_move()
    storing.reset_after(cx, "turn")
    cx.world.happened = frozenset()
    return following


def _turn(cx, step, *, is_whole=False):
    """Gives the player who is to go next, or None if the turns are over."""
    inside = cx.but(can_end_turn=True, in_loop=False)
    with suppress(EndTurn):
        if is_whole:
            abilities.fire(inside, "start turn")
        inside.continue_with(step.get("before", ()))
        if is_whole and cx.rules.repetition:
            cx.referee.end_move()
            cx.world.positions += (_position(inside),)
        if "actions" in step:
            act(inside, step)
        else:
            inside.run(step["steps"])
    if is_whole:
        abilities.fire(cx, "end turn")
    if "until" in step and cx.truth(step["until"]):
        return None
    return cx.present(step["next"]) if "next" in step else Player(cx.me.n + 1)


@step("end_turn")
def end_turn(cx, step):
    raise EndTurn


@step("act")
def act(cx, step):
    times = step.get("times")
    is_endless = times is not None and times.text == "any"
    for _ in itertools.count() if is_endless else range(cx.number(times) if times else 1):
        cx.referee.end_move()
        if "if_stuck" in step and not actions.is_possible(cx, step["actions"], step):
            _be_stuck(cx, step)
            return
        ends_turn = actions.take(cx, step["actions"], step)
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
