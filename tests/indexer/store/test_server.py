import pytest
from pydantic import ValidationError
from qdrant_client import models

from indexer.errors import OutageError, SetupError
from indexer.settings import IndexSettings
from indexer.store import open_store
from tests.fixtures.indexes import index, numbered


@pytest.fixture
def settings(qdrant_server, tmp_path):
    return IndexSettings(home=tmp_path / "writer", qdrant_url=qdrant_server.url)


@pytest.fixture
def elsewhere(settings, tmp_path):
    return settings.model_copy(update={"home": tmp_path / "another machine"})


def once(server, method, path_end, action):
    def hook(seen_method, path):
        if seen_method == method and path.endswith(path_end):
            server.before = lambda *_: None
            action()

    server.before = hook


def ids(settings):
    return [int(factcheck.id[2:]) for factcheck in open_store(settings).snapshot().factchecks]


def test_another_machine_fetches_only_the_vectors_that_it_lacks(qdrant_server, settings, elsewhere):
    index(settings, numbered(range(20)))
    assert ids(elsewhere) == list(range(20))
    index(settings, numbered([20]))
    assert ids(elsewhere) == list(range(21))
    assert qdrant_server.vectors_sent == 21


def test_a_current_local_copy_spares_every_fetch(qdrant_server, settings):
    index(settings, numbered([1], title="Ünï \r\n \u2028 \x85"))
    once(qdrant_server, "POST", "/scroll", lambda: setattr(qdrant_server, "status", 500))
    assert (ids(settings), qdrant_server.vectors_sent) == ([1], 0)


def test_a_reader_whose_revision_is_dropped_reads_the_next(qdrant_server, settings, elsewhere):
    index(settings, numbered([1]))
    once(qdrant_server, "POST", "/scroll", lambda: index(settings, numbered([2])))
    assert ids(elsewhere) == [1, 2]


def test_a_writer_whose_collection_is_dropped_by_a_quicker_one_tries_again(qdrant_server, settings, elsewhere):
    index(settings, numbered([1]))
    once(qdrant_server, "PUT", "/points", lambda: index(elsewhere, numbered([2])))
    index(settings, numbered([3]))
    assert ids(settings) == [1, 2, 3]


@pytest.mark.parametrize("status", [408, 429, 500, 503])
def test_a_failure_during_a_write_is_an_outage_and_leaves_the_old_index(qdrant_server, settings, elsewhere, status):
    index(settings, numbered([1]))
    once(qdrant_server, "PUT", "/claimstream/points", lambda: setattr(qdrant_server, "status", status))
    with pytest.raises(OutageError, match=str(status)):
        index(settings, numbered([2]))
    qdrant_server.status = None
    assert ids(elsewhere) == [1]


def test_a_stopped_server_is_an_outage(qdrant_server, settings):
    qdrant_server.shutdown()
    qdrant_server.server_close()
    with pytest.raises(OutageError, match="Cannot reach Qdrant"):
        open_store(settings).revision()


def test_the_key_is_sent_and_a_wrong_one_is_named_but_not_shown(qdrant_server, tmp_path):
    qdrant_server.key = "right"
    index(IndexSettings(home=tmp_path, qdrant_url=qdrant_server.url, qdrant_key="right\n"), numbered([1]))
    with pytest.raises(SetupError, match="CLAIMSTREAM_QDRANT_KEY") as caught:
        open_store(IndexSettings(home=tmp_path, qdrant_url=qdrant_server.url, qdrant_key="s3cret")).revision()
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize(
    "values",
    [{"qdrant_url": "http://me:s3cret@localhost"}, {"qdrant_url": "localhost:6333"}, {"qdrant_key": "s3cret\nx"}],
)
def test_unusable_settings_are_refused_without_showing_a_secret(values):
    with pytest.raises(ValidationError) as caught:
        IndexSettings(**values)
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize("status", [None, 200])
def test_a_url_that_is_not_qdrant_is_named(qdrant_server, settings, status):
    qdrant_server.status = status
    with pytest.raises(SetupError, match="CLAIMSTREAM_QDRANT_URL"):
        open_store(settings.model_copy(update={"qdrant_url": qdrant_server.url + "/dashboard"})).revision()


def test_a_server_without_conditional_updates_is_refused(qdrant_server, settings):
    qdrant_server.version = "1.9.7"
    with pytest.raises(SetupError, match=r"1\.16 or later"):
        index(settings, numbered([1]))


def test_long_fact_checks_stay_under_the_request_limit(settings, elsewhere):
    index(settings, numbered(range(40), summary="word " * 200_000))
    assert ids(elsewhere) == list(range(40))


def test_other_collections_are_left_alone(qdrant_server, settings):
    qdrant_server.local.create_collection("claimstream", models.VectorParams(size=2, distance="Dot"))
    with pytest.raises(SetupError, match="CLAIMSTREAM_QDRANT_COLLECTION"):
        index(settings, numbered([1]))
    first, second = (settings.model_copy(update={"qdrant_collection": name}) for name in ("desk", "desk-2"))
    index(second, numbered([1]))
    index(first, numbered([2]))
    index(first, numbered([3]))
    assert (ids(second), ids(first)) == ([1], [2, 3])


def test_lost_points_are_an_error_and_never_a_smaller_index(qdrant_server, settings, elsewhere):
    index(settings, numbered(range(3)))
    qdrant_server.local.delete(f"claimstream.{open_store(settings).revision()}", [1])
    with pytest.raises(SetupError, match=r"damaged \(it holds 2 of 3"):
        ids(elsewhere)
