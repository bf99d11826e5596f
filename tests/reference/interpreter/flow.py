"""Branches, loops and rounds, and steps that other players take."""

import itertools

from reference.interpreter import abilities, conversions, storing
from reference.interpreter.registry import step
from reference.interpreter.values import Group, Local, Player, RuleError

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


def from_the_left(cx, expr):
    """Those of these players who remain, round the table to the acting one."""
    first, named = cx.me.n + 1 if cx.me else 0, cx.seats(expr)
    seats = [(first + offset) % cx.rules.players for offset in range(cx.rules.players)]
    return [Player(seat) for seat in seats if seat in named and seat in cx.world.remaining()]


@step("if")
def if_(cx, step):
    cx.run(step["steps"] if cx.truth(step["when"]) else step.get("else", ()))


@step("for")
def for_(cx, step):
    where = step["in"]
    if isinstance(cx.scope.get(where.text), Local) and isinstance(cx.value(where), Group):
        items = _work_list(cx, where)
    else:
        items = [conversions.kept(cx, item) for item in cx.items(where)]
    for item in items:
        cx.naming(step["each"].name, item).run(step["steps"])


def _work_list(cx, name):
    visited = []
    while waiting := [each for each in cx.value(name) if each not in visited]:
        visited.append(waiting[0])
        yield waiting[0]


@step("while", "repeat")
def repeat(cx, step):
    _repeat(cx, step, lambda inside: inside.continue_with(step["steps"]), lambda: None)


@step("round")
def round_(cx, step):
    name, is_inner = step["name"].name if "name" in step else "round", step in cx.rules.inner_rounds
    called = dict.fromkeys([name] if is_inner else [name, "round"])

    def one_round(inside):
        cx.referee.end_move()
        if name in cx.rules.round_counters:
            cx.world.variables[name, 0] += 1
        for each in called:
            abilities.fire(inside.but(me=None), f"start {each}")
        inside.continue_with(step["steps"])
        for each in called:
            abilities.fire(inside.but(me=None), f"end {each}")
        cx.referee.end_move()

    def tidy():
        if not is_inner:
            storing.reset_after(cx, "round")

    if not any(key in step for key in ("times", "while", "until")):
        one_round(cx.but())
        tidy()
        return
    if is_inner and name in cx.rules.round_counters:
        cx.world.variables[name, 0] = 0
    _repeat(cx, step, one_round, tidy)


def _repeat(cx, step, body, tidy):
    try:
        for _ in rounds(cx, step, "times"):
            if "while" in step and not cx.truth(step["while"]):
                break
            inside = cx.but(in_loop=cx.in_turn)
            body(inside)
            is_last = "until" in step and inside.truth(step["until"])
            tidy()
            if is_last:
                break
    except LeaveLoops:
        if cx.in_loop:  # only the turn's outermost loop is the last to be left
            raise


@step("as")
def as_(cx, step):
    who = cx.present(step["player"])
    if isinstance(who, Player):
        cx.but(me=who).run(step["steps"])
        return
    named = [each.n for each in conversions.players(cx, who)]
    seats = [seat for seat in cx.world.remaining() if seat in named]
    _in_turn(cx, step, seats, cx.me.n if cx.me else 0)


@step("each_player")
def each_player(cx, step):
    _in_turn(cx, step, among(cx, step), cx.present(step["first"]).n if "first" in step else 0)


def _in_turn(cx, step, seats, first):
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
