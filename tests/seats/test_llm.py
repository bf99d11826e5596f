"""Against a scripted server on loopback."""

import json

import pytest

import kibitz
from kibitz.playtest import live_games
from kibitz.playtest.record import read_record
from kibitz.seats import chat
from long_lists import discarding
from scripted import KEY, SILENCE, completion, serving, with_context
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
        "MOVE: a1\nNo, that is weak.\nMOVE: b2",
        "The middle is best. MOVE: b2",
        "### Final move:\n```\nb2\n```",
        '```json\n{\n  "move": "b2",\n  "why": "a bad move: a1"\n}\n```',
        "One bad move: a1\nb2",
        "MOVE: a1 is weak\n</think>\nb2",
        "[THINK]MOVE: a1[/THINK]b2",
        "MOVE: b2\n<thinking>\nMOVE: a1\n</thinking>",
        "<|channel|>analysis<|message|>MOVE: a1<|end|><|channel|>final<|message|>b2<|return|>",
        'The middle, then.\n{"move": "b2"}',
    ],
)
def test_ways_of_naming_a_move(server, reply):
    server.script = [reply]
    decision = choose()
    assert (decision.move, decision.notes) == ("b2", (reply,))


@pytest.mark.parametrize(
    "reply",
    [
        "I could make this move: a1\nIt is weak.",
        "The worst move: a1",
        "I will not answer MOVE: a1",
        "MOVE: a1\nWait, that loses.",
        "MOVE: a1\nOn reflection I take c3.",
        "MOVE: a1\nc3",
        "Moves to avoid:\na1",
        completion("", reasoning="MOVE: a1"),
        completion([{"type": "reasoning", "text": "MOVE: a1"}]),
        completion([{"type": "thinking", "thinking": [{"type": "text", "text": "MOVE: a1"}]}]),
    ],
)
def test_a_move_that_was_only_talked_about_is_not_played(server, reply):
    server.script = [reply, "MOVE: b2"]
    assert choose().move == "b2"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion("MOVE: a1", "length"), "limit on its tokens; raise max_tokens="),
        (completion(None, "length", reasoning_content="MOVE: a1"), "limit on its tokens"),
        (completion("MOVE: a1", "stop", {"completion_tokens": 64}), "limit on its tokens"),
        (completion("MOVE: a1", "content_filter"), "content filter"),
        ((200, {}, '{"choices": [{"finish_reason": "content_filter"}]}'), "content filter"),
        (completion(None, "stop", refusal="I do not gamble."), "was a refusal"),
        (completion(None, "tool_calls"), "called a tool"),
        ("<think>\nMOVE: a1", "middle of its reasoning"),
    ],
)
def test_an_unfinished_reply_is_not_read_and_its_cause_is_named(server, reply, cause):
    server.script = [reply, "MOVE: b2", reply]
    seat = kibitz.seat("llm:tiny,max_tokens=64", shelf("tic_tac_toe"))
    decision = seat.choose(seat.game.start(seed=1).view(0))
    assert (decision.move, seat.illegal_tries) == ("b2", 0)
    assert cause in decision.notes[-2]
    with pytest.raises(kibitz.KibitzError, match=cause):
        choose("llm:tiny,max_tokens=64,tries=1")


def test_among_a_billion_moves_it_is_shown_some_and_may_play_any(server):
    state = discarding().start(seed=1)
    everything = f"drop {' '.join(kinds(state, 'hand[p1]'))}"
    server.script = [f"MOVE: {everything}"]
    assert kibitz.seat("llm:tiny", state.game).choose(state.view(0)).move == everything
    position = server.requests[0]["messages"][1]["content"]
    assert "more than 50,000 legal moves" in position
    assert "\nwait\n" in position


@pytest.mark.parametrize("context", [512, 777, 1536])
def test_a_prompt_that_the_server_cut_is_not_played_from(server, context):
    server.script = [with_context(context, "MOVE: end")] * 2
    with pytest.raises(kibitz.KibitzError, match=f"cut the prompt.* only {context:,} tokens"):
        choose("llm:tiny,otherwise=random", "star_realms")


