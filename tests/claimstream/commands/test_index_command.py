import json
import signal
import subprocess
import sys
import threading
from datetime import timedelta
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

from claimstream import cli
from claimstream.settings import load_settings
from indexer import feeds
from indexer.embedding import load_embedder
from indexer.feed_health import failing_feeds
from indexer.store import open_store
from tests.fixtures.indexes import HashEmbedder
from tests.fixtures.kafka import wait_until

SMALL_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def lines(**claims):
    return "".join(json.dumps({"id": id_, "claim": claim}) + "\n" for id_, claim in claims.items())


def stored():
    return {factcheck.id: factcheck.claim for factcheck in open_store(load_settings()).snapshot().factchecks}


@pytest.fixture
def index(monkeypatch, capsys, tmp_path):
    """Runs the command with no model, in a folder that holds ab.jsonl. Gives its exit code and standard error."""
    monkeypatch.setattr("indexer.indexing.load_embedder", lambda *_: HashEmbedder())
    monkeypatch.setattr("indexer.feeds.web.RETRY_PAUSES", ())
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ab.jsonl").write_text(lines(a="Claim A", b="Claim B"))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["claimstream", "index", *arguments])
        return cli.run(), capsys.readouterr().err

    return run


@pytest.fixture
def feed():
    """Answers every request with `status` and `body`, or with `body(query)`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            query = dict(parse_qsl(urlsplit(self.path).query)) | {"key": self.headers.get("X-Goog-Api-Key")}
            self.send_response(server.status)
            self.end_headers()
            self.wfile.write((server.body(query) if callable(server.body) else server.body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.status, server.body = f"http://127.0.0.1:{server.server_port}/feed", 200, lines(f="Fed")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_summary_says_what_changed(index, tmp_path):
    assert index("ab.jsonl")[0] == 0
    (tmp_path / "more.jsonl").write_text(lines(a="Claim A", c="Claim C"))
    assert index("more.jsonl", "--remove", "b") == (
        0,
        "2 read: 1 added, 0 updated, 1 unchanged, 1 removed; 1 embedded. The index holds 2.\n",
    )
    assert stored() == {"a": "Claim A", "c": "Claim C"}


def test_a_bad_record_and_an_unknown_id_are_named_and_the_rest_go_on(index, tmp_path):
    (tmp_path / "bad.jsonl").write_text(lines(a="Claim A") + "{oops\n" + lines(c="Claim C"))
    code, said = index("bad.jsonl")
    assert (code, "bad.jsonl:2:" in said) == (1, True)
    code, said = index("--remove", "zz", "--remove", "a")
    assert (code, "with the id zz" in said) == (1, True)
    assert stored() == {"c": "Claim C"}


def test_two_claims_under_one_id_are_pointed_out(index, tmp_path):
    (tmp_path / "clash.jsonl").write_text(lines(a="Something else", b="Claim B"))
    assert "1 replaced by a later fact-check with the same id" in index("ab.jsonl", "clash.jsonl")[1]


def test_one_review_from_two_feeds_is_stored_once_and_is_no_clash(index, tmp_path):
    url = "https://desk.example/moon"
    review = {"@type": "ClaimReview", "url": url, "claimReviewed": "“The moon is hollow.”"}
    (tmp_path / "page.json").write_text(json.dumps(review))
    (tmp_path / "google.json").write_text(json.dumps({"text": "The moon is hollow", "claimReview": [{"url": url}]}))
    assert index("page.json", "google.json") == (
        0,
        "2 read: 1 repeated, 1 added, 0 updated, 0 unchanged, 0 removed; 1 embedded. The index holds 1.\n",
    )


def test_the_listing_restores_the_index_on_another_back_end(index, qdrant_server, monkeypatch, tmp_path):
    rated = {"id": "c", "title": 'Ünï\u2028"C"', "rating": "Pants on Fire", "published": "2021-01-28T14:02:11Z"}
    unrated = {"id": "d", "title": "No, the tower did not burn"}
    (tmp_path / "c.jsonl").write_text(json.dumps([rated, unrated]))
    index("ab.jsonl", "c.jsonl")
    before = open_store(load_settings()).factchecks()
    with (tmp_path / "copy.jsonl").open("w") as copy:
        subprocess.run([sys.executable, "-m", "claimstream", "index", "--list"], stdout=copy, check=True)
    monkeypatch.setenv("CLAIMSTREAM_QDRANT_URL", qdrant_server.url)
    assert index("copy.jsonl")[0] == 0
    assert open_store(load_settings()).factchecks() == before
    assert len(before) == 4


def test_prune_removes_what_the_sources_lack_but_only_if_they_were_read_whole(index, feed, tmp_path):
    index("ab.jsonl")
    (tmp_path / "a.jsonl").write_text(lines(a="Claim A"))
    (tmp_path / "cut.jsonl").write_text(lines(a="Claim A") + '{"id": "b", "cla')
    feed.status = 503
    assert index("cut.jsonl", "--prune")[0] == 1
    assert index("a.jsonl", feed.url, "--prune")[0] == 3
    assert stored().keys() == {"a", "b"}
    assert index("a.jsonl", "--prune")[0] == 0
    assert stored().keys() == {"a"}


def test_a_rebuild_changes_the_model_without_the_files(index, monkeypatch):
    index("ab.jsonl")
    assert index("ab.jsonl", "--embedding-model", "other")[0] == 2
    assert index("--rebuild", "--embedding-model", "other")[0] == 0
    monkeypatch.setenv("CLAIMSTREAM_EMBEDDING_MODEL", "other")
    assert stored().keys() == {"a", "b"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "Name the fact-checks"),
        ("--rebuild --prune", "Name the fact-checks"),
        ("--rebuild", "no index"),
        ("--list", "no index"),
        ("ab.jsonl --list", "changes nothing"),
        ("missing.csv", "missing.csv"),
        ("ab.jsonl --every 0", "minutes"),
        ("ab.jsonl --every nan", "minutes"),
        ("- --every 5", "standard input"),
        ("--google-query vaccine", "CLAIMSTREAM_GOOGLE_KEY"),
        ("ab.jsonl --google-language en", "--google-query"),
    ],
)
def test_wrong_usage_gets_one_line(index, arguments, cause):
    code, said = index(*arguments.split())
    assert (code, said.count("\n")) == (2, 1)
    assert cause in said


def test_a_feed_that_keeps_failing_holds_up_no_other_and_is_recorded_until_it_recovers(index, feed):
    home, url = load_settings().home, feed.url.replace("//", "//me:s3cret@") + "?token=s3cret"
    feed.status, failing = 503, []
    for _ in range(4):
        code, said = index(url, "ab.jsonl")
        assert (code, "s3cret" in said) == (3, False)
        failing.append(failing_feeds(home))
    assert stored().keys() == {"a", "b"}
    [], [], [third], [fourth] = failing
    assert (third.feed, third.since, fourth.count) == (feed.url, fourth.since, 4)
    assert "s3cret" not in (home / "feeds.json").read_text()

    feed.status = 200
    assert index(url)[0] == 0
    assert (failing_feeds(home), stored()["f"]) == ([], "Fed")


def test_a_failing_feed_that_is_no_longer_tried_is_forgotten(index, feed, monkeypatch):
    feed.status = 404
    assert [index(feed.url)[0] for _ in range(3)] == [2, 2, 2]
    assert failing_feeds(load_settings().home)
    monkeypatch.setattr("indexer.feed_health.FORGOTTEN_AFTER", timedelta(0))
    assert not failing_feeds(load_settings().home)


@pytest.fixture
def google(feed, monkeypatch):
    """Two pages, whose claims repeat the request."""

    def page(query):
        names = ("reviewPublisherSiteFilter", "query", "languageCode", "maxAgeDays", "key", "pageToken")
        claim = {"text": " ".join(query[name] for name in names if name in query), "claimReview": [{"title": "No"}]}
        return json.dumps({"claims": [claim]} | ({} if "pageToken" in query else {"nextPageToken": "next"}))

    feed.body = page
    monkeypatch.setattr(feeds, "search_google", partial(feeds.search_google, url=feed.url))
    monkeypatch.setenv("CLAIMSTREAM_GOOGLE_KEY", "k")
    return feed


@pytest.fixture
def between_polls(monkeypatch):
    """A list of calls, one of which takes the place of each pause. Polling ends when none is left."""
    calls = []
    monkeypatch.setattr("claimstream.commands.index.signal.signal", lambda *_: None)
    pause = SimpleNamespace(sleep=lambda _: calls.pop(0)() if calls else sys.exit(0))
    monkeypatch.setattr("claimstream.commands.index.time", pause)
    return calls


def test_google_is_asked_for_each_publisher_and_page(index, google):
    sites = ["--google-publisher", "a.example", "--google-publisher", "b.example"]
    assert index(*sites, "--google-language", "en", "--google-max-age-days", "7")[0] == 0
    assert set(stored().values()) == {f"{site}.example en 7 k{page}" for site in "ab" for page in ("", " next")}


def test_a_wrong_key_stops_polling_at_the_start(index, google, between_polls):
    google.status = 400
    code, said = index("--google-query", "moon", "--every", "5")
    assert (code, "check the key" in said) == (2, True)


def test_a_key_that_is_revoked_later_does_not_stop_the_other_sources(index, google, between_polls, tmp_path):
    between_polls.append(lambda: setattr(google, "status", 403))
    between_polls.append(lambda: (tmp_path / "ab.jsonl").write_text(lines(c="Claim C")))
    code, said = index("ab.jsonl", "--google-query", "moon", "--every", "5")
    assert (code, said.count("check the key"), stored()["c"]) == (0, 2, "Claim C")


def test_polling_waits_out_a_qdrant_outage(index, qdrant_server, between_polls, monkeypatch):
    monkeypatch.setenv("CLAIMSTREAM_QDRANT_URL", qdrant_server.url)
    qdrant_server.status = 503
    between_polls.append(lambda: setattr(qdrant_server, "status", None))
    code, said = index("ab.jsonl", "--every", "5")
    assert (code, "503" in said, stored().keys()) == (0, True, {"a", "b"})


def test_a_wrong_address_decides_the_exit_code_over_an_outage(index, feed):
    feed.status = 503
    assert index(feed.url, "missing.csv")[0] == 2


def test_polling_with_a_real_model_outlives_a_broken_feed_and_stops_on_sigterm(feed, monkeypatch):
    monkeypatch.setenv("CLAIMSTREAM_EMBEDDING_MODEL", SMALL_MODEL)
    settings, embedder = load_settings(), load_embedder(SMALL_MODEL)
    feed.status = 404
    poller = subprocess.Popen([sys.executable, "-m", "claimstream", "index", feed.url, "--every", "0.005"])
    try:
        wait_until(lambda: failing_feeds(settings.home), "the feed to count as failing")
        feed.body = lines(bridge="The harbour bridge collapsed in a storm", lemon="Lemon juice cures diabetes")
        feed.status = 200
        wait_until((settings.home / "snapshot.zip").exists, "the first import")
        poller.send_signal(signal.SIGTERM)
        assert poller.wait(30) == 0
    finally:
        poller.kill()
    scores = embedder.embed_posts(["gales brought the bridge down", "citrus heals diabetics"])
    assert (scores @ open_store(settings).snapshot().vectors.T).argmax(axis=1).tolist() == [0, 1]
