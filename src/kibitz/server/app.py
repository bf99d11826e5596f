"""The server's HTTP and WebSocket routes."""

from __future__ import annotations

import asyncio
import contextlib
import io
import mimetypes
import re
import secrets
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import segno
from fastapi import FastAPI, Query, Request, Response, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import Scope

from kibitz.errors import KibitzError
from kibitz.server import bots, handlers, messages, records, review, rule_changes
from kibitz.server.connection import Connection, heartbeat, refuse_and_close, send, wants
from kibitz.server.guard import RequestGuard
from kibitz.server.jobs import Result
from kibitz.server.links import Listing
from kibitz.server.lobby import LOOK_AT_FILES
from kibitz.server.lobby_feed import LobbyFeed
from kibitz.server.refusals import Json, Refusal, encode, refusal_for
from kibitz.server.reviews import Reviewed, Reviews
from kibitz.server.tables import TableRegistry

STATIC = Path(__file__).parent / "static"
_HOST_PROTOCOL = "host."  # and the token: a page's WebSocket can set no other header
_HOST_ONLY = "That needs the host's link, which `kibitz serve` printed."
_LINKED = re.compile(r"/api/(?:tables|reviews)/([^/]+)")
# Windows takes these from its registry, where a script is often "text/plain", which no page runs.
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def make_app(registry: TableRegistry) -> FastAPI:
    for ending, kind in _TYPES.items():
        mimetypes.add_type(kind, f".{ending}")
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    routes = _Routes(registry)
    app.add_middleware(RequestGuard, settings=registry.settings, token_of=routes.token_of)
    for failure in (KibitzError, RequestValidationError, HTTPException, ClientDisconnect, 500):
        app.add_exception_handler(failure, _refuse)
    for path, name in (("/", "lobby"), ("/t/{token}", "table"), ("/review/{token}", "review")):
        app.get(path)(_page(name))
    app.mount("/static", StaticFiles(directory=STATIC, check_dir=False))
    app.get("/api/lobby")(routes.lobby)
    app.get("/api/games/{game_id}")(routes.game)
    app.post("/api/tables")(routes.create)
    app.get("/api/tables/{token}")(routes.table)
    app.get("/api/tables/{token}/qr")(routes.qr_code)
    app.post("/api/tables/{token}/seats/{seat}")(routes.give_seat)
    app.post("/api/tables/{token}/timer")(routes.set_timer)
    app.get("/api/tables/{token}/record")(routes.record)
    app.post("/api/tables/{token}/close")(routes.close)
    app.post("/api/reviews")(routes.upload)
    app.get("/api/reviews/{token}")(routes.review)
    app.get("/api/reviews/{token}/steps/{number}")(routes.step)
    app.get("/api/reviews/{token}/judgements")(routes.judgements)
    app.get("/api/reviews/{token}/changes")(routes.changes)
    app.websocket("/ws/lobby")(routes.watch_lobby)
    app.websocket("/ws/{token}")(routes.connect)
    return app


def _page(name: str) -> Callable[[], Awaitable[Response]]:
    async def page() -> Response:
        return FileResponse(STATIC / f"{name}.html")

    return page


def _json(body: Json | str, status: int = 200) -> Response:
    text = body if isinstance(body, str) else encode(body)
    return Response(text, status, media_type="application/json")


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        code = "not_found" if error.status_code == 404 else "malformed"
        return _json(Refusal(code, f"{error.detail}.").to_json(), error.status_code)
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        error = Refusal("malformed", f'"{fault["loc"][-1]}": {fault["msg"]}.')
    if isinstance(error, ClientDisconnect):
        error = Refusal("malformed", "The request was cut short.")
    refusal = refusal_for(error)
    if refusal.for_host and getattr(request.state, "is_admitted", False):
        refusal = Refusal(refusal.code, refusal.for_host)
    return _json(refusal.to_json(), refusal.status)


