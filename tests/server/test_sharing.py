"""`serve --share`, against a stand-in for cloudflared; and links under a public address."""

import io
import json
import os
import sys

import pytest
import zxingcpp
from PIL import Image

from server.clients import serving, token_of

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-in is a script")

ADDRESS = "https://four-plain-test-words.trycloudflare.com"
OPENS = f"""
print("INF Terms of use: https://www.cloudflare.com/website-terms/", file=sys.stderr)
print("INF Requesting new quick Tunnel on trycloudflare.com...", file=sys.stderr)
print("INF |  {ADDRESS}     |", file=sys.stderr)
print("INF more than a pipe holds\\n" * 9000, file=sys.stderr)
time.sleep(120)
"""


@pytest.fixture
def cloudflared(tmp_path, monkeypatch):
    """Leaves nothing else on the path, so that no real tunnel can start."""
    monkeypatch.setenv("PATH", str(tmp_path))
    program, started = tmp_path / "cloudflared", tmp_path / "started.json"

    def install(body):
        tells = f"json.dump([os.getpid(), *sys.argv[1:]], open({str(started)!r}, 'w'))"
        program.write_text(f"#!{sys.executable}\nimport json, os, sys, time\n{tells}\n{body}")
        program.chmod(0o755)
        return started

    return install


def test_share_makes_the_server_public_at_the_tunnel_s_address(cloudflared, tmp_path):
    started = cloudflared(OPENS)
    with serving("tic_tac_toe", "--share", "--data", tmp_path / "data") as (process, host):
        pid, *arguments = json.loads(started.read_text())
        assert arguments == ["tunnel", "--no-autoupdate", "--url", host.url]
        through = {"host": ADDRESS.removeprefix("https://"), "origin": ADDRESS}
        lobby = host.stranger.get("/api/lobby", headers=through).json()
        assert (lobby["url"], lobby["may_create"], lobby["games"]) == (ADDRESS, False, [])
        link = host.table("tic_tac_toe", None, None)["seats"][0]["link"]
        assert host.join(link).welcome["url"] == ADDRESS
        picture = host.stranger.get(f"/api/tables/{token_of(link)}/qr").content
        assert zxingcpp.read_barcode(Image.open(io.BytesIO(picture))).text == ADDRESS + link
        process.terminate()
        said = process.stderr.read().decode()
        process.wait()
    assert f"Friends reach this server at {ADDRESS}" in said and "has stopped" not in said
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_the_host_is_told_when_the_tunnel_stops(cloudflared, tmp_path):
    cloudflared(f"print('{ADDRESS}'); print('ERR no more')")
    with serving("tic_tac_toe", "--share", "--data", tmp_path / "data") as (process, host):
        told = next(line for line in process.stderr if b"cloudflared has stopped" in line)
        assert b"ERR no more" in told and host.http.get("/api/lobby").is_success


def test_there_is_no_tunnel_unless_it_is_asked_for(cloudflared, tmp_path):
    started = cloudflared(OPENS)
    with serving("tic_tac_toe", "--data", tmp_path / "data") as (_, host):
        assert host.http.get("/api/lobby").json()["url"] is None and not started.exists()


def test_share_says_why_it_cannot(cloudflared, run, tmp_path):
    def refusal(*more):
        done = run("serve", "--share", "--port", "0", "--data", str(tmp_path / "data"), *more)
        assert done.code == 2
        return " ".join(done.err.split())

    assert "brew install cloudflared" in refusal()
    assert "leave out --public-url" in refusal("--public-url", "https://games.example")
    cloudflared("""sys.exit('failed: Post "https://api.trycloudflare.com/tunnel": no such host')""")
    assert "could not open a tunnel; it last said: failed" in refusal()
