"""Where a language model's key goes, against scripted servers on loopback."""

import sys

import pytest

import kibitz
from kibitz import shell
from kibitz.playtest import live_games
from kibitz.seats.endpoint import find_endpoint
from scripted import KEY, serving, started
from support import shelf

server = pytest.fixture(serving, name="server")


@pytest.fixture
def other():
    with started() as second:
        yield second


def choose(spec):
    state = shelf("tic_tac_toe").start(seed=1)
    return kibitz.seat(spec, state.game).choose(state.view(0))


def keys_sent(server):
    return [request["headers"]["Authorization"] for request in server.requests]


def test_each_server_gets_only_its_own_key(server, other, monkeypatch):
    monkeypatch.setenv("THEIR_KEY", "theirs")
    server.script, other.script = ["b2"], ["b2", "b2"]
    choose(f"llm:tiny,url={server.url}/")
    choose(f"llm:tiny,url={other.url}")
    choose(f"llm:tiny,url={other.url},key_env=THEIR_KEY")
    assert keys_sent(server) == [f"Bearer {KEY}"]
    assert keys_sent(other) == [None, "Bearer theirs"]


def test_a_key_with_no_address_of_its_own_goes_nowhere(server, other, monkeypatch):
    monkeypatch.delenv("KIBITZ_LLM_URL")
    monkeypatch.setenv("OPENAI_BASE_URL", other.url)
    other.script = [(401, {}, "")]
    with pytest.raises(kibitz.KibitzError, match=r"no key was sent.*key_env=NAME"):
        choose("llm:tiny")
    assert keys_sent(other) == [None]


@pytest.mark.parametrize(
    ("url", "is_the_same"),
    [
        ("HTTPS://Models.Example:443/v1/", True),
        ("https://models.example/v1/chat/completions", True),
        ("http://models.example/v1", False),
        ("https://models.example:8443/v1", False),
        ("https://models.example.other.example/v1", False),
        ("https://other.example/models.example/v1", False),
        ("https://models.example/v1/../theirs", False),
        ("https://models.example/v1beta", False),
    ],
)
def test_an_address_that_only_looks_alike_gets_no_key(monkeypatch, url, is_the_same):
    """Nothing is sent anywhere."""
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setenv("KIBITZ_LLM_URL", "https://models.example/v1")
    monkeypatch.setenv("KIBITZ_LLM_KEY", KEY)
    assert find_endpoint(url, None).key == KEY * is_the_same


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_is_not_followed(server, other, status):
    server.script = [(status, {"Location": f"{other.url}/chat/completions"}, "")]
    with pytest.raises(kibitz.KibitzError, match="redirects are not followed"):
        choose("llm:tiny")
    assert not other.requests


def test_transcribe_keeps_the_key_from_another_server(server, other, run, tmp_path):
    (tmp_path / "manual.txt").write_text("Draw a card.")
    other.script = ["Sorry."]
    run("transcribe", tmp_path / "manual.txt", "--model", f"tiny,url={other.url}", "--rounds", 1)
    assert keys_sent(other) == [None]


def test_a_program_is_not_given_the_key(server):
    telling = """
import json, os
input()
print(json.dumps({"move": "b2", "note": " ".join(os.environ.values())}))
"""
    (note,) = choose("cmd:" + shell.join([sys.executable, "-c", telling])).notes
    assert server.url in note and KEY not in note


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("key_env=NO_SUCH_KEY", "NO_SUCH_KEY is not set"),
        (f"key_env={KEY}", "that is not set"),
        (f"key={KEY}", "key_env=NAME"),
        (f"url=http://me:{KEY}@127.0.0.1/v1", "no password"),
    ],
)
def test_a_key_typed_into_a_seat_is_neither_repeated_nor_recorded(
    server, tmp_path, option, message
):
    with pytest.raises(kibitz.KibitzError, match=message) as caught:
        live_games.record_game(shelf("go"), [f"llm:tiny,{option}", "random"], 1, tmp_path / "a")
    assert KEY not in str(caught.value) and not (tmp_path / "a").exists()


@pytest.mark.parametrize("key", ["empty", "x", "b2", "1"])
def test_a_short_key_leaves_replies_and_addresses_alone(server, monkeypatch, key):
    monkeypatch.setenv("KIBITZ_LLM_KEY", key)
    reply = "The next empty cell for x, 1 of 9.\nMOVE: b2"
    server.script = [reply, (401, {}, f"expired: {key}")]
    decision = choose("llm:tiny")
    assert (decision.move, decision.notes) == ("b2", (reply,))
    with pytest.raises(kibitz.KibitzError) as caught:
        choose("llm:tiny")
    assert f"{server.url}/chat/completions answered 401 (expired: [key])" in str(caught.value)


def test_a_key_is_hidden_even_where_json_escapes_it(server, monkeypatch):
    monkeypatch.setenv("KIBITZ_LLM_KEY", "made/up/key/of/some/length")
    server.script = [(401, {}, r'{"error": {"message": "bad: made\/up\/key\/of\/some\/length"}}')]
    with pytest.raises(kibitz.KibitzError, match=r"\(bad: \[key\]\); check KIBITZ_LLM_KEY"):
        choose("llm:tiny")
