"""Branches, loops, procedures and effects."""

import itertools

from kibitz.language import syntax
from reference.interpreter import attributes, conversions
from reference.interpreter.registry import step
from reference.interpreter.values import Player, RuleError

MAX_ROUNDS = 100_000


class LeaveLoops(Exception):
    """An action with `ends_turn` leaves each `repeat` and `while` that its `act` is in."""


def rounds(cx, step, key):
    """A loop's rounds, up to the number that `key` gives. Outside an action each ends the move."""
    for done in range(cx.number(step[key])) if key in step else itertools.count():
        if done > MAX_ROUNDS:
            raise RuleError("this loop keeps going", step)
        yield
        if cx.action_scope is None:
            cx.referee.end_move()


def among(cx, step):
    """The seats that a step is for. The eliminated never are."""
    named = cx.seats(step["among"]) if "among" in step else range(cx.rules.players)
    return [seat for seat in cx.world.remaining() if seat in named]


@step("if")
def if_(cx, step):
    cx.run(step["steps"] if cx.truth(step["when"]) else step.get("else", ()))


@step("for")
def for_(cx, step):
    for item in [conversions.kept(cx, item) for item in cx.items(step["in"])]:
        cx.naming(step["each"].name, item).run(step["steps"])


@step("while", "repeat")
def repeat(cx, step):
    try:
        for _ in rounds(cx, step, "times"):
            if "while" in step and not cx.truth(step["while"]):
                break
            inside = cx.but(in_loop=cx.in_turn)
            inside.continue_with(step["steps"])
            if "until" in step and inside.truth(step["until"]):
                break
    except LeaveLoops:
        if cx.in_loop:  # only the turn's outermost loop is the last to be left
            raise


@step("as")
def as_(cx, step):
    cx.but(me=cx.present(step["player"])).run(step["steps"])


@step("each_player")
def each_player(cx, step):
    seats, first = among(cx, step), cx.present(step["first"]).n if "first" in step else 0
    for seat in sorted(seats, key=lambda seat: (seat - first) % cx.rules.players):
        cx.but(me=Player(seat)).run(step["steps"])


@step("simultaneous")
def simultaneous(cx, step):
    opening = ("choose", "let", "require")
    sealed = list(itertools.takewhile(lambda each: each.part in opening, step["steps"]))

    def choose_in_secret(seat):
        own = cx.but(me=Player(seat), claims=claims)
        own.continue_with(sealed)
        cx.referee.end_move()
        return own

    cx.referee.end_move()
    chosen, claims = [], cx.claims
    for seat in among(cx, step):
        chosen.append(cx.referee.replayable(lambda seat=seat: choose_in_secret(seat)))
        claims = chosen[-1].claims
    for own in chosen:
        own.but(claims=claims).run(step["steps"][len(sealed) :])


@step("do")
def do(cx, step):
    call = step["procedure"]
    procedure = cx.rules.procedures[call.name]
    arguments = call.arguments if isinstance(call, syntax.Call) else ()
    given = [conversions.kept(cx, cx.value(argument)) for argument in arguments]
    names = [parameter.name for parameter in procedure.parameters]
    cx.but(scope=dict(zip(names, given, strict=True))).run(procedure.steps)


@step("run")
def run(cx, step):
    effect = cx.single(step["effect"])
    _run_effect(cx, step, effect.steps, cx.value(step["as"]) if "as" in step else effect.bearer)


@step("trigger")
def trigger(cx, step):
    pieces = cx.pieces(step["of"])
    for effect in [attributes.of_piece(cx, piece, step["ability"].name) for piece in pieces]:
        _run_effect(cx, step, effect.steps, effect.bearer)


def _run_effect(cx, step, steps, bearer):
    if steps is None:
        return
    if cx.effect_depth >= (cx.number(step["max_depth"]) if "max_depth" in step else 16):
        raise RuleError("effects go too deep", step)
    cx.but(scope={}, this=bearer, effect_depth=cx.effect_depth + 1).run(steps)
