"""Turning a link's message into a change of the table, or a refusal, in a worker process."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from kibitz.errors import IllegalMove, KibitzError
from kibitz.playtest.resigning import still_in
from kibitz.server import messages, odds
from kibitz.server.history import answered
from kibitz.server.hosted_game import without_folders
from kibitz.server.journal import TableState, move_entry
from kibitz.server.notes import Note
from kibitz.server.refusals import Json, Refusal
from kibitz.server.replica import Replica, TableChange, TableOverview, entry_after, timed

_QUICK_READ = 400  # answers tried; about 10 ms


@dataclass(frozen=True)
class HalfMade:
    turn: int = -1
    answers: Sequence[int] = ()
    picks: Sequence[str] = ()


Handled = TableChange | HalfMade


def begin(
    new_table: messages.NewTable, notes: Sequence[Note], notice: str | None, replica: Replica
) -> tuple[list[Json], TableOverview]:
    """Makes the journal of a new table, with any opening moves and notes."""
    steps: list[tuple[Json, TableState]] = []
    try:
        if new_table.position is not None and new_table.record is None:  # refuses an impossible one
            replica.loaded.game.start(replica.setup.seed, position=new_table.position)
        start = {"type": "start", "timer": new_table.timer, "notice": notice}
        steps.append(entry_after(replica.table, start))
        for text in new_table.moves:
            if not (table := steps[-1][1]).history.asked:
                raise IllegalMove(f'"{text}" is not legal: the game is over.')
            seat, state = min(table.history.asked.items())
            answers = state.read_move(text).answers
            steps.append(entry_after(table, move_entry(seat, answers, answered(state, answers))))
    except IllegalMove as error:
        raise Refusal("illegal", f"Move {len(steps)}: {error}") from None
    except KibitzError as error:  # no secret is worth keeping at a table that will not be made
        files = replica.loaded.copy, replica.loaded.original
        raise Refusal("rules", without_folders(error, *files)) from None
    for each in notes:
        steps.append(entry_after(steps[-1][1], each.entry()))
    return replica.begin(steps)


def _playing(seat: int, replica: Replica) -> TableState:
    table = replica.in_play()
    if seat in table.resigned:
        raise Refusal("not_now", "You have resigned.")
    return table


def answer(seat: int, turn: int, answers: Sequence[int], replica: Replica) -> Handled:
    _playing(seat, replica)
    after = answered(replica.asked(seat, turn), answers)
    if after.mid_move or not answers:
        return HalfMade(turn, answers=answers)
    return replica.move(seat, answers, after)


def _answers(seat: int, message: messages.AnswerMessage, replica: Replica) -> Handled:
    return answer(seat, message.turn, message.answers, replica)


def move(seat: int, message: messages.MoveMessage, replica: Replica) -> Handled | None:
    """Plays a move given as text. None if it is not quickly found, which leaves it to `read`."""
    view = replica.asked(seat, message.turn).view(seat)
    found = view.read_move_quickly(message.move, _QUICK_READ)
    return answer(seat, message.turn, found.answers, replica) if found else None


def read(seat: int, message: messages.MoveMessage, replica: Replica) -> Sequence[int]:
    """Finds a move's answers from its text, on a view, so that no refusal depends on a secret."""
    return replica.asked(seat, message.turn).view(seat).read_move(message.move).answers


def draft(seat: int, message: messages.DraftMessage, replica: Replica) -> HalfMade:
    replica.asked(seat, message.turn)
    return HalfMade(message.turn, picks=message.picks)


def odds_of(seat: int, message: messages.OddsMessage, replica: Replica) -> Json | None:
    return odds.of_move(replica.asked(seat, message.turn).view(seat), message.move)


def bots_move(entry: Json, turn: int, replica: Replica) -> TableChange:
    replica.asked(entry["seat"], turn)
    if replica.table.proposal:
        raise Refusal("stale", "An undo is being decided.")
    return replica.change(timed(entry))


