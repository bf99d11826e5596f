"""Finding where a stored game stops playing as it did, and saying so.

A move's entry has an `outcome`, which a replay must reach again. Release 0.1.0 stored none, so its
games can be checked only for legal moves, the order of turns, and where they end.
"""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import replace

from kibitz.errors import KibitzError, RulesError
from kibitz.playtest.values import HashedValues
from kibitz.runtime.game import Game
from kibitz.runtime.value_readers import Reader, reader_for
from kibitz.server.database import TableSetup
from kibitz.server.journal import Difference, TableState
from kibitz.server.refusals import Json, Refusal, where_and_why


@functools.lru_cache(8)
def _reading(
    game: Game, names: tuple[str, ...], states: tuple[str, ...]
) -> tuple[Reader, HashedValues]:
    """A reader and a hasher of values. Tables share them, since they work only on what changed."""
    return reader_for(game, states), HashedValues(names)


def _outcome(table: TableState) -> Json:
    """What a replay must reach again: the record's hash, who is asked, and any result."""
    state, values = table.history.state, table.values
    assert values is not None
    reader, ledger = _reading(state.game, tuple(values["names"]), tuple(values["piece_states"]))
    try:
        ledger.update(reader.read(state))
    except KibitzError:
        reader.restart()
        raise
    result = [state.scores, state.returns, state.cut_off] if state.over else None
    return {"hash": ledger.hash, "over": state.over, "result": result, "asked": state.seat}


def with_outcome(entry: Json, after: TableState) -> tuple[Json, TableState]:
    """Adds the outcome to a new start or move. The first also names the values that are hashed."""
    if after.values is None:
        game, states = after.history.state.game, list(after.history.state.game.piece_states)
        values = {"names": reader_for(game, states).names, "piece_states": states}
        entry, after = {**entry, "values": values}, replace(after, values=values)
    return {**entry, "outcome": _outcome(after)}, after


def with_endings(journal: Sequence[Json], status: str) -> list[Json]:
    """Marks whether each old move ended the game. Only a finished table's last one did."""
    last = max((n for n, entry in enumerate(journal) if entry["type"] == "move"), default=None)
    played_out = status == "over" and not any(entry.get("ends") for entry in journal)
    return [
        {"outcome": {"over": n == last and played_out}, **entry}
        if entry["type"] == "move"
        else entry
        for n, entry in enumerate(journal)
    ]


def replayed(table: TableState, entry: Json) -> TableState:
    """Applies a stored entry, but stops play before a move that no longer does what it did."""
    table = replace(table, values=entry["values"]) if "values" in entry else table
    if entry["type"] not in ("start", "move"):
        is_later = table.difference and entry["type"] != "note"
        return (table.keeping(entry) if is_later else table).after(entry)
    if table.difference:
        return table.passing_over(entry)
    number = len(table.history.moves) + (entry["type"] == "move")
    try:
        why = _not_asked(table, entry)
        after = table if why else table.after(entry)
        then = entry.get("outcome", {})
        now = _outcome(after) if "hash" in then else {"over": after.history.state.over}
        why = why or _other_outcome(then, now)
    except RulesError as error:
        place = where_and_why(error)
        why = f"the rule at {place[0]} now fails: {place[1]}" if place else "a rule now fails"
    except KibitzError:  # whose text would show a hand
        why = f"what p{entry['seat'] + 1} played is no longer legal"
    if why:
        return replace(table, difference=Difference(number, why, number)).passing_over(entry)
    if then.get("asked") != now.get("asked"):
        made, why = len(after.history.moves), _other_turn(then["asked"], now["asked"])
        return replace(after, difference=Difference(made + 1, why, made))
    return after


def _not_asked(table: TableState, entry: Json) -> str | None:
    if entry["type"] == "start" or entry["seat"] in table.history.asked:
        return None
    asked = min(table.history.asked, default=None)
    return "the game is now over before it" if asked is None else _other_turn(entry["seat"], asked)


def _other_turn(then: int, now: int) -> str:
    return f"it was p{then + 1}'s turn, and is now p{now + 1}'s"


def _other_outcome(then: Json, now: Json) -> str | None:
    if then.get("over", now["over"]) != now["over"]:
        return "it now ends the game" if now["over"] else "it no longer ends the game"
    if then.get("hash") != now.get("hash"):
        return "it now leaves other pieces or values"
    return "it now gives another result" if then.get("result") != now.get("result") else None


def check_start(table: TableState, setup: TableSetup) -> None:
    """Refuses a table whose set-up differs, since none of it could be shown."""
    if (found := table.difference) and found.number == 0:
        cause = _cause(table.history.state.game, setup)
        reason = f"This game's set-up is no longer as it was: {found.why}. {cause}"
        raise Refusal("rules", reason, for_host=reason)


def remark(table: TableState, setup: TableSetup) -> str | None:
    """The notice for everybody at a table whose rules no longer play as they did, if any."""
    game, found = table.history.state.game, table.difference
    if found:
        later = " The later moves are kept." * any(each["type"] == "move" for each in found.later)
        stop = f"This game stops before move {found.number}, which no longer plays as it did"
        return f"{stop}: {found.why}. {_cause(game, setup)}{later}"
    if game.fingerprint == setup.fingerprint:
        return None
    if not table.is_checked:
        doubt = (
            "Only this game's moves were stored, so what is shown is how they play now: pieces, "
            "scores and the result may differ from those at the time."
        )
        return f"{_cause(game, setup)} {doubt}"
    if table.status == "playing":
        return f"{_cause(game, setup)} Every move so far plays as it did."
    return None


def _cause(game: Game, setup: TableSetup) -> str:
    if game.fingerprint != setup.fingerprint:
        changed = "Kibitz has changed how these rules play since the game began"
        fixes = "; ".join(game.fixes_since(setup.fingerprint) or game.fixes)
        return f"{changed}: {fixes}." if fixes else f"{changed}."
    if not game.has_rules:
        return "The module does not repeat itself; `kibitz check` says where."
    return "This version of Kibitz plays these rules differently."


def in_words(entries: Sequence[Json]) -> str:
    """Lists stored entries that cannot be replayed. It hides nothing, so the game must be over."""
    forms = {
        "move": 'p{number} played "{move}"',
        "unseal": "p{number} took back a sealed choice",
        "undo": "p{number} asked to go back to move {to}",
        "vote": "p{number} {vote}",
        "resign": "p{number} resigned",
        "note": '{by} noted "{text}"',
    }
    told = (
        forms[entry["type"]].format_map(
            entry
            | {"number": entry.get("seat", 0) + 1}
            | {"vote": "agreed" if entry.get("agree") else "declined"}
        )
        for entry in entries
        if entry["type"] in forms
    )
    return "; ".join(told)
