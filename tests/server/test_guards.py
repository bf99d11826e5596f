"""Host, Origin, the host's token, and limits."""

import json
import mimetypes

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from kibitz.server.guard import RequestGuard
from kibitz.server.settings import ServerSettings
from server.clients import WAIT, socket_to

ORDER = {"game": "tic_tac_toe", "seats": [{}, {}]}


def test_another_site_s_page_is_refused(host):
    link = host.table("tic_tac_toe", None, None)["seats"][0]["link"]
    for origin in ("http://elsewhere.example", "null", "http://127.0.0.1:1"):
        response = host.http.post("/api/tables", json=ORDER, headers={"origin": origin})
        assert (response.status_code, response.json()["code"]) == (403, "forbidden")
        with pytest.raises(InvalidStatus, match="403"):
            socket_to(host.url, link, origin=origin)
    with socket_to(host.url, link, origin=host.url) as socket:
        assert json.loads(socket.recv(30))["type"] == "welcome"


def test_another_name_for_this_machine_is_refused(host):
    response = host.http.get("/api/lobby", headers={"host": "rebound.example"})
    assert response.status_code == 403 and "--public-url" in response.json()["reason"]
    response = host.http.get("/api/lobby", headers={"host": "localhost:8000"})
    assert response.status_code == 200
    assert "default-src 'self'" in response.headers["content-security-policy"]


@pytest.mark.parametrize(
    ("bound", "named", "allowed"),
    [
        ("127.0.0.1", "[::1]:8000", True),
        ("127.0.0.1", "192.0.2.7:8000", False),
        ("127.0.0.1", "localhost.rebound.example", False),
        ("127.0.0.1", "", False),
        ("127.0.0.1", "[", False),
        ("0.0.0.0", "192.0.2.7:8000", True),
        ("0.0.0.0", "rebound.example:8000", False),
    ],
)
def test_which_hosts_are_answered(bound, named, allowed):
    assert RequestGuard(None, ServerSettings(host=bound), None)._answers_to(named) == allowed
    assert ServerSettings(host=bound).is_private == (bound == "127.0.0.1")


def test_on_loopback_anybody_may_make_a_table_but_only_the_host_lists_them(host):
    assert host.stranger.post("/api/tables", json=ORDER).status_code == 201
    assert host.stranger.post("/api/tables", json={**ORDER, "seed": 1}).status_code == 403
    lobby = host.stranger.get("/api/lobby", headers={"authorization": "Bearer guess"}).json()
    assert (lobby["host"], lobby["may_create"], lobby["tables"]) == (False, True, [])


def test_beyond_loopback_making_a_table_needs_the_host_s_token(start):
    host = start("tic_tac_toe", public_url="https://Games.example:443/")
    proxied = {"host": "games.example", "origin": "https://games.example"}
    lobby = host.stranger.get("/api/lobby", headers=proxied).json()
    assert (lobby["may_create"], lobby["url"]) == (False, "https://games.example")
    assert host.stranger.post("/api/tables", json=ORDER).status_code == 403
    assert host.stranger.post("/api/reviews", content=b"{}").status_code == 403
    assert host.stranger.get("/api/games/tic_tac_toe").status_code == 403
    assert host.http.post("/api/tables", json=ORDER, headers=proxied).status_code == 201


def lobby_socket(host, token=None):
    """Its first message."""
    socket = socket_to(host.url, "/ws/lobby", subprotocols=token and [f"host.{token}"])
    return socket, json.loads(socket.recv(WAIT))


def test_beyond_loopback_only_the_host_learns_of_the_games_and_their_mistakes(start, rules_file):
    rules = rules_file("actions: {wait: {pass: true}}\nflow: [turns: [wait]]", "unreleased")
    host = start(rules, public_url="https://games.example")
    link = host.table("unreleased", None, None)["spectator"].removeprefix("/t/")
    rules.write_text(rules.read_text().replace("[wait]", "[secret_twist]"))
    assert "secret_twist" in host.http.get("/api/games/unreleased").json()["error"]
    assert "secret_twist" in host.http.get("/api/lobby").json()["games"][0]["error"]
    socket, first = lobby_socket(host, host.token)
    with socket:
        assert "secret_twist" in first["games"][0]["error"]

    for token in (None, "guess", link):
        headers = {"authorization": f"Bearer {token}"}
        assert host.stranger.get("/api/lobby", headers=headers).json()["games"] == []
        answers = [
            *(host.stranger.get(f"/api/games/{g}", headers=headers) for g in ("unreleased", "unr")),
            host.stranger.post("/api/tables", json={**ORDER, "game": "unr"}, headers=headers),
            host.stranger.post("/api/reviews", content=b"{}", headers=headers),
        ]
        assert {(each.status_code, each.text) for each in answers} == {(403, answers[0].text)}
        socket, first = lobby_socket(host, token)
        with socket, pytest.raises(ConnectionClosed, match="4403"):
            socket.recv(WAIT)
        assert (first["type"], first["code"]) == ("refused", "forbidden")


