"""Against a scripted server on loopback."""

import pytest

import kibitz
from kibitz.playtest import sittings
from kibitz.playtest.record import read_record
from kibitz.seats import chat
from scripted import KEY, SILENCE, serving
from support import kinds, shelf

server = pytest.fixture(serving, name="server")


def choose(spec="llm:tiny", name="tic_tac_toe"):
    state = shelf(name).start(seed=1)
    return kibitz.seat(spec, state.game).choose(state.view(state.seat))


def test_the_model_is_given_the_rules_its_view_and_its_moves(server):
    state = shelf("kuhn_poker").start(seed=1)
    server.script = [f"MOVE: {state.moves()[0]}"]
    choose("llm:org/tiny:1b,temperature=0.5,max_tokens=64,max_completion_tokens=9", "kuhn_poker")
    (request,) = server.requests
    assert (request["path"], request["model"]) == ("/v1/chat/completions", "org/tiny:1b")
    assert (request["temperature"], request["max_tokens"]) == (0.5, 64)
    assert request["max_completion_tokens"] == 9
    assert request["headers"]["Authorization"] == f"Bearer {KEY}"
    rules, position = (message["content"] for message in request["messages"])
    assert "Kuhn poker (2 players)" in rules
    assert "\n".join(state.moves()) in position
    assert kinds(state, "hand[p1]")[0] in position
    assert kinds(state, "hand[p2]")[0] not in position


@pytest.mark.parametrize(
    "reply",
    [
        "b2",
        "The middle is best.\nMOVE: b2",
        "**Move:** `B2`.",
        "<think>MOVE: a1 is weak</think>\nb2",
        '{"move": "b2"}',
        "MOVE: b2\nThat takes the middle.",
    ],
)
def test_ways_of_naming_a_move(server, reply):
    server.script = [reply]
    decision = choose()
    assert (decision.move, decision.notes) == ("b2", (reply,))


def test_illegal_tries_are_explained_counted_and_bounded(server, tmp_path):
    server.script = ["MOVE: z9", f"My key is {KEY}.\nMOVE: b2", "MOVE: b2", "", "pass"]
    path = tmp_path / "game.jsonl"
    with pytest.raises(kibitz.KibitzError, match="no legal move in 3 tries"):
        sittings.record_game(shelf("tic_tac_toe"), ["llm:tiny", "random"], 1, path)
    assert '"z9" is not legal' in server.requests[1]["messages"][-1]["content"]
    record = read_record(path)
    assert [move.get("illegal_tries") for move in record.moves] == [1, None]
    assert [note["text"] for note in record.notes[1]] == ["MOVE: z9", "My key is [key].\nMOVE: b2"]
    assert KEY not in path.read_text()


def test_a_random_move_stands_in_only_when_asked_for(server):
    server.script = ["no idea"]
    decision = choose("llm:tiny,tries=1,otherwise=random")
    assert decision.move in shelf("tic_tac_toe").start(seed=1).moves()
    assert "made at random" in decision.notes[-1]


def test_passing_failures_are_retried_with_back_off(server):
    server.script = [(503, {}, ""), (500, {}, ""), (429, {"Retry-After": "7"}, ""), "b2"]
    assert choose().move == "b2"
    assert server.pauses == [0.5, 1, 7]


def test_time_outs_are_retried_and_then_reported(server):
    server.script = [SILENCE] * 6
    with pytest.raises(kibitz.KibitzError, match=r"did not answer in 0\.05 s, 6 times running"):
        choose("llm:tiny,timeout=0.05")
    assert server.pauses == list(chat.PAUSES)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, {}, f"bad key {KEY}"), r"answered 401 \(bad key \[key\]\)"),
        ((302, {"Location": "/elsewhere"}, ""), "answered 302"),
        ((200, {}, f"<html>{KEY}"), "did not give a chat completion"),
        ((200, {}, '{"choices": []}'), "did not give a chat completion"),
    ],
)
def test_other_failures_are_reported_at_once_without_the_key(server, reply, message):
    server.script = [reply]
    with pytest.raises(kibitz.KibitzError, match=message) as caught:
        choose()
    assert KEY not in str(caught.value)
    assert len(server.requests) == 1


def test_the_openai_key_goes_only_to_the_openai_address(server, monkeypatch):
    monkeypatch.delenv("KIBITZ_LLM_KEY")
    monkeypatch.delenv("KIBITZ_LLM_URL")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with pytest.raises(kibitz.KibitzError, match="there is no default"):
        choose()
    server.script = ["b2", "b2"]
    choose(f"llm:tiny,url={server.url}")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    choose()
    assert [r["headers"]["Authorization"] for r in server.requests] == [None, f"Bearer {KEY}"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("tris=2", 'did you mean "tries"'),
        ("tries=0", "from 1 to 20"),
        ("timeout=nan", "number of seconds"),
        ("otherwise=pass", "stop or random"),
        ("url=nowhere", "an address such as"),
        (f"url={{}}?key={KEY}", "no password or query"),
    ],
)
def test_bad_options_are_refused_before_any_request(server, options, message):
    with pytest.raises(kibitz.KibitzError, match=message) as caught:
        choose(f"llm:tiny,{options.format(server.url)}")
    assert KEY not in str(caught.value)
    assert not server.requests


def test_given_a_rulebook_it_is_not_told_the_legal_moves(server, tmp_path):
    (tmp_path / "book.md").write_text("Drop discs.")
    server.script = ["MOVE: 9", "MOVE: 4"]
    assert choose(f"llm:tiny,rulebook={tmp_path / 'book.md'}", "connect_four").move == "4"
    book, position, _, refusal = (each["content"] for each in server.requests[1]["messages"])
    assert "Drop discs." in book
    assert "Containers" not in book
    assert "not legal" in refusal
    assert "legal moves" not in position + refusal
