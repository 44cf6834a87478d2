import socket
import subprocess
import sys
from types import SimpleNamespace

import pytest

from claimstream.commands.status import CHECKS, Part
from claimstream.settings import load_settings
from indexer.feed_health import record_attempt
from tests.fixtures.indexes import index, numbered


@pytest.fixture
def status(judge_server, monkeypatch):
    for name, value in judge_server.environment.items():
        monkeypatch.setenv(name, value)

    def run(*parts):
        done = subprocess.run([sys.executable, "-m", "claimstream", "status", *parts], capture_output=True, text=True)
        return done.returncode, dict(line.split(maxsplit=1) for line in done.stdout.splitlines())

    return run


def test_a_working_set_up_is_described(status, kafka):
    index(load_settings(), numbered(range(3)))
    kafka.publish(kafka.settings.posts_topic, [b"{}"] * 5)
    code, lines = status()
    assert code == 0
    assert [line.split()[0] for line in lines.values()] == ["ok"] * 4
    assert "5 records waiting" in lines["broker"]
    assert "3 fact-checks" in lines["index"]


def test_every_fault_is_named_with_its_remedy(status, kafka, judge_server):
    judge_server.status = 500
    code, lines = status()
    assert code == 2
    assert "claimstream topics" in lines["broker"]
    assert "claimstream index" in lines["index"]
    assert lines["judge"].startswith("FAILED")


def test_outages_alone_exit_3_and_only_the_named_parts_are_checked(status, judge_server):
    judge_server.status = 500
    for _ in range(3):
        record_attempt(load_settings().home, "https://feed.example", "https://feed.example answered HTTP 404")
    code, lines = status("feeds", "judge")
    assert (code, list(lines)) == (3, ["feeds", "judge"])
    assert "feed.example answered HTTP 404" in lines["feeds"]


def test_each_service_that_is_stopped_is_named_with_its_address(status, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("CLAIMSTREAM_KAFKA", address)
        for name in ("CLAIMSTREAM_QDRANT_URL", "CLAIMSTREAM_JUDGE_URL"):
            monkeypatch.setenv(name, f"http://{address}")
        code, lines = status("broker", "index", "judge")
    assert (code, len(lines)) == (3, 3)
    assert all(line.startswith("FAILED") and address in line for line in lines.values())


def test_an_empty_index_is_a_fault(status):
    index(load_settings(), numbered([1]))
    index(load_settings(), remove=["fc00001"])
    code, lines = status("index")
    assert (code, "is empty" in lines["index"]) == (2, True)


def test_the_judge_is_tried_on_the_runtime_that_workers_use(monkeypatch):
    monkeypatch.setattr("matchers.judges.loading.load_judge", lambda _, runtime: SimpleNamespace(name=runtime))
    assert CHECKS[Part.JUDGE](load_settings(runtime="float32")).startswith("float32")
