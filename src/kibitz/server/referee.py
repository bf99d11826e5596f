"""From what a link asks for to an entry of the journal, or a refusal."""

from __future__ import annotations

from kibitz.engine.state import State
from kibitz.server import messages
from kibitz.server.journal import Note, Sitting
from kibitz.server.refusals import Json, Refusal


def in_play(sitting: Sitting) -> None:
    if sitting.status != "playing":
        raise Refusal("not_now", "The game is over.")


def asked(sitting: Sitting, seat: int, turn: int) -> State:
    """The state in which the seat has the request that it means."""
    in_play(sitting)
    if turn != sitting.play.turn(seat):
        raise Refusal("stale", "The game has moved on since you were asked that.")
    if seat not in sitting.play.asked:
        raise Refusal("not_now", "It is not your turn.")
    return sitting.play.asked[seat]


def undo_target(sitting: Sitting, seat: int) -> int | None:
    """The move count that the seat may ask to go back to; None for its own sealed choice."""
    in_play(sitting)
    if any(made.seat == seat for made in sitting.play.sealed):
        return None
    if sitting.proposal:
        raise Refusal("not_now", "An undo has already been asked for.")
    moves = sitting.play.moves
    own = next((n for n in reversed(range(len(moves))) if moves[n].seat == seat), None)
    if own is None:
        raise Refusal("not_now", "You have made no move to take back.")
    for number in range(own, len(moves)):
        if showed := moves[number].showed:
            raise Refusal("not_now", f"Move {number + 1} {showed}, so it cannot be taken back.")
    return own


def undo(sitting: Sitting, seat: int, message: messages.Undo) -> Json:
    if message.move_count != len(sitting.play.moves):
        raise Refusal("stale", "The game has moved on since you asked for that undo.")
    if (target := undo_target(sitting, seat)) is None:
        return {"type": "unseal", "seat": seat}
    return {"type": "undo", "seat": seat, "to": target}


def vote(sitting: Sitting, seat: int, message: messages.Vote) -> Json:
    proposal = sitting.proposal
    if proposal is None or proposal.id != message.proposal:
        raise Refusal("stale", "That undo is no longer being asked for.")
    if message.agree and seat not in proposal.waiting:
        raise Refusal("not_now", "You have already agreed.")
    return {"type": "vote", "seat": seat, "agree": message.agree}


def note(sitting: Sitting, author: str, message: messages.Note) -> Json:
    made = len(sitting.play.moves)
    number = max(1, made) if message.number is None else message.number
    last = max(1, made + (sitting.status == "playing"))
    if not 1 <= number <= last:
        raise Refusal("not_found", f"A note goes on a move from 1 to {last}, not {number}.")
    return Note(number, author, message.text).entry()


def rename(sitting: Sitting, seat: int, message: messages.Rename) -> Json:
    return {"type": "name", "seat": seat, "name": message.name}
