import io
from datetime import UTC, datetime

import pyarrow
import pytest
from pyarrow import parquet

from indexer.errors import InputError
from matchers.post import Post
from tests.fixtures.exports import ID, LINK, TEXT
from tests.fixtures.saved_files import SAVED, as_csv, as_excel, as_parquet

WHEN = datetime(2021, 1, 28, 14, 2, 11, tzinfo=UTC)
ROWS = [
    ["tweet_id", "text", "screen_name", "created_at", "followers"],
    [ID, 'The café is “shut”; or, "so" they say', "zoë", "2021-01-28 14:02:11", "5120"],
    ["2", "Two lines\nfor €2 &amp; more", "bo", "", ""],
]


@pytest.mark.parametrize("save", SAVED.values(), ids=list(SAVED))
def test_a_table_gives_the_same_posts_however_it_was_saved(read_export, save):
    first = Post(id=ID, text=ROWS[1][1], author="zoë", created_at=WHEN, reach=5120)
    assert read_export(save(ROWS)) == ([first, Post(id="2", text="Two lines\nfor €2 & more", author="bo")], [])


def test_twarc_writes_line_breaks_as_two_characters(read_export):
    header = ["id", "text", "author.username", "author.public_metrics.followers_count", "entities.urls"]
    [post], _ = read_export(as_csv([[*header, "__twarc.version"], [ID, r"a\nb", "ada", "12", f'["{LINK}"]', "2"]]))
    assert post == Post(id=ID, text="a\nb", author="ada", reach=12, links=(LINK,), url=f"https://x.com/ada/status/{ID}")


def test_minet_writes_what_is_retweeted_and_quoted_into_the_text(read_export):
    header = ["id", "timestamp_utc", "text", "retweeted_id", "quoted_id", "links", "collected_via"]
    text = f"RT @bo: {TEXT} « cy: Is it? — https://twitter.com/cy/status/5 »"
    [post], _ = read_export(as_csv([header, [ID, "1611842531.0", text, "4", "5", f"{LINK}|https://b.example", "api"]]))
    assert post == Post(id=ID, text=TEXT, quoted_text="Is it?", created_at=WHEN, links=(LINK, "https://b.example"))


def test_json_that_was_spread_over_columns_gives_whole_texts(read_export):
    header = ["id", "text", "extended_tweet.full_text", "retweeted_status.full_text"]
    posts, _ = read_export(as_csv([header, [1, "The…", TEXT, ""], [2, "RT @bo: The…", "", TEXT], [3, TEXT, "", ""]]))
    assert [post.text for post in posts] == [TEXT] * 3


def test_mastodon_statuses_in_a_table_lose_their_markup(read_export):
    table = as_csv([["id", "content", "spoiler_text", "account.acct"], [1, "<p>R&amp;D</p>", "Work", "ada"]])
    assert read_export(table) == ([Post(id="1", text="Work\n\nR&D", author="ada")], [])


def test_a_doubtful_text_column_has_to_be_named(read_export):
    table = as_csv([["id", "message", "comment"], [1, TEXT, "Check this"]])
    with pytest.raises(InputError, match="'message' or 'comment': choose with --text-column"):
        read_export(table)
    assert read_export(table, text_column="Message") == ([Post(id="1", text=TEXT)], [])
    with pytest.raises(InputError, match=r"id, message, comment.*the column 'body'"):
        read_export(table, text_column="body")


@pytest.mark.parametrize("rounded", ["1.35E+18", "1,35E+18", "1.354796871234568e+18", "1354796871234560000", ""])
def test_a_rounded_id_is_taken_from_the_link(read_export, rounded):
    [post], bad = read_export(as_csv([["id", "text", "url"], [rounded, TEXT, f"https://twitter.com/ada/status/{ID}"]]))
    assert (post.id, post.author, bad) == (ID, "ada", [])


