"""How a game ends, and each seat's score and return."""

from fractions import Fraction

from reference.interpreter import families, sides
from reference.interpreter.referee import GameOver
from reference.interpreter.registry import step
from reference.interpreter.values import Player, RuleError


def _finish(cx, winners):
    """None is a draw."""
    cx.referee.end_move()
    seats, winners = range(cx.rules.players), winners and sides.with_partners(cx, winners)
    raise GameOver([0 if winners is None else 1 if seat in winners else -1 for seat in seats])


def _named(cx, step):
    return cx.seats(step["players"]) if "players" in step else [cx.me.n]


@step("win")
def win(cx, step):
    _finish(cx, _named(cx, step))


@step("lose")
def lose(cx, step):
    _finish(cx, set(cx.world.remaining()) - sides.with_partners(cx, _named(cx, step)))


@step("tie")
def tie(cx, step):
    _finish(cx, None)


@step("end")
def end(cx, step):
    if "winner" in step:
        _finish(cx, cx.seats(step["winner"]))
    if step.get("draw"):
        _finish(cx, None)
    by_score(cx)


@step("eliminate")
def eliminate(cx, step):
    leaving = set(_named(cx, step)) - cx.world.eliminated
    cx.world.changed |= bool(leaving)
    cx.world.eliminated |= leaving


def _measured(cx, expr, seat):
    return cx.reading().but(scope={}, me=Player(seat)).number(expr)


def _by_side(cx, expr, seat):
    """Added up over the side, unless it uses nothing that is a player's own."""
    rules = cx.rules
    declared = {**rules.containers, **rules.variables, **rules.goods}
    used, mates = rules.names_behind(expr), sorted(sides.with_partners(cx, [seat]))
    own = {name for name, each in declared.items() if each.is_per_player}
    own |= {"seat", "pieces", "mine", "enemy", "rank", "affords", *rules.catalog.formula_names}
    own |= {"forward", "backward", "forward_diagonals"}
    own |= {a.subject.name for kind in rules.catalog.kinds for a in kind.abilities if a.op}
    if not any(name == "side" or families.is_per_player(declared.get(name)) for name in used):
        own |= {"me", "my", "opponent", "others", "partners"}
    mates = mates if own & used else mates[:1]
    return sum(_measured(cx, expr, mate) for mate in mates)


def scores(cx):
    return [_measured(cx, cx.rules.scoring.score, seat) for seat in range(cx.rules.players)]


def by_score(cx):
    cx.referee.end_move()
    scoring, leaders = cx.rules.scoring, sides.with_partners(cx, cx.world.remaining())
    sign = 1 if scoring.wins == "highest" else -1
    if scoring.range and not (scoring.tie_breaks and cx.rules.players > 1):
        totals = (_by_side(cx, scoring.score, seat) for seat in range(cx.rules.players))
        raise GameOver([sign * _scaled(scoring, total) for total in totals])
    measures = [(scoring.score, sign), *((each, 1) for each in scoring.tie_breaks)]
    for measure, way in measures if scoring.score else ():
        values = {seat: way * _by_side(cx, measure, seat) for seat in leaders}
        leaders = [seat for seat in leaders if values[seat] == max(values.values())]
    _finish(cx, None if len(leaders) == cx.rules.players else leaders)


def _scaled(scoring, score):
    low, high = scoring.range
    if not low <= score <= high:
        raise RuleError("this score is outside the range", scoring.score)
    return 2 * Fraction(score - low, high - low) - 1
