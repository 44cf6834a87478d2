import pytest

from indexer.feeds.identity import review_id
from matchers.links import page_of


@pytest.mark.parametrize(
    ("url", "stored_id"),
    [
        ("HTTP://WWW.Check.example/Bridge/?utm_source=a#top", "fc-eaad4b3671d5dbea6773"),
        ("https://m.check.example/bridge/amp", "fc-1d348d488fb754114d5a"),
        ("check.example/caf%25C3%25A9?page=2&id=7&fbclid=x", "fc-0724e4b1742f7ed4e058"),
        ("https://[broken/bridge", "fc-9aff522ff07a007fb6c4"),
        (None, "fc-fff539c4df7f65fda660"),
    ],
)
def test_ids_that_indexes_and_events_store_never_change(url, stored_id):
    assert review_id(url, "Harbour Check", "The bridge is shut") == stored_id


@pytest.mark.parametrize(
    "link",
    [
        "https://check.example/caf%C3%A9?id=7&cat_id=2",
        "m.check.example/CAFÉ/amp/?cat_id=2&id=7&s=20&utm_id=9",
        "http://www.check.example/café?id=7&cat_id=2).",
    ],
)
def test_a_shared_link_leads_to_the_page_however_it_is_written(link):
    assert page_of(link) == page_of("https://check.example/café/?id=7&cat_id=2")
    assert page_of(link) != page_of("https://check.example/café/?id=8&cat_id=2")
