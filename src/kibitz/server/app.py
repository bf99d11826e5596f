"""The routes."""

from __future__ import annotations

import asyncio
import functools
import mimetypes
import secrets
from collections import Counter, OrderedDict
from collections.abc import Awaitable, Callable
from pathlib import Path

from fastapi import FastAPI, Request, Response, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from kibitz.errors import KibitzError
from kibitz.server import hall as halls
from kibitz.server import messages, referee, review, uploads
from kibitz.server.connection import Connection, encode, send, turn_away
from kibitz.server.guard import Guard
from kibitz.server.journal import Sitting
from kibitz.server.refusals import Json, Refusal, refusal_for
from kibitz.server.review import Review
from kibitz.server.store import new_token
from kibitz.server.workers import Result

STATIC = Path(__file__).parent / "static"
_LOOK_AT_FILES = 0.5  # seconds between looks, while a lobby is open
# Windows takes these from its registry, where a script is often "text/plain", which no page runs.
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def make_app(hall: halls.Hall) -> FastAPI:
    for ending, kind in _TYPES.items():
        mimetypes.add_type(kind, f".{ending}")
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    app.add_middleware(Guard, settings=hall.settings)
    for failure in (KibitzError, RequestValidationError, HTTPException, ClientDisconnect, 500):
        app.add_exception_handler(failure, _refuse)
    routes = _Routes(hall)
    for path, name in (("/", "lobby"), ("/t/{token}", "table"), ("/review/{token}", "review")):
        app.get(path)(_page(name))
    app.mount("/static", StaticFiles(directory=STATIC, check_dir=False))
    app.get("/api/lobby")(routes.lobby)
    app.get("/api/games/{game_id}")(routes.game)
    app.post("/api/tables")(routes.create)
    app.get("/api/tables/{token}/record")(routes.record)
    app.post("/api/tables/{token}/close")(routes.close)
    app.post("/api/reviews")(routes.upload)
    app.get("/api/reviews/{token}")(routes.review)
    app.get("/api/reviews/{token}/steps/{number}")(routes.step)
    app.websocket("/ws/lobby")(routes.watch_games)
    app.websocket("/ws/{token}")(routes.sit)
    return app


def _page(name: str) -> Callable[[], Awaitable[Response]]:
    async def page() -> Response:
        return FileResponse(STATIC / f"{name}.html")

    return page


def _json(body: Json, status: int = 200) -> Response:
    return Response(encode(body), status, media_type="application/json")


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
    return _json(refusal.to_json(), refusal.status)