@pytest.mark.parametrize(
    "table",
    [
        as_csv([["id", "text"], ["1.35E+18", "a"], ["1.35E+18", "a"]]),
        as_csv([["id", "text"], ["1354796871234560000", "a"], ["1354796871234560000", "b"]]),
        as_excel([["id", "text"], [float(ID), "a"], [float(ID), "b"]]),
        as_parquet([{"id": float(ID), "text": "a"}, {"id": float(ID), "text": "b"}]),
    ],
    ids=["exponent", "zeros", "Excel", "Parquet"],
)
def test_rounded_ids_without_a_link_get_a_message_and_never_merge_posts(read_export, table):
    posts, bad = read_export(table)
    assert len({post.id for post in posts}) == 2
    assert "a spreadsheet rounded the id" in bad[-1]


@pytest.mark.parametrize(("cell", "id"), [(f"'{ID}", ID), (f'="{ID}"', ID), ("12.0", "12"), ("007", "007")])
def test_an_id_that_was_shielded_from_a_spreadsheet_is_unwrapped(read_export, cell, id):
    assert read_export(as_csv([["id", "text"], [cell, TEXT]])) == ([Post(id=id, text=TEXT)], [])


def test_rows_without_ids_stay_apart_and_keep_their_ids_on_the_next_reading(read_export):
    posts, bad = read_export(b"text\nsame\nsame\n")
    assert (len({post.id for post in posts}), bad) == (2, [])
    assert read_export(b"text\r\nsame\r\n\r\nsame\r\n")[0] == posts


@pytest.mark.parametrize("followers", ["5,120", "5.120", "5 120", "5120.0", "5.12E+03"])
def test_followers_are_read_in_any_spelling(read_export, followers):
    assert read_export(as_csv([["text", "followers"], [TEXT, followers]]))[0][0].reach == 5120


@pytest.mark.parametrize(
    ("followers", "reach"),
    {"1.2K": 1200, "1,2 k": 1200, "3M": 3_000_000, "4.1M": 4_100_000, "1.234m": 1_234_000, "1,200K": 1_200_000}.items(),
)
def test_followers_may_be_abbreviated_as_profiles_show_them(read_export, followers, reach):
    assert read_export(as_csv([["text", "followers"], [TEXT, followers]]))[0][0].reach == reach


@pytest.mark.parametrize("followers", ["K", ".M", "1.2.3K", "-3K", "3 km", "9999999999B"])
def test_followers_that_are_no_count_are_unknown(read_export, followers):
    assert read_export(as_csv([["text", "followers"], [TEXT, followers]]))[0][0].reach is None


def test_a_date_and_a_time_in_two_columns_are_one_moment(read_export):
    assert read_export(as_csv([["text", "Date", "Time"], [TEXT, "28/01/2021", "14:02:11"]]))[0][0].created_at == WHEN


def test_unreadable_dates_cost_no_post_and_get_one_warning(read_export, caplog):
    posts, bad = read_export(as_csv([["text", "date"], *[[TEXT, "2 hours ago"]] * 3]))
    assert ([post.created_at for post in posts], bad) == ([None] * 3, [])
    [warning] = caplog.messages
    assert ":2: the date '2 hours ago' cannot be read" in warning and "2 more" in warning


def test_a_rounded_id_is_taken_from_a_mastodon_link(read_export):
    (post,), bad = read_export(b"id,text,url\n1.1E+17,Hi,https://a.example/@ada/110000000000000001\n")
    assert (post.id, bad) == ("110000000000000001", [])


def test_the_nan_of_pandas_is_an_empty_cell(read_export):
    (post,), bad = read_export(b'{"id": 1, "text": "Hi", "lang": NaN, "author": NaN, "date": NaN, "url": NaN}\n')
    assert (post.language, post.author, post.url, bad) == (None, None, None, [])


def test_json_saved_column_by_column_is_refused_with_advice(read_export):
    with pytest.raises(InputError, match='orient="records"'):
        read_export(b'{"id": {"0": 1}, "text": {"0": "Hi"}}')


def test_parquet_times_may_have_nanoseconds(read_export):
    time = pyarrow.scalar(1_600_000_000_123_456_789, pyarrow.timestamp("ns"))
    parquet.write_table(pyarrow.table({"id": [1], "text": ["Hi"], "date": [time]}), file := io.BytesIO())
    (post,), bad = read_export(file.getvalue())
    assert (post.created_at.isoformat(), bad) == ("2020-09-13T12:26:40.123456+00:00", [])
