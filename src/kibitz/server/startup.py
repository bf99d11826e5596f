"""Starting and stopping the server."""

from __future__ import annotations

import asyncio
import contextlib
import errno
import functools
import gc
import os
import socket
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs
import uvicorn

from kibitz.agents.files import read_description
from kibitz.errors import KibitzError
from kibitz.server.app import make_app
from kibitz.server.game_files import check_agent
from kibitz.server.lobby import LOOK_AT_FILES
from kibitz.server.pools import PoolGroup
from kibitz.server.processes import GC_THRESHOLDS
from kibitz.server.refusals import Refusal, log
from kibitz.server.settings import EVERYWHERE, ServerSettings, url_of
from kibitz.server.tables import TableRegistry
from kibitz.server.tunnel import Tunnel

# Seconds. The database's thread lets go of the interpreter at every statement, and each time may
# wait this long to get it back from the event loop.
_SWITCH_INTERVAL = 0.0005
_TO_HANG_UP = 0.2  # seconds
_SOCKETS = 10_000
_BEATS_MISSED = 4  # before a silent connection is closed
_UNREAD = 16  # times the limit on a message: past this one is not even read, and the socket closes


class _Uvicorn(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, pools: PoolGroup) -> None:
        super().__init__(config)
        self._pools = pools

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Closes the connections, and then ends the workers without waiting for a slow game."""
        asyncio.get_running_loop().call_later(_TO_HANG_UP, self._pools.close)
        await super().shutdown(sockets)


class Server:
    """The server. It holds its port and its database from the moment that it is made."""

    def __init__(self, settings: ServerSettings) -> None:
        if settings.share and settings.public_url:
            raise KibitzError("--share finds its own public address, so leave out --public-url")
        settings = replace(settings, public_url=_checked_url(settings.public_url))
        with contextlib.ExitStack() as failing:
            self._socket = failing.enter_context(_listen(settings.host, settings.port))
            self.settings = replace(settings, port=self._socket.getsockname()[1])
            self.url = url_of(EVERYWHERE.get(settings.host, settings.host), self.settings.port)
            self._tunnel = Tunnel(self.url) if settings.share else None
            if self._tunnel:  # no request is answered before the server knows that it is public
                failing.callback(self._tunnel.close)
                self.settings = replace(self.settings, public_url=self._tunnel.url)
            # Links name the port, so each port has its own tables.
            usual = platformdirs.user_data_path("kibitz") / "tables" / str(self.settings.port)
            self.data = (settings.data or usual).resolve()
            self._registry = TableRegistry(self.settings, self.data)
            failing.pop_all()
        self.host_token = self._registry.database.host_token
        config = uvicorn.Config(
            make_app(self._registry),
            log_config=None,
            access_log=False,  # paths hold tokens
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            ws="websockets-sansio",
            ws_max_size=settings.limits.message_bytes * _UNREAD,
            ws_ping_interval=settings.limits.heartbeat,
            ws_ping_timeout=settings.limits.heartbeat * _BEATS_MISSED,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=2,
        )
        self._uvicorn = _Uvicorn(config, self._registry.pools)

    def run(self, ready: Callable[[], None] = lambda: None) -> None:
        _allow_many_sockets()
        interval, thresholds = sys.getswitchinterval(), gc.get_threshold()
        sys.setswitchinterval(_SWITCH_INTERVAL)
        gc.set_threshold(*GC_THRESHOLDS)
        try:
            asyncio.run(self._serve(ready))
        finally:
            sys.setswitchinterval(interval)
            gc.set_threshold(*thresholds)
            if self._tunnel:
                self._tunnel.close()
            self._socket.close()
            self._registry.database.close()

    async def _serve(self, ready: Callable[[], None]) -> None:
        """Serves until stopped. Stored tables open at once, while the games are being checked."""
        maintenance = asyncio.create_task(self._maintain(ready))
        maintenance.add_done_callback(lambda _: self.stop())
        try:
            await self._uvicorn.serve([self._socket])
            if maintenance.done():
                maintenance.result()
        finally:
            maintenance.cancel()
            self._registry.pools.close()

    async def _maintain(self, ready: Callable[[], None]) -> None:
        registry = self._registry
        if self.settings.games:
            await self._check_games()
        for folder in self.settings.agents:
            await self._check_agent(folder)
        ready()
        tunnel = self._tunnel
        while True:
            if tunnel and tunnel.failure and not self._uvicorn.should_exit:
                log.warning("%s. Start `kibitz serve` again for a new address", tunnel.failure)
                tunnel = None
            registry.lobby.refresh()
            registry.pools.end_idle()
            await asyncio.sleep(LOOK_AT_FILES)

    async def _check_games(self) -> None:
        """Refuses a broken file, unless games of an earlier draft are waiting to go on."""
        await self._registry.lobby.summaries()
        for offered in self._registry.lobby.games.values():
            if error := offered.summary["error"]:
                if str(offered.path) not in self._resumable:
                    raise KibitzError(error)
                log.warning("no new tables of %s until this is mended: %s", offered.id, error)

    @property
    def _resumable(self) -> set[str]:
        return {
            each.setup.file for each in self._registry.listings if each.progress.status == "playing"
        }

    async def _check_agent(self, folder: Path) -> None:
        """Refuses an agent that plays no game here, unless it may be for rules with a mistake."""
        lobby = self._registry.lobby
        await lobby.summaries()
        games = lobby.games.values()
        sound = [(each.summary["title"], each.path) for each in games if not each.summary["error"]]
        try:
            with lobby.own_pool(folder.name) as pool:
                if await pool.call(functools.partial(check_agent, folder, sound), lobby.seconds):
                    return
            if len(sound) == len(games):
                title = read_description(folder).title
                raise KibitzError(f"the agent {folder} plays {title}, which is not on offer here")
        except Refusal as refusal:
            if refusal.code != "rules" or not self._resumable:
                raise
            log.warning("%s", refusal)
        log.warning("the agent %s gets no new tables until its rules are mended", folder)

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _allow_many_sockets() -> None:
    """Raises the limit on open files, which is usually below the tables' connections."""
    if sys.platform == "win32":
        return
    with contextlib.suppress(OSError, ValueError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _SOCKETS if hard == resource.RLIM_INFINITY else min(hard, _SOCKETS)
        if 0 < soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listening = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, UnicodeError, TypeError) as error:
        number = None if isinstance(error, socket.gaierror) else getattr(error, "errno", None)
        why = "there is no such address"
        if number and number > 0:  # Windows' own codes mean nothing to os.strerror
            why = os.strerror(number) if os.name == "posix" else str(error)
        fix = "; give another by --port" * (number == errno.EADDRINUSE)
        raise KibitzError(f"cannot listen on {host}, port {port}: {why}{fix}") from None
    # Without this, a frame that follows an `ack` waits 40 ms for the client's TCP to acknowledge.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening


def _checked_url(url: str | None) -> str | None:
    if url is None:
        return None
    with contextlib.suppress(ValueError):
        parts = urlsplit(url.strip().lower())
        usual = {"http": 80, "https": 443}.get(parts.scheme)
        if usual and parts.hostname and not (parts.path.strip("/") or parts.query):
            # A browser leaves the usual port out of an Origin.
            address = parts.netloc.rpartition(":")[0] if parts.port == usual else parts.netloc
            return f"{parts.scheme}://{address}"
    raise KibitzError(f'--public-url is like https://example.org, with no path, not "{url}"')
