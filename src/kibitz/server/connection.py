"""One WebSocket at a table: it answers every message, and pushes every change."""

from __future__ import annotations

import asyncio
import contextlib
import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from fastapi import WebSocket, WebSocketDisconnect

from kibitz.server import frames, handlers, messages, panels
from kibitz.server.frames import TableFrame, Viewer
from kibitz.server.handlers import HalfMade
from kibitz.server.links import Link
from kibitz.server.pools import PooledWorker, QueueKey
from kibitz.server.refusals import Json, Refusal, encode, refusal_for
from kibitz.server.replica import Replica
from kibitz.server.table import GIVEN_AWAY, LiveTable, Watcher
from kibitz.server.tables import TableRegistry


async def send(socket: WebSocket, frame: Json | str) -> None:
    """Sends a frame, unless the client has gone, which its reader will notice."""
    text = frame if isinstance(frame, str) else encode(frame)
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):
        await socket.send_text(text)


async def refuse_and_close(socket: WebSocket, error: Exception) -> None:
    refusal = refusal_for(error)
    await send(socket, {"type": "refused", "id": None, **refusal.to_json()})
    with contextlib.suppress(WebSocketDisconnect, RuntimeError):
        await socket.close(4000 + refusal.status)


def wants(socket: WebSocket, name: str) -> bool:
    return socket.query_params.get(name, "") not in ("0", "")


@contextlib.contextmanager
def heartbeat(socket: WebSocket, seconds: float) -> Iterator[None]:
    """Sends a `beat` every so often, if asked to, since a page cannot see a WebSocket's pings."""

    async def beat() -> None:
        while wants(socket, "beat"):
            await send(socket, {"type": "beat", "seconds": seconds})
            await asyncio.sleep(seconds)

    beating = asyncio.create_task(beat())
    try:
        yield
    finally:
        beating.cancel()