def test_a_shared_review_names_a_failing_rule_without_quoting_it(start, rules_file):
    rules = rules_file("variables: {n: {max: 9}}\nactions: {add: [n += 1]}\nflow: [turns: [add]]")
    host = start(rules)
    path = host.table("test", None, None, moves=["add"])["observer"].replace("/t/", "/api/tables/")
    host.http.post(f"{path}/close")
    record = host.http.get(f"{path}/record").text.replace('"fingerprint":"', '"fingerprint":"0')
    rules.write_text(rules.read_text().replace("[n += 1]}", "[n += 99]}  # a private remark"))
    token = host.http.post("/api/reviews", content=record).json()["token"]
    remarks = " ".join(host.stranger.get(f"/api/reviews/{token}").json()["remarks"])
    assert "a rule now fails: test.grim:4" in remarks and "private" not in remarks


def test_a_wrong_link_or_route_is_refused(host):
    lost = host.join("/t/nonsense")
    assert lost.welcome["code"] == "not_found"
    with pytest.raises(ConnectionClosed, match="4404"):
        lost.receive()
    for path in ("/api/tables/nonsense/record", "/static/%2e%2e/store.py", "/docs"):
        assert host.http.get(path).json()["code"] == "not_found"
    assert '"players"' in host.http.get("/api/games/go?players=two").json()["reason"]


def test_scripts_are_served_as_scripts_whatever_the_system_calls_them(start, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    headers = start("tic_tac_toe").http.get("/static/js/lobby/main.js").headers
    assert headers["content-type"].startswith("text/javascript")


def test_each_limit_gets_a_clear_refusal(start):
    limits = {"tables": 1, "upload_bytes": 500, "message_bytes": 100, "connections_a_seat": 1}
    host = start("tic_tac_toe", limits={**limits, "notes_and_undos": 1})
    table = host.table("tic_tac_toe", None, None)
    assert "1 unfinished games" in host.order("tic_tac_toe", None, None).json()["reason"]
    assert "500 bytes" in host.http.post("/api/reviews", content=b" " * 501).json()["reason"]
    first, _ = host.seat_all(table)
    assert host.join(first.link).welcome["code"] == "too_many"
    assert first.ask("note", text="x" * 100)["reason"] == "A message may have 100 bytes at most."
    assert [first.ask("note", text="x").get("code") for _ in "ab"] == [None, "too_many"]
    assert first.move("a1")["move_count"] == 1
    with pytest.raises(ConnectionClosed, match="1009"):
        first.send("x" * 2000)

    def close(link):
        return host.http.post(f"/api/tables/{link.removeprefix('/t/')}/close").status_code

    assert [close(link) for link in (first.link, table["spectator"])] == [403, 403]
    assert close(table["observer"]) == 200
    assert host.order("tic_tac_toe", None, None).status_code == 201


def test_going_too_fast_is_refused(start):
    host = start("tic_tac_toe", limits={"messages_a_second": 0.5, "posts_a_second": 0.5})
    first, second = host.seat_all(host.table("tic_tac_toe", None, None))
    codes = [first.ask("name", name="Host").get("code") for _ in range(8)]
    assert codes[:2] == [None, None] and codes[-1] == "too_fast"
    assert second.ask("name", name="Bo")["type"] == "ack"
    assert [host.order("tic_tac_toe", None, None) for _ in range(8)][-1].status_code == 429
    assert [host.http.get("/api/lobby") for _ in range(8)][-1].json()["code"] == "too_fast"


def test_no_visitor_uses_up_the_requests_of_the_host_or_of_another_link(start):
    limits = {"messages_a_second": 0.5, "posts_a_second": 0.5}
    host = start("tic_tac_toe", public_url="https://games.example", limits=limits)
    table = host.table("tic_tac_toe", None, None, moves=["a1", "b1", "a2", "b2", "a3"])
    links = [table["spectator"], *(seat["link"] for seat in table["seats"])]
    watcher, rival, own = (host.join(link).table["record"] for link in links)
    assert not any(link.removeprefix("/t/") in rival + own for link in links)

    def flood(method, path):
        forged = ({"x-forwarded-for": f"192.0.2.{n}"} for n in range(200))
        answers = (host.stranger.request(method, path.format(**f), headers=f) for f in forged)
        assert any(each.json().get("code") == "too_fast" for each in answers if each.is_error)

    for path in ("/api/lobby", "/api/reviews/{x-forwarded-for}", watcher, rival):
        flood("GET", path)
    for path in ("/api/tables", watcher.replace("record", "close")):
        flood("POST", path)
    assert host.stranger.get(own).status_code == 200
    assert host.http.get("/api/lobby").status_code == host.http.get(watcher).status_code == 200
    assert host.order("tic_tac_toe", None, None).status_code == 201


def test_visitors_take_neither_the_host_s_place_in_the_lobby_nor_the_host_s_uploads(start):
    host = start("tic_tac_toe", limits={"watchers": 1, "uploads_kept": 1})
    sockets, firsts = zip(*(lobby_socket(host, t) for t in (None, None, host.token)), strict=True)
    assert [each.get("code") for each in firsts] == [None, "too_many", None]
    for socket in sockets:
        socket.close()
    table = host.table("tic_tac_toe", None, None, moves=["a1", "b1", "a2", "b2", "a3"])
    record = host.http.get(host.join(table["observer"]).table["record"]).text
    posters = host.http, host.stranger, host.stranger
    tokens = [each.post("/api/reviews", content=record).json()["token"] for each in posters]
    assert [host.http.get(f"/api/reviews/{t}").status_code for t in tokens] == [200, 404, 200]
