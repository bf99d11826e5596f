import contextlib
import textwrap
from pathlib import Path

import pytest

import kibitz
from kibitz.server import processes
from kibitz.server.history import answered
from kibitz.server.settings import Limits, ServerSettings
from server.background import in_background, on_a_thread
from server.clients import Host

PYTHON_GAME = Path(__file__).parents[2] / "examples/quarry.py"


def moved(history, seat, answers):
    return history.after(seat, answers, answered(history.asked[seat], answers))


@contextlib.contextmanager
def hosting(data, games, *, limits=None, **settings):
    limits = Limits(**{"messages_a_second": 10_000, "posts_a_second": 10_000, **(limits or {})})
    settings = {"port": 0, "pace": 0, "data": data, "limits": limits, **settings}
    with in_background(ServerSettings(list(map(str, games)), **settings)) as server:
        with contextlib.closing(Host(server.url, server.host_token)) as host:
            yield host


@pytest.fixture(scope="session")
def _shelf_host(tmp_path_factory):
    with hosting(tmp_path_factory.mktemp("tables"), []) as host:
        yield host


@pytest.fixture
def host(_shelf_host):
    """One server of the whole shelf is shared, since loading games is what takes the time."""
    yield _shelf_host
    while _shelf_host.clients:
        _shelf_host.clients.pop().close()


@pytest.fixture
def start(tmp_path):
    """Starts a server of its own, after stopping any earlier one. They have the same database."""
    with contextlib.ExitStack() as running:

        def started(*games, **settings):
            running.close()
            return running.enter_context(hosting(tmp_path / "data", games, **settings))

        started.stop = running.close
        yield started


@pytest.fixture
def patchable(monkeypatch):
    """From now on workers are threads of this process, so that a patch reaches them."""
    monkeypatch.setattr(processes, "_forked", on_a_thread)
    monkeypatch.setattr(processes, "_spawned", on_a_thread)
    monkeypatch.setattr("gc.freeze", lambda: None)
    return monkeypatch


@pytest.fixture
def rules_file(tmp_path):
    def write(text, name="test", players=2):
        header = f"grim: 1\ngame: {{name: {name.title()}, players: {players}}}\n"
        path = tmp_path / f"{name}.grim"
        path.write_text(header + textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def python_game():
    return PYTHON_GAME


@pytest.fixture(params=kibitz.games())
def shelf_game(request, host):
    """Its id, and a seat for each of the fewest players."""
    games = host.http.get("/api/lobby").json()["games"]
    players = next(game["players"][0] for game in games if game["id"] == request.param)
    return request.param, [None] * players
