"""One WebSocket at a table: it answers every message, and pushes every change."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import hashlib
import json
from collections.abc import Callable, Sequence

from fastapi import WebSocket, WebSocketDisconnect

from kibitz.engine.state import State
from kibitz.server import messages, odds, panels, referee, spelling
from kibitz.server.frames import Feed, HalfMade
from kibitz.server.guard import Allowance
from kibitz.server.journal import Sitting, move_entry
from kibitz.server.play import answered
from kibitz.server.refusals import Json, Refusal, refusal_for
from kibitz.server.table import Link, Table, Watcher

encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


async def send(socket: WebSocket, frame: Json) -> None:
    """A client that has gone is noticed by whoever is reading from it."""
    text = encode(frame)
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):
        await socket.send_text(text)


async def turn_away(socket: WebSocket, error: Exception) -> None:
    refusal = refusal_for(error)
    await send(socket, {"type": "refused", "id": None, **refusal.to_json()})
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):
        await socket.close(4000 + refusal.status)


class Connection:
    def __init__(self, socket: WebSocket, table: Table, link: Link, allowance: Allowance) -> None:
        self._socket, self._table, self._link, self._allowance = socket, table, link, allowance
        wanted = {name for name, value in socket.query_params.items() if value not in ("0", "")}
        self._feed, self._lists_moves = (
            Feed(table, link, scenes="scene" in wanted),
            "moves" in wanted,
        )
        self._watcher, self._workers = Watcher(link), table.services.workers
        self._most_bytes = table.services.settings.limits.message_bytes
        self._speaking = asyncio.Lock()  # so that an `ack` comes before the `table` it caused
        self._pushed = asyncio.Event()

    async def serve(self) -> None:
        self._table.join(self._watcher)
        tasks: list[asyncio.Task[None]] = []
        try:
            await send(self._socket, self._feed.welcome())
            jobs = [
                self._listen,
                self._push,
                *[self._push_panels] * (self._link.role == "observer"),
            ]
            tasks = [asyncio.create_task(job()) for job in jobs]
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        finally:
            for task in tasks:
                task.cancel()
            self._table.leave(self._watcher)

    async def _push(self) -> None:
        """Nothing queues up for a slow client: it gets the table as it is when it can take it."""
        while await self._watcher.changed.wait():
            await self._workers.frames.wait()
            async with self._speaking:
                self._watcher.changed.clear()
                frame = self._feed.table()
                if self._lists_moves and self._feed.asked:
                    listed = await spelling.whole_moves(self._feed.asked, self._workers.moves)
                    frame["request"]["moves"] = listed
                await send(self._socket, frame)
            self._pushed.set()

    async def _push_panels(self) -> None:
        table, shown = self._table, None
        while await self._pushed.wait():
            self._pushed.clear()
            if (play := table.sitting.play).settled_at != shown:
                studying = functools.partial(panels.frame, table, play)
                frame = await self._workers.studies.run(studying)
                shown = play.settled_at
                await send(self._socket, frame)

    async def _listen(self) -> None:
        while (received := await self._socket.receive())["type"] == "websocket.receive":
            data = received.get("bytes") or (received.get("text") or "").encode()
            async with self._speaking:
                try:
                    reply = {"type": "ack", **await self._do(self._read(data))}
                except Exception as error:
                    reply = {"type": "refused", **refusal_for(error).to_json()}
                its_id = _id_of(data) if len(data) <= self._most_bytes else None
                await send(self._socket, {"type": reply["type"], "id": its_id, **reply})
            # Waiting messages are handed over without a pause, which would starve other tables.
            await asyncio.sleep(0.002 if reply.get("code") == "too_fast" else 0)

    def _read(self, data: bytes) -> messages.Message:
        self._allowance.spend("messages")
        if len(data) > self._most_bytes:
            raise Refusal("too_large", f"A message may have {self._most_bytes:,} bytes at most.")
        return messages.read(messages.MESSAGE, data)

    async def _do(self, message: messages.Message) -> Json:
        link, seat = self._link, self._link.seat
        said = f"{link.name} {message.model_dump_json()}".encode()
        key = None if message.id is None else hashlib.sha256(said).hexdigest()[:24]
        if self._table.has_done(key):
            return {}
        decide: Callable[[Sitting], Json] | None
        if isinstance(message, messages.Note) and link.role != "spectator":
            decide = functools.partial(referee.note, author=link.name, message=message)
        elif seat is None or isinstance(message, messages.Note):
            raise Refusal("forbidden", f"This is the {link.role}'s link, which cannot do that.")
        elif isinstance(message, messages.Rename):
            decide = functools.partial(referee.rename, seat=seat, message=message)
        elif isinstance(message, messages.Undo):
            decide = functools.partial(referee.undo, seat=seat, message=message)
        elif isinstance(message, messages.Vote):
            decide = functools.partial(referee.vote, seat=seat, message=message)
        else:
            state = referee.asked(self._table.sitting, seat, message.turn)
            if isinstance(message, messages.Odds):
                working = functools.partial(odds.of_move, state.view(seat), message.move)
                return {"odds": await self._workers.odds.run(working, lane=self._table.lanes[seat])}
            decide = await self._moving(state, seat, message)
        if decide:
            with self._workers.frames.held():
                await self._table.enter(decide, key, link.name)
        return {}

    async def _moving(
        self, state: State, seat: int, message: messages.Move | messages.Answer | messages.Draft
    ) -> Callable[[Sitting], Json] | None:
        """None for a move that is only half made."""
        if isinstance(message, messages.Draft):
            self._show(HalfMade(message.turn, picks=message.picks))
            return None
        answers: Sequence[int]
        if isinstance(message, messages.Move):
            crew, lane = self._workers.moves, self._table.lanes[seat]
            answers = await spelling.answers_of(state.view(seat), message.move, crew, lane)
        else:
            answers = message.answers
        after = answered(state, answers)
        if after.mid_move or not answers:
            self._show(HalfMade(message.turn, answers=answers))
            return None

        def if_still_asked(sitting: Sitting) -> Json:
            referee.asked(sitting, seat, message.turn)
            return move_entry(seat, answers, after)

        return if_still_asked

    def _show(self, half_made: HalfMade) -> None:
        self._feed.half_made = half_made
        self._watcher.changed.set()


def _id_of(data: bytes) -> int | str | None:
    """Found even in a message that is refused, so that its sender knows which."""
    try:
        found = json.loads(data)["id"]
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return found if type(found) in (int, str) and len(str(found)) <= messages.LONGEST_ID else None