class Connection:
    def __init__(
        self, socket: WebSocket, registry: TableRegistry, table: LiveTable, link: Link
    ) -> None:
        self._socket, self._registry, self._table, self._link = socket, registry, table, link
        self._rate_limit = registry.rate_limit(link.token, "messages")
        scenes, moves = wants(socket, "scene"), wants(socket, "moves")
        self._viewer = Viewer(link.name, link.seat, link.review_token, scenes, moves)
        self._watcher, self._replicas, self._limits = Watcher(link), table.replicas, table.limits
        self._sending = asyncio.Lock()  # so that an `ack` comes before the `table` it caused
        self._pushed = asyncio.Event()

    async def serve(self) -> None:
        info = await self._replicas.workers.info()
        self._table.join(self._watcher)
        tasks: list[asyncio.Task[None]] = []
        try:
            url, scenes = self._registry.settings.friends_url, self._viewer.scenes
            await send(self._socket, frames.welcome(self._link, info, url, scenes=scenes))
            jobs = [self._listen, self._push]
            jobs += [self._push_panels] * (self._link.role == "observer")
            tasks = [asyncio.create_task(job()) for job in jobs]
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        finally:
            for task in tasks:
                task.cancel()
            self._table.leave(self._watcher)

    async def _push(self) -> None:
        """Sends the table after each change. A slow client skips to the latest."""
        key = QueueKey(self._replicas.number, self._link.name)
        while await self._watcher.changed.wait():
            async with self._sending:
                drawn = await self._replicas.workers.play.run(key, self._draw)
                if isinstance(drawn.frame, str) or await self._list_moves(drawn.frame["request"]):
                    self._viewer = replace(self._viewer, told=drawn.settled_at)
                    self._check_seat()
                    await send(self._socket, drawn.frame)
            self._pushed.set()

    def _check_seat(self) -> None:
        if self._link.is_revoked:
            raise Refusal("forbidden", GIVEN_AWAY)

    async def _draw(self, worker: PooledWorker) -> TableFrame:
        self._watcher.changed.clear()
        table = self._table
        viewer = replace(
            self._viewer,
            connected=table.connected,
            failure=table.failure,
            timer=table.timer,
            has_rematch=bool(table.listing.rematch) and not self._link.is_lasting,
        )
        return await self._replicas.call(worker, viewer.draw, self._limits.rules)

    async def _list_moves(self, request: Json) -> bool:
        """Adds a long list of moves to a request. False if a newer frame is already due."""
        assert self._link.seat is not None
        try:
            listing = partial(frames.many_moves, self._link.seat, request)
            request["moves"] = await self._replicas.analyse(listing, self._link.name)
        except Refusal:
            if not self._watcher.changed.is_set():
                raise
            return False
        return True

    async def _push_panels(self) -> None:
        shown = None
        while await self._pushed.wait():
            self._pushed.clear()
            if self._viewer.told != shown:
                shown = self._viewer.told
                frame = await self._replicas.analyse(panels.frame, self._link.name)
                await send(self._socket, frame)

    async def _listen(self) -> None:
        while (received := await self._socket.receive())["type"] == "websocket.receive":
            data = received.get("bytes") or (received.get("text") or "").encode()
            async with self._sending:
                try:
                    reply = {"type": "ack", **await self._do(self._read(data))}
                except Exception as error:
                    reply = {"type": "refused", **refusal_for(error).to_json()}
                self._check_seat()  # even a refusal may tell of the hand
                its_id = _id_of(data) if len(data) <= self._limits.message_bytes else None
                await send(self._socket, {"type": reply["type"], "id": its_id, **reply})
            # Waiting messages are handed over without a pause, which would starve other tables.
            await asyncio.sleep(0.002 if reply.get("code") == "too_fast" else 0)

    def _read(self, data: bytes) -> messages.Message:
        self._rate_limit.spend("messages")
        if len(data) > (most := self._limits.message_bytes):
            raise Refusal("too_large", f"A message may have {most:,} bytes at most.")
        return messages.read(messages.MESSAGE, data)

    async def _do(self, message: messages.Message) -> Json:
        link, seat, analyse = self._link, self._link.seat, self._replicas.analyse
        said = f"{link.name}{'+' * link.holder} {message.model_dump_json()}".encode()
        key = None if message.id is None else hashlib.sha256(said).hexdigest()[:24]
        if self._table.has_done(key):
            return {}
        if isinstance(message, messages.OddsMessage) and seat is not None:
            return {"odds": await analyse(partial(handlers.odds_of, seat, message), link.name)}
        if isinstance(message, messages.RematchMessage) and link.role != "spectator":
            return await self._rematch(message)
        enter = partial(self._table.enter, is_wanted=lambda: not link.is_revoked)
        decided = await enter(self._decision(message), key, link.name)
        is_unread = decided is None and not self._table.has_done(key)
        if is_unread and isinstance(message, messages.MoveMessage) and seat is not None:
            answers = await analyse(partial(handlers.read, seat, message), link.name)
            answering = partial(handlers.answer, seat, message.turn, answers)
            decided = await enter(answering, key, link.name)
        if isinstance(decided, HalfMade):
            self._viewer = replace(self._viewer, half_made=decided)
            self._watcher.changed.set()
        return {}

    async def _rematch(self, message: messages.RematchMessage) -> Json:
        status = self._table.listing.progress.status
        if status == "playing":
            raise Refusal("not_now", "The game is not over yet.")
        if status == "closed" and self._link.role != "observer":
            raise Refusal("forbidden", "The host closed this table, so only they can start again.")
        await self._registry.rematch(self._table, rotate=message.rotate)
        self._watcher.changed.set()
        return {}

    def _decision(self, message: messages.Message) -> Callable[[Replica], object]:
        link, seat = self._link, self._link.seat
        if isinstance(message, messages.NoteMessage) and link.role != "spectator":
            return partial(handlers.note, link.name, message)
        if isinstance(message, messages.UndoMessage) and seat is not None:
            return partial(handlers.undo, seat, message, self._table.connected)
        if seat is not None and type(message) in handlers.FOR_SEATS:
            return partial(handlers.FOR_SEATS[type(message)], seat, message)
        raise Refusal("forbidden", f"This is the {link.role}'s link, which cannot do that.")


def _id_of(data: bytes) -> int | str | None:
    """A message's id, even if the message is malformed, so that its refusal can name it."""
    try:
        found = json.loads(data)["id"]
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return found if type(found) in (int, str) and len(str(found)) <= messages.LONGEST_ID else None
