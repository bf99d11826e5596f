import signal
import socket

import pytest

from kibitz.cli import main
from server.clients import serving


def test_it_prints_the_host_s_link_plays_and_stops_on_ctrl_c(tmp_path):
    with serving("kuhn_poker", "--data", tmp_path, "--seed", 40, "--tables", 2) as (process, host):
        assert host.url.startswith("http://127.0.0.1:")
        lobby = host.http.get("/api/lobby").json()
        assert (lobby["host"], [game["id"] for game in lobby["games"]]) == (True, ["kuhn_poker"])
        host.table("kuhn_poker", None, None)
        (first, _) = host.seat_all(host.table("kuhn_poker", None, None, moves=["bet", "bet"]))
        assert '"seed":41' in host.http.get(first.table["record"]).text
        process.send_signal(signal.SIGINT)
        _, complaints = process.communicate(timeout=30)
    assert process.returncode == 130
    assert str(tmp_path).encode() in complaints and b"Traceback" not in complaints


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["jaipor"], 'did you mean "jaipur"'),
        (["broken.grim"], "broken.grim:1:1:"),
        (["--port", "BUSY"], "Address already in use; give another by --port"),
        (["--public-url", "example.org"], "--public-url is like https://example.org"),
        (["--data", "broken.grim"], "cannot keep tables in"),
        (["--thinking", "0"], "--thinking more than 0"),
        (["--host", ""], "--host needs an address"),
    ],
)
def test_bad_input_exits_2_with_its_cause(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.grim").write_text("game: {}")
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(SystemExit) as ending:
        given = [each.replace("BUSY", str(busy.getsockname()[1])) for each in arguments]
        main(["serve", "--port", "0", "--data", "data", *given])
    out, err = capsys.readouterr()
    assert (ending.value.code, out) == (2, "") and message in err
