"""What a module promises beyond the types of its results, tested at one position."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from random import Random
from typing import Any

from kibitz.runtime import plain_data
from kibitz.runtime.python.chance import Rng
from kibitz.runtime.python.module_api import ModuleApi
from kibitz.runtime.python.positions import PythonState
from kibitz.runtime.python.snapshots import StateSnapshot, ViewSnapshot

_ACTIONS_TRIED = 4

Probe = Callable[[Any], object]  # calls one function on a state, and gives something comparable


def _probes(snapshot: StateSnapshot, rng: Random) -> Iterator[tuple[str, Probe]]:
    api = snapshot.api

    def applied(action: Any) -> Probe:
        return lambda state: api.serialize(
            api.new_state("apply", state, plain_data.copied(action), Rng(snapshot.word))
        )

    def shown(function: str, *arguments: Any) -> tuple[str, Probe]:
        return function, lambda s: api.as_json(function, api.call(function, s, *arguments))

    yield "serialize", api.serialize
    yield "is_terminal", lambda state: bool(api.call("is_terminal", state))
    yield "scores", api.scores
    for seat in api.seats:
        yield from (shown("observation", seat), shown("render", seat))
    if snapshot.seat is not None:
        yield from (shown("to_move"), shown("legal_actions"))
        for action in rng.sample(
            list(snapshot.actions), min(_ACTIONS_TRIED, len(snapshot.actions))
        ):
            yield from [shown("announce", action)] * api.has("announce")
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
    api, state = position.snapshot.api, position.snapshot.state
    text = api.serialize(state)
    for how, twin, advice in (
        ("a copy of a state", api.copied(state), ""),
        ("an equal state with its dicts in another order", _reordered(api.copied(state)),
         "; sort the keys, as json.dumps(state, sort_keys=True) does"),
    ):  # fmt: skip
        if (other := api.serialize(twin)) != text:
            said = f"{how} gives other text ({_contrast(text, other)}){advice}"
            raise api.fault("serialize", f"is not canonical: {said}")


def mutation(position: PythonState, rng: Random) -> None:
    snapshot, api = position.snapshot, position.snapshot.api
    for function, probe in _probes(snapshot, rng):
        given, spare = api.copied(snapshot.state), api.copied(snapshot.state)
        before, comparable = api.serialize(given), _equal(given, spare)
        probe(given)
        if (after := api.serialize(given)) != before or (comparable and not _equal(given, spare)):
            detail = f" ({_contrast(before, after)})" * (after != before)
            raise api.fault(function, f"mutates the state that it is given{detail}; copy it first")


def repeatability(position: PythonState, rng: Random) -> None:
    snapshot, api = position.snapshot, position.snapshot.api

    def dealt(_: Any) -> str:
        return api.serialize(api.initial_state(Rng(position.seed or 0)))

    for function, probe in (*_probes(snapshot, rng), ("initial_state", dealt)):
        first, second = (probe(api.copied(snapshot.state)) for _ in range(2))
        if first != second:
            raise api.fault(function, differs(str(first), str(second)))


def differs(first: str, second: str) -> str:
    return (
        f"gives a result that differs between two runs ({_contrast(first, second)}); take all "
        "chance from rng, keep nothing in globals, and do not rely on the order of a set"
    )


def _shown(api: ModuleApi, view: ViewSnapshot) -> str:
    return api.as_json("observation", view.observation)


def sampling(position: PythonState, rng: Random) -> None:
    """A sample gives the same observation and rendering; what else differs was a secret."""
    snapshot, api = position.snapshot, position.snapshot.api
    for observer in range(api.players) if api.has("sample") and not api.is_open else ():
        view, seed = snapshot.view(observer), rng.getrandbits(63)
        sampled = view.sampled(seed)
        first, second = (api.serialize(each.state) for each in (sampled, view.sampled(seed)))
        if first != second:
            raise api.fault("sample", differs(first, second))
        again, seat = sampled.view(observer), api.seats[observer]
        if (real := _shown(api, view)) != (drawn := _shown(api, again)):
            said = f"gives a state that looks different to {seat} ({_contrast(real, drawn)})"
            raise api.fault("sample", said)
        if view.rendered != again.rendered:
            contrast = _contrast(view.rendered, again.rendered)
            raise api.fault("render", f"shows {seat} more than its observation ({contrast})")


def encoding(position: PythonState, rng: Random) -> None:
    snapshot, api = position.snapshot, position.snapshot.api
    if snapshot.seat is not None and api.has("all_actions"):
        api.rows(snapshot.texts)
        if api.has("encode"):
            callbacks, view = (
                position.game.entry_points.for_learning(),
                snapshot.view(snapshot.seat),
            )
            first, second = (callbacks.encoded(view.observed(snapshot.seat)) for _ in range(2))
            if first != second:
                raise api.fault("encode", differs(str(first), str(second)))


# A later test may fail only because an earlier one does.
TESTS: dict[str, Callable[[PythonState, Random], None]] = {
    **{"serialisation": serialisation, "mutation": mutation, "repeatability": repeatability},
    **{"sampling": sampling, "encoding": encoding},
}