class _Routes:
    def __init__(self, hall: halls.Hall) -> None:
        self._hall, self._limits, self._studies = hall, hall.settings.limits, hall.workers.studies
        self._uploads: OrderedDict[str, Review] = OrderedDict()
        self._lobbies = 0
        self._lookups: Counter[str] = Counter()  # under way, by token

    def _is_host(self, request: Request) -> bool:
        given = request.headers.get("authorization", "").encode()
        return secrets.compare_digest(given, f"Bearer {self._hall.store.host_token}".encode())

    def _may_create(self, request: Request) -> bool:
        return self._hall.settings.is_private or self._is_host(request)

    def _admit(self, request: Request) -> None:
        if not self._may_create(request):
            raise Refusal("forbidden", "That needs the host's link, which `kibitz serve` printed.")

    async def _body(self, request: Request) -> bytes:
        body, most = bytearray(), self._limits.upload_bytes
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                raise Refusal("too_large", f"A request may have {most:,} bytes at most.")
        return bytes(body)

    async def _study(self, token: str, job: Callable[[], Result]) -> Result:
        """These can come faster than they are done, and observers' panels wait behind them."""
        if self._lookups[token] >= (most := self._limits.lookups):
            raise Refusal("too_many", f"This link has {most} look-ups under way; wait for them.")
        self._lookups[token] += 1
        try:
            return await self._studies.run(job)
        finally:
            self._lookups -= Counter([token])

    async def lobby(self, request: Request) -> Response:
        hall, is_host = self._hall, self._is_host(request)
        return _json(
            {
                **{"protocol": messages.PROTOCOL, "url": hall.settings.friends_url},
                **{"host": is_host, "may_create": self._may_create(request)},
                "games": await hall.catalogue.blurbs(),
                "tables": [halls.describe(each) for each in hall.listings[::-1] if is_host],
            }
        )

    async def game(self, request: Request, game_id: str, players: int | None = None) -> Response:
        self._admit(request)
        return _json(await self._hall.catalogue.offer(game_id).details(players))

    async def create(self, request: Request) -> Response:
        self._admit(request)
        order = messages.read(messages.TABLE_ORDER, await self._body(request))
        if order.seed is not None and not self._is_host(request):
            raise Refusal("forbidden", "Only the host may fix the deal.")
        return _json(halls.describe(await self._hall.create(order)), 201)

    async def record(self, token: str) -> Response:
        listing = self._hall.link(token).listing
        table = await self._hall.table(listing)
        data = await self._study(token, functools.partial(review.record_of, table))
        name = f"{listing.setup.game}-{listing.id}.jsonl".encode("ascii", "replace").decode()
        headers = {"content-disposition": f'attachment; filename="{name}"'}
        return Response(data, media_type="application/jsonl", headers=headers)

    async def close(self, token: str) -> Response:
        def closing(sitting: Sitting) -> Json:
            referee.in_play(sitting)
            return {"type": "close"}

        link = self._hall.link(token)
        if link.role != "observer":
            raise Refusal("forbidden", "Only the observer's link can close a table.")
        await (await self._hall.table(link.listing)).enter(closing, "close", link.name)
        return _json(halls.describe(link.listing))

    async def upload(self, request: Request) -> Response:
        self._admit(request)
        hall, token, data = self._hall, new_token(), await self._body(request)
        upload = await uploads.read(hall.catalogue, hall.listings, hall.workers, data)
        self._uploads[token] = Review.of_upload(upload)
        while len(self._uploads) > self._limits.uploads_kept:
            self._uploads.popitem(last=False)
        return _json({"token": token, "link": f"/review/{token}"}, 201)

    async def _review(self, token: str) -> Review:
        if token in self._uploads:
            self._uploads.move_to_end(token)
            return self._uploads[token]
        return Review.of_table(await self._hall.table(self._hall.link(token).listing))

    async def review(self, token: str) -> Response:
        return _json(await self._study(token, (await self._review(token)).summary))

    async def step(self, token: str, number: int, seat: str | None = None) -> Response:
        found = await self._review(token)
        return _json(await self._study(token, lambda: found.step(number, seat)))

    async def sit(self, socket: WebSocket, token: str) -> None:
        await socket.accept()
        try:
            link = self._hall.link(token)
            self._hall.allowance(token, "connections").spend("connections")
            table = await self._hall.table(link.listing)
            await Connection(socket, table, link, self._hall.allowance(token, "messages")).serve()
        except Exception as error:
            await turn_away(socket, error)

    async def watch_games(self, socket: WebSocket) -> None:
        await socket.accept()
        if self._lobbies >= self._limits.watchers:
            return await turn_away(socket, Refusal("too_many", "Too many lobbies are open."))
        self._lobbies += 1
        leaving, shown = asyncio.create_task(socket.receive()), None  # a client has nothing to say
        try:
            while not leaving.done():
                await self._hall.catalogue.blurbs()
                await self._hall.catalogue.draw_covers(_LOOK_AT_FILES)
                games = [offer.blurb for offer in self._hall.catalogue.offers.values()]
                drafts = [offer.snapshot for offer in self._hall.catalogue.offers.values()]
                if (games, drafts) != shown:
                    await send(socket, {"type": "games", "games": games})
                    shown = games, drafts
                await asyncio.wait([leaving], timeout=_LOOK_AT_FILES)
        finally:
            leaving.cancel()
            self._lobbies -= 1
