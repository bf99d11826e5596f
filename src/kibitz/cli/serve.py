"""`serve`: the browser table."""

from __future__ import annotations

import logging
import math
import signal
from pathlib import Path
from typing import Annotated

import typer

from kibitz.cli import completion, options, projects
from kibitz.cli.options import argument, option, say, tell
from kibitz.errors import KibitzError


def serve(
    games: Annotated[
        list[str] | None,
        argument(
            "[GAME...]",
            "The games to offer; by default, the project's or the shelf.",
            completion.games,
        ),
    ] = None,
    agents: Annotated[
        list[Path] | None, option("--agent DIR", "Offer this trained agent as a bot too.")
    ] = None,
    port: Annotated[int, option("--port P", "0 takes any free one.", min=0, max=65535)] = 8000,
    host: Annotated[
        str, option("--host ADDRESS", "0.0.0.0 lets other machines connect.")
    ] = "127.0.0.1",
    public_url: Annotated[
        str | None, option("--public-url URL", "Where a tunnel or proxy offers it.")
    ] = None,
    share: Annotated[
        bool, typer.Option("--share", help="Open a public tunnel to it, with cloudflared.")
    ] = False,
    data: Annotated[Path | None, option("--data DIR", "Where the tables are kept.")] = None,
    pace: Annotated[
        float, option("--pace SECONDS", "The least that a bot's move takes.", min=0)
    ] = 0.7,
    thinking: Annotated[
        float, option("--thinking SECONDS", "The most that a bot may think.")
    ] = 20.0,
    tables: Annotated[int, option("--tables N", "The most unfinished games.", min=1)] = 500,
    seed: options.OptionalSeed = None,
    as_json: options.AsJson = False,
) -> None:
    """Play in a browser, with friends, bots and observers."""
    from kibitz.server.settings import Limits, ServerSettings
    from kibitz.server.startup import Server

    if not (math.isfinite(pace) and 0 < thinking < math.inf):
        raise KibitzError("--pace is 0 or more seconds, and --thinking more than 0")
    if not host.strip():
        raise KibitzError("--host needs an address; 0.0.0.0 is all of this machine's")
    limits = Limits(tables=tables, thinking=thinking)
    games = games or list(filter(None, [projects.game_here()]))
    server = Server(
        ServerSettings(games, host, port, public_url, data, seed, pace, limits, agents or (), share)
    )

    def announce() -> None:
        link, friends = f"{server.url}/#host={server.host_token}", server.settings.friends_url
        if as_json:
            place = {"url": server.url, "host_token": server.host_token, "data": str(server.data)}
            options.print_json({"link": link, **place, "public_url": friends})
        else:
            say(f"Open {link}")
            if friends and friends != server.url:
                say(f"or, from another device, {friends}/#host={server.host_token}")
        tell("That link is the host's: keep it to yourself, and give friends their seats' links.")
        if friends:
            tell(f"Friends reach this server at {friends}")
        if share:
            tell("That address is open to the internet until you stop. Each start gets a new one.")
        tell(f"Tables are kept in {server.data}. Ctrl-C stops it, and no game is lost.")

    logging.basicConfig(handlers=[options.Terminal()], format="%(message)s", level=logging.WARNING)
    # uvicorn raises the signal again once it has stopped, which would leave the database open.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    server.run(announce)
