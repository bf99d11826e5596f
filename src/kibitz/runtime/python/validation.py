"""What a module promises beyond the types of its results, tested at one position."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from kibitz.runtime import plain_data
from kibitz.runtime.python.chance import Generator
from kibitz.runtime.python.guest import Guest
from kibitz.runtime.python.moments import Moment, Sight
from kibitz.runtime.python.positions import PythonState

_ACTIONS_TRIED = 4

Probe = Callable[[Any], object]  # calls one function on a state, and gives something comparable


def _probes(moment: Moment, rng: Random) -> Iterator[tuple[str, Probe]]:
    guest = moment.guest

    def applied(action: Any) -> Probe:
        return lambda state: guest.serialize(
            guest.new_state("apply", state, plain_data.copied(action), Generator(moment.word))
        )

    def shown(function: str, *arguments: Any) -> tuple[str, Probe]:
        return function, lambda s: guest.as_json(function, guest.call(function, s, *arguments))

    yield "serialize", guest.serialize
    yield "is_terminal", lambda state: bool(guest.call("is_terminal", state))
    yield "scores", guest.scores
    for seat in guest.seats:
        yield from (shown("observation", seat), shown("render", seat))
    if moment.seat is not None:
        yield from (shown("to_move"), shown("legal_actions"))
        for action in rng.sample(list(moment.actions), min(_ACTIONS_TRIED, len(moment.actions))):
            yield from [shown("announce", action)] * guest.has("announce")
            yield "apply", applied(action)


def _equal(one: Any, other: Any) -> bool:
    try:
        return bool(one == other)
    except Exception:  # such as arrays, which have no one truth
        return False


def _contrast(one: str, other: str) -> str:
    first, second = (plain_data.flattened(plain_data.entries(text)) for text in (one, other))
    for path in first | second:
        if first.get(path) != second.get(path) and path != ".state":
            was, now = (plain_data.brief(each.get(path)) for each in (first, second))
            return f"{path[1:]} is {was}, then {now}"
    pairs = enumerate(zip(one, other, strict=False))
    start = max(0, next((n for n, (a, b) in pairs if a != b), min(len(one), len(other))) - 20)
    return f"{one[start : start + 50]!r}, then {other[start : start + 50]!r}"


def _reordered(value: Any) -> Any:
    """An equal value whose dicts were filled in the opposite order."""
    if type(value) is dict:
        return {key: _reordered(each) for key, each in reversed(value.items())}
    if type(value) in (list, tuple):
        return type(value)(map(_reordered, value))
    if hasattr(value, "__dataclass_fields__") and hasattr(value, "__dict__"):
        vars(value).update({key: _reordered(each) for key, each in vars(value).items()})
    return value


def serialisation(position: PythonState, rng: Random) -> None:
    guest, state = position.moment.guest, position.moment.state
    text = guest.serialize(state)
    for how, twin, advice in (
        ("a copy of a state", guest.copied(state), ""),
        ("an equal state with its dicts in another order", _reordered(guest.copied(state)),
         "; sort the keys, as json.dumps(state, sort_keys=True) does"),
    ):  # fmt: skip
        if (other := guest.serialize(twin)) != text:
            said = f"{how} gives other text ({_contrast(text, other)}){advice}"
            raise guest.fault("serialize", f"is not canonical: {said}")


def mutation(position: PythonState, rng: Random) -> None:
    moment, guest = position.moment, position.moment.guest
    for function, probe in _probes(moment, rng):
        given, spare = guest.copied(moment.state), guest.copied(moment.state)
        before, comparable = guest.serialize(given), _equal(given, spare)
        probe(given)
        if (after := guest.serialize(given)) != before or (comparable and not _equal(given, spare)):
            detail = f" ({_contrast(before, after)})" * (after != before)
            raise guest.fault(
                function, f"mutates the state that it is given{detail}; copy it first"
            )


def repeatability(position: PythonState, rng: Random) -> None:
    moment, guest = position.moment, position.moment.guest

    def dealt(_: Any) -> str:
        return guest.serialize(guest.initial_state(Generator(position.seed or 0)))

    for function, probe in (*_probes(moment, rng), ("initial_state", dealt)):
        first, second = (probe(guest.copied(moment.state)) for _ in range(2))
        if first != second:
            raise guest.fault(function, differs(str(first), str(second)))


def differs(first: str, second: str) -> str:
    return (
        f"gives a result that differs between two runs ({_contrast(first, second)}); take all "
        "chance from rng, keep nothing in globals, and do not rely on the order of a set"
    )


def _shown(guest: Guest, sight: Sight) -> str:
    return guest.as_json("observation", sight.observation)


def sampling(position: PythonState, rng: Random) -> None:
    """A sample has the same observation, so whatever else differs was a secret."""
    moment, guest = position.moment, position.moment.guest
    for observer in range(guest.players) if guest.has("sample") and not guest.is_open else ():
        sight, seed = moment.sight(observer), rng.getrandbits(63)
        sampled = sight.sampled(seed)
        first, second = (guest.serialize(each.state) for each in (sampled, sight.sampled(seed)))
        if first != second:
            raise guest.fault("sample", differs(first, second))
        again, seat = sampled.sight(observer), guest.seats[observer]
        if (real := _shown(guest, sight)) != (drawn := _shown(guest, again)):
            said = f"gives a state that looks different to {seat} ({_contrast(real, drawn)})"
            raise guest.fault("sample", said)
        if sight.rendered != again.rendered:
            contrast = _contrast(sight.rendered, again.rendered)
            raise guest.fault("render", f"shows {seat} more than its observation ({contrast})")


def encoding(position: PythonState, rng: Random) -> None:
    moment, guest = position.moment, position.moment.guest
    if moment.seat is not None and guest.has("all_actions"):
        guest.rows(moment.texts)
        if guest.has("encode"):
            bridge, sight = position.game.entry_points.for_learning(), moment.sight(moment.seat)
            first, second = (bridge.encoded(sight.observed(moment.seat)) for _ in range(2))
            if first != second:
                raise guest.fault("encode", differs(str(first), str(second)))


# A later test may fail only because an earlier one does.
TESTS: dict[str, Callable[[PythonState, Random], None]] = {
    **{"serialisation": serialisation, "mutation": mutation, "repeatability": repeatability},
    **{"sampling": sampling, "encoding": encoding},
}
