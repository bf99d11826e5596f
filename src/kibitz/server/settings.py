"""What a server is started with."""

from __future__ import annotations

import ipaddress
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

EVERYWHERE = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # and how this machine reaches each


@dataclass(frozen=True)
class Limits:
    tables: int = 500  # unfinished
    thinking: float = 20.0  # seconds for a bot's move
    rules: float = 60.0  # seconds for a game to make one move, or to show one position
    loading: float = 300.0  # seconds to compile a game or a bot, or for a review
    judging: float = 10.0  # seconds that a review waits for its moves to be judged
    message_bytes: int = 1 << 16
    upload_bytes: int = 1 << 23
    messages_a_second: float = 50  # a link's, or a stranger's; 4 s of them may come at once
    posts_a_second: float = 25  # likewise
    connections_a_seat: int = 8
    watchers: int = 50  # connections to one spectator's or observer's link, or to the lobby
    notes_and_undos: int = 1000  # notes, names and undos from one link
    note_characters: int = 50_000  # from one link; every frame carries them all
    lookups: int = 32  # of one link's record or review, under way at once
    uploads_kept: int = 8  # of the host's, and as many of other people's
    rematches: int = 100  # on one set of links
    heartbeat: float = 5.0  # seconds between signs of life on a connection
    absence: float = 5.0  # seconds that an undo waits for somebody who has left; a reload is less


@dataclass(frozen=True)
class ServerSettings:
    games: Sequence[str] = ()  # by default, the shelf
    host: str = "127.0.0.1"
    port: int = 8000  # 0 for any that is free
    public_url: str | None = None  # where a tunnel or a proxy offers it
    data: Path | None = None
    seed: int | None = None  # of the first table; each later one has the next number
    pace: float = 0.7  # the fewest seconds that a bot's move takes
    limits: Limits = Limits()
    agents: Sequence[Path] = ()  # offered as bots, at the games that they learned
    share: bool = False  # whether to open a tunnel, whose address is then the `public_url`

    @property
    def is_private(self) -> bool:
        """Whether only this machine can reach it."""
        return is_loopback(self.host) and self.public_url is None

    @property
    def friends_url(self) -> str | None:
        """What to put before a link for somebody at another machine."""
        if self.public_url or is_loopback(self.host):
            return self.public_url
        return url_of(socket.gethostname() if self.host in EVERYWHERE else self.host, self.port)


def url_of(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