class _Routes:
    def __init__(self, registry: TableRegistry) -> None:
        self._registry, self._limits = registry, registry.settings.limits
        self._reviews = Reviews(registry)
        self._lobbies: Counter[bool] = Counter()
        self._lookups: Counter[str] = Counter()  # under way, by token

    def _is_host(self, caller: HTTPConnection) -> bool:
        token = self._registry.database.host_token
        given = [caller.headers.get("authorization", ""), *caller.scope.get("subprotocols", ())]
        wanted = (f"Bearer {token}", f"{_HOST_PROTOCOL}{token}")
        return any(secrets.compare_digest(a.encode(), b.encode()) for a in given for b in wanted)

    def token_of(self, scope: Scope) -> str | None:
        """The host's token or a link's, if the request has shown a true one."""
        if self._is_host(HTTPConnection(scope)):
            return self._registry.database.host_token
        token = found[1] if (found := _LINKED.match(scope["path"])) else ""
        return token if token in self._registry.links or self._reviews.is_upload(token) else None

    def _may_create(self, caller: HTTPConnection) -> bool:
        return self._registry.settings.is_private or self._is_host(caller)

    def _admit(self, caller: HTTPConnection) -> None:
        """Refuses a caller who may not see the games on offer, or the lines of their mistakes."""
        if not self._may_create(caller):
            raise Refusal("forbidden", _HOST_ONLY)
        caller.state.is_admitted = True

    async def _body(self, request: Request) -> bytes:
        body, most = bytearray(), self._limits.upload_bytes
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                raise Refusal("too_large", f"A request may have {most:,} bytes at most.")
        return bytes(body)

    async def lobby(self, request: Request) -> Response:
        registry, is_host, may_create = (
            self._registry,
            self._is_host(request),
            self._may_create(request),
        )
        return _json(
            {
                **{"protocol": messages.PROTOCOL, "url": registry.settings.friends_url},
                **{"host": is_host, "may_create": may_create},
                "games": await registry.lobby.summaries() if may_create else [],
                "tables": [each.describe() for each in registry.listings[::-1] if is_host],
            }
        )

    async def game(self, request: Request, game_id: str, players: int | None = None) -> Response:
        self._admit(request)
        return _json(await self._registry.lobby.game(game_id).details(players))

    async def create(self, request: Request) -> Response:
        self._admit(request)
        new_table = messages.read(messages.NEW_TABLE, await self._body(request))
        if new_table.seed is not None and not self._is_host(request):
            raise Refusal("forbidden", "Only the host may fix the deal.")
        return _json((await self._registry.create(new_table)).describe(), 201)

    def _hosted(self, request: Request, token: str) -> Listing:
        """The table at a link, for its host: whoever may make tables and has all of its links."""
        link = self._registry.link(token)
        if not (self._is_host(request) or (self._may_create(request) and link.role == "observer")):
            raise Refusal("forbidden", _HOST_ONLY)
        return link.listing

    async def table(self, request: Request, token: str) -> Response:
        listing = self._hosted(request, token)
        offered = []
        if listing.progress.status == "playing":
            with contextlib.suppress(Refusal):  # a table whose rules no longer load has links too
                offered = await bots.offered((await self._registry.table(listing)).replicas.workers)
        return _json({**listing.describe(), "bots": offered})

    async def give_seat(self, request: Request, token: str, seat: str) -> Response:
        listing = self._hosted(request, token)
        seats = [f"p{n + 1}" for n in range(len(listing.occupants))]
        if seat not in seats:
            raise Refusal("not_found", f'The seats are {", ".join(seats)}, not "{seat[:40]}".')
        to = messages.read(messages.NEW_SEAT, await self._body(request))
        await asyncio.shield(self._registry.give_seat(listing, seats.index(seat), to))
        return _json(listing.describe())

    async def set_timer(self, request: Request, token: str) -> Response:
        listing = self._hosted(request, token)
        seconds = messages.read(messages.NEW_TIMER, await self._body(request)).seconds
        table = await self._registry.table(listing)
        await table.open()
        await table.enter(partial(handlers.set_timer, seconds), None, "host")
        return _json(listing.describe())

    async def qr_code(
        self, request: Request, token: str, page: Literal["t", "review"] = "t"
    ) -> Response:
        self._registry.link(token)
        base = self._registry.settings.friends_url or str(request.base_url).rstrip("/")
        picture, code = io.BytesIO(), segno.make_qr(f"{base}/{page}/{token}", error="m")
        code.save(picture, kind="png", scale=8)
        return Response(picture.getvalue(), media_type="image/png")

    async def record(self, request: Request, token: str) -> Response:
        listing = self._registry.link(token).listing
        data = await self._analyse(request, token, records.record_of)
        name = f"{listing.setup.game}-{listing.id}.jsonl".encode("ascii", "replace").decode()
        headers = {"content-disposition": f'attachment; filename="{name}"'}
        return Response(data, media_type="application/jsonl", headers=headers)

    async def close(self, token: str) -> Response:
        link = self._registry.link(token)
        if link.role != "observer":
            raise Refusal("forbidden", "Only the observer's link can close a table.")
        await (await self._registry.table(link.listing)).close()
        return _json(link.listing.describe())

    async def upload(self, request: Request) -> Response:
        self._admit(request)
        token = await self._reviews.upload(
            await self._body(request), is_host=self._is_host(request)
        )
        return _json({"token": token, "link": f"/review/{token}"}, 201)

    async def review(self, request: Request, token: str, *, wait: bool = True) -> Response:
        async with self._looking_up(request, token) as (found, caller):
            summary = await found.replicas.analyse(review.summary, caller)
            if wait:
                await found.judgements.extend_for(found.replicas, self._limits.judging)
            # The summary is in JSON already, since pictures make it large.
            return _json(f"{summary[:-1]},{encode(found.judgements.progress())[1:]}")

    async def judgements(
        self,
        request: Request,
        token: str,
        known: Annotated[int, Query(ge=0)] = 0,
        first: int = 1,
    ) -> Response:
        async with self._looking_up(request, token) as (found, _):
            if known >= found.judgements.progress()["judged"]:
                await found.judgements.extend(found.replicas, first)
            return _json(found.judgements.to_json(known))

    async def changes(self, request: Request, token: str) -> Response:
        async with self._looking_up(request, token) as (found, _):
            changes = await rule_changes.describe(self._registry.lobby, found.rules)
            return _json({"changes": changes})

    async def step(
        self,
        request: Request,
        token: str,
        number: int,
        seat: str | None = None,
        instead: Annotated[str | None, Query(max_length=2000)] = None,
    ) -> Response:
        job = partial(review.step, number, seat, instead)
        return _json(await self._analyse(request, token, job))

    async def _analyse(self, request: Request, token: str, job: Callable[[Any], Result]) -> Result:
        async with self._looking_up(request, token) as (found, caller):
            return await found.replicas.analyse(job, caller)

    @contextlib.asynccontextmanager
    async def _looking_up(
        self, request: Request, token: str
    ) -> AsyncIterator[tuple[Reviewed, str]]:
        """An upload or a finished game, and who asks, within the link's limit on look-ups."""
        caller = self.token_of(request.scope) or ""
        if self._lookups[caller] >= (most := self._limits.lookups):
            raise Refusal("too_many", f"This link has {most} look-ups under way; wait for them.")
        self._lookups[caller] += 1
        try:
            yield await self._reviews.find(token), caller
        finally:
            self._lookups -= Counter([caller])

    async def connect(self, socket: WebSocket, token: str) -> None:
        await socket.accept()
        try:
            earlier = re.fullmatch(r"[0-9]{1,18}", socket.query_params.get("rematches", ""))
            link = self._registry.link(token, int(earlier[0]) if earlier else None)
            self._registry.rate_limit(token, "connections").spend("connections")
            with heartbeat(socket, self._limits.heartbeat):
                table = await self._registry.table(link.listing)
                await table.open()
                await Connection(socket, self._registry, table, link).serve()
        except Exception as error:
            await refuse_and_close(socket, error)

    async def watch_lobby(self, socket: WebSocket) -> None:
        offered = (each for each in socket.scope["subprotocols"] if each.startswith(_HOST_PROTOCOL))
        await socket.accept(next(offered, None))
        is_host = self._is_host(socket)
        try:
            self._admit(socket)
            if self._lobbies[is_host] >= self._limits.watchers:
                raise Refusal("too_many", "Too many lobbies are open.")
        except Refusal as refusal:
            return await refuse_and_close(socket, refusal)
        self._lobbies[is_host] += 1
        observers = socket.query_params.get("tables", "").split(",")
        lists_all = is_host and wants(socket, "tables")
        feed = LobbyFeed(self._registry, lambda each: lists_all or each.setup.observer in observers)
        leaving = asyncio.create_task(socket.receive())  # a client has nothing to say
        try:
            with heartbeat(socket, self._limits.heartbeat):
                while not leaving.done():
                    for frame in await feed.news():
                        await send(socket, frame)
                    await asyncio.wait([leaving], timeout=LOOK_AT_FILES)
        finally:
            leaving.cancel()
            self._lobbies[is_host] -= 1