def undo_target(seat: int, replica: Replica) -> int | None:
    """The move count that the seat may ask to go back to; None for its own sealed choice."""
    table = _playing(seat, replica)
    if any(made.seat == seat for made in table.history.sealed):
        return None
    if table.proposal:
        raise Refusal("not_now", "An undo has already been asked for.")
    moves = table.history.moves
    own = next((n for n in reversed(range(len(moves))) if moves[n].seat == seat), None)
    if own is None:
        raise Refusal("not_now", "You have made no move to take back.")
    for number in range(own, len(moves)):
        if showed := moves[number].showed:
            raise Refusal("not_now", f"Move {number + 1} {showed}, so it cannot be taken back.")
    return own


def undo(
    seat: int, message: messages.UndoMessage, connected: Collection[int], replica: Replica
) -> TableChange:
    if message.move_count != len(replica.table.history.moves):
        raise Refusal("stale", "The game has moved on since you asked for that undo.")
    if (target := undo_target(seat, replica)) is None:
        return replica.change({"type": "unseal", "seat": seat})
    absent = sorted(replica.table.people.difference(connected, [seat]))
    return replica.change({"type": "undo", "seat": seat, "to": target, "absent": absent})


def go_on_without(seat: int, replica: Replica) -> TableChange | None:
    """Stops an undo from waiting for a seat whose person has left."""
    proposal = replica.in_play().proposal
    if proposal and seat in proposal.waiting:
        return replica.change({"type": "absent", "seats": [seat]})
    return None


def vote(seat: int, message: messages.VoteMessage, replica: Replica) -> TableChange:
    proposal = replica.table.proposal
    if seat in replica.table.resigned:
        raise Refusal("not_now", "You have resigned.")
    if proposal is None or proposal.id != message.proposal:
        raise Refusal("stale", "That undo is no longer being asked for.")
    if message.agree and seat not in proposal.waiting:
        raise Refusal("not_now", "You have already agreed.")
    return replica.change({"type": "vote", "seat": seat, "agree": message.agree})


def note(author: str, message: messages.NoteMessage, replica: Replica) -> TableChange:
    table, made = replica.table, len(replica.table.history.moves)
    written = Note(max(1, made) if message.number is None else message.number, author, message.text)
    if message.number is not None and message.undos is not None:
        for taken_back in table.undos[message.undos :]:  # while it was being typed
            written = taken_back.moved(written)
    last = max(1, made + (table.status == "playing"))
    if not 0 <= written.number <= last:
        raise Refusal("not_found", f"A note goes on a move from 0 to {last}, not {written.number}.")
    return replica.change(written.entry())


def resign(seat: int, message: messages.ResignMessage, replica: Replica) -> TableChange:
    """Resigns a seat, and its bot partners if no person is left on their side."""
    table, game = _playing(seat, replica), replica.loaded.game
    left = still_in(table.history.state, table.resigned)
    if seat not in left:
        raise Refusal("not_now", "You are already out of the game.")
    partners = left.intersection(game.sides[game.side_of[seat]]) - {seat}
    seats = {seat} if partners & table.people else {seat, *partners}
    left -= seats
    is_won = len(game.sides) > 1 and len({game.side_of[each] for each in left}) == 1
    ends = is_won or not left & table.people
    return replica.change({"type": "resign", "seat": seat, "seats": sorted(seats), "ends": ends})


def give_seat(entry: Json, replica: Replica) -> TableChange:
    table = replica.in_play()
    if entry["seat"] in table.resigned:
        why = f"{table.names[entry['seat']]} has resigned, so a bot plays that seat to the end."
        raise Refusal("not_now", why)
    return replica.change(entry)


def set_timer(seconds: float | None, replica: Replica) -> TableChange:
    replica.in_play()
    return replica.change({"type": "timer", "seconds": seconds})


def rename(seat: int, message: messages.RenameMessage, replica: Replica) -> TableChange:
    return replica.change({"type": "name", "seat": seat, "name": message.name})


FOR_SEATS: dict[type, Callable[..., object]] = {
    messages.AnswerMessage: _answers,
    messages.MoveMessage: move,
    messages.DraftMessage: draft,
    messages.VoteMessage: vote,
    messages.RenameMessage: rename,
    messages.ResignMessage: resign,
}