def test_a_position_that_is_dropped_to_fit_a_second_try_is_noticed(server):
    server.script = [with_context(4500, "Hm. " * 300)] * 3
    with pytest.raises(kibitz.KibitzError, match="cut the prompt"):
        choose(name="star_realms")
    assert [len(request["messages"]) for request in server.requests] == [2, 4, 4]


@pytest.mark.parametrize("counts", [[0], [1], [4321], [4096, 4128], [700, 732]])
def test_a_count_that_only_looks_wrong_is_let_through(server, counts):
    """None at all, a stand-in, a true one, a round one, and one that leaves out a cached part."""
    move = shelf("star_realms").start(seed=1).moves()[0]
    server.script = [completion(f"MOVE: {move}", usage={"prompt_tokens": n}) for n in counts]
    assert choose(name="star_realms").move == move
    assert [request.get("max_tokens") for request in server.requests] == [None, 1][: len(counts)]


def test_illegal_tries_are_explained_counted_and_bounded(server, tmp_path):
    server.script = ["MOVE: z9", f"My key is {KEY}.\nMOVE: b2", "MOVE: b2", "", "pass"]
    path = tmp_path / "game.jsonl"
    with pytest.raises(kibitz.KibitzError, match="no legal move in 3 tries"):
        live_games.record_game(shelf("tic_tac_toe"), ["llm:tiny", "random"], 1, path)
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


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"code": 502, "message": "Provider returned error"}},
        {"error": "model is loading"},
        {"object": "error", "message": "overloaded", "code": 503},
        {"choices": [{"message": {"content": "a1"}, "error": {"code": 429, "message": "slow"}}]},
        {"choices": [{"message": {"content": "a1"}, "finish_reason": "error"}]},
        {"choices": [{"message": {"content": "a1"}, "finish_reason": "abort"}]},
    ],
)
def test_an_error_sent_with_status_200_is_retried(server, body):
    server.script = [(200, {"Retry-After": "3"}, json.dumps(body)), "b2"]
    assert (choose("llm:tiny,tries=1").move, server.pauses) == ("b2", [3])


def test_a_response_that_breaks_off_is_retried(server):
    server.script = [(200, {}, "\n \n"), (200, {"Content-Length": "99"}, '{"choi'), "b2"]
    assert choose().move == "b2"


NOON = {"Date": "Sun, 06 Nov 1994 12:00:00 GMT"}


@pytest.mark.parametrize(
    ("headers", "pause"),
    [
        ({"Retry-After": "120"}, 120),
        ({"retry-after": "2.5"}, 2.5),
        ({"Retry-After": "2", "retry-after-ms": "1500"}, 1.5),
        ({"Retry-After": "Sun, 06 Nov 1994 12:00:30 GMT", **NOON}, 30),
        ({"Retry-After": "Sunday, 06-Nov-94 12:00:30 GMT", **NOON}, 30),
        ({"Retry-After": "Sun Nov  6 12:00:30 1994", **NOON}, 30),
        ({"Retry-After": "Sun, 06 Nov 1994 12:00:30 GMT"}, 0.5),
        ({"Retry-After": "soon"}, 0.5),
        ({"Retry-After": "-4"}, 0.5),
    ],
)
def test_every_form_of_retry_after_is_honoured(server, headers, pause):
    server.script = [(429, headers, ""), "b2"]
    assert (choose().move, server.pauses) == ("b2", [pause])


def test_time_outs_are_retried_and_then_reported(server):
    server.script = [SILENCE] * 6
    with pytest.raises(kibitz.KibitzError, match=r"did not answer in 0\.05 s, 6 times running"):
        choose("llm:tiny,timeout=0.05")
    assert server.pauses == list(chat.PAUSES)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((401, {}, f"bad key {KEY}"), r"answered 401 \(bad key \[key\]\)"),
        ((302, {"Location": "/elsewhere"}, ""), "answered 302; redirects are not followed"),
        ((429, {"Retry-After": "7200"}, ""), "asks for a wait of 120 minutes"),
        ((429, {}, '{"error": {"code": "insufficient_quota", "message": "Pay"}}'), "429 .Pay"),
        ((200, {}, '{"error": {"code": 402, "message": "No credit"}}'), "an error .No credit"),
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
