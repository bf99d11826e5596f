import json
import os
import socket
import sys
import time
from unittest import mock

import pytest

import loopback
from kibitz.workers.cluster import connection
from kibitz.workers.cluster.address import host_and_port


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.mark.parametrize(
    "words",
    [
        ["sim"],
        ["sweep", "to_win=2,3"],
        ["report"],
        ["analyze"],
        ["compare", "--set", "to_win=2"],
        ["match", "random", "random"],
        ["rate", "random"],
        ["learn"],
    ],
    ids=lambda words: words[0],
)
def test_an_unreachable_cluster_is_bad_input(run, closed_port, tmp_path, words):
    result = run(words[0], "tic_tac_toe", *words[1:], "--cluster", closed_port, "--json")
    assert result.code == 2 and not list(tmp_path.rglob("*.*"))
    assert json.loads(result.out)["error"].startswith(f"cannot reach a cluster at {closed_port}: ")


def test_a_head_that_never_answers_is_given_up_on(run, closed_port, monkeypatch):
    monkeypatch.setattr("kibitz.workers.cluster.address.TIMEOUT", 0.05)
    monkeypatch.setattr(socket, "create_connection", lambda *_: time.sleep(1) or socket.socket())
    result = run("sim", "tic_tac_toe", "--cluster", closed_port)
    assert result.code == 2 and "no answer in 0.05 seconds" in result.err


@pytest.mark.parametrize(
    "address",
    [
        *(
            "",
            "local",
            "head",
            ":6379",
            "head:0",
            "head:65536",
            "a b:1",
            "a..b:1",
            "ray://head:10001",
        ),
        *("a" * 64 + ":1", "a" * 63 + "!", "::1:6379"),
    ],
)
def test_a_malformed_address_is_refused_unheard(run, monkeypatch, address):
    monkeypatch.delattr(socket, "create_connection")
    result = run("sim", "tic_tac_toe", "--cluster", address)
    assert result.code == 2 and "HOST:PORT" in result.err and f'"{address}"' in result.err


@mock.patch.dict(os.environ, loopback.SETTINGS)  # Ray reads them once, as it is imported
def test_a_head_that_dies_in_the_middle_of_a_call_is_reported(run, closed_port, monkeypatch):
    import ray

    def dying():
        raise ray.exceptions.RpcError("Socket closed")

    monkeypatch.setattr(connection, "why_unreachable", lambda *_: None)
    monkeypatch.setattr(connection, "_connect", str)
    monkeypatch.setattr(ray, "cluster_resources", dying)
    result = run("sim", "tic_tac_toe", "--cluster", closed_port)
    assert result.code == 2 and f"lost the cluster at {closed_port}: " in result.err


def test_addresses():
    assert host_and_port("head-1.example:6379") == ("head-1.example", 6379)
    assert host_and_port("[::1]:1") == ("::1", 1)


def test_without_ray_it_says_what_to_install(run, closed_port, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    result = run("sim", "tic_tac_toe", "--cluster", closed_port)
    assert result.code == 2 and "pip install ray" in result.err


def test_records_are_not_read_on_a_cluster(run, closed_port):
    result = run("sim", "tic_tac_toe", "--records", ".", "--cluster", closed_port)
    assert result.code == 2 and "--cluster does not go with records" in result.err
