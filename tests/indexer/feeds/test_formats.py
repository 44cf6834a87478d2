import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings

from indexer.errors import InputError
from indexer.factcheck import FactCheck
from indexer.feeds import read_factchecks
from tests.fixtures.saved_files import SAVED, as_csv, as_lines, damaged, misshapen

CLAIM = "The café’s bridge is shut"
URL = "https://check.example/bridge"
FIELDS = {"claim": CLAIM, "title": "It is open", "rating": "Not True", "publisher": "Harbour Check"}
FIELDS |= {"published": "2021-01-28", "url": URL}
REVIEW = {
    "@context": "https://schema.org",
    "@type": "ClaimReview",
    "claimReviewed": CLAIM,
    "name": "It is open",
    "reviewRating": {"@type": "Rating", "ratingValue": 1, "alternateName": "Not True"},
    "author": {"@type": "Organization", "name": "Harbour Check"},
    "itemReviewed": {"@type": "Claim", "author": {"name": "A rumour"}, "datePublished": "2020-01-01"},
    "datePublished": "2021-01-28",
    "url": URL,
}
GOOGLE_REVIEW = {"publisher": {"name": "Harbour Check"}, "url": URL, "title": "It is open"}
GOOGLE_REVIEW |= {"reviewDate": "2021-01-28", "textualRating": "Not True"}
GOOGLE = {"claims": [{"text": CLAIM, "claimReview": [GOOGLE_REVIEW]}], "nextPageToken": "a"}
GRAPH = {"@graph": [{"@type": "WebPage"}, REVIEW | {"author": {"@id": "#us"}}, {"@id": "#us", "name": "Harbour Check"}]}
ENTRIES = [{"@type": "DataFeedItem", "item": None}, {"@type": "DataFeedItem", "item": [REVIEW]}]
FEED = {"@context": "https://schema.org", "@type": "DataFeed", "dataFeedElement": ENTRIES, "name": "All"}
CLAIMSKG = ["claimReview_claimReviewed", "extra_title", "rating_alternateName", "claimReview_author_name"]
CLAIMSKG += ["claimReview_datePublished", "claimReview_url"]
MICRODATA = f"""<div itemscope itemtype="https://schema.org/ClaimReview"><h1 itemprop="name">It is open</h1>
<p>They say: <q itemprop="claimReviewed">{CLAIM}</q><link itemprop="url" href="{URL}">
<time itemprop="datePublished" datetime="2021-01-28">Thursday</time></p>
<div itemprop="author" itemscope><meta itemprop="name" content="Harbour Check"></div>
<div itemprop="reviewRating" itemscope><b itemprop="alternateName">Not True</b></div></div>"""


def script(value, **options):
    return f'<script type="application/ld+json">{json.dumps(value, ensure_ascii=False, **options)}</script>\n'


def page(body):
    return f"<!DOCTYPE html>\n<html><head><script>if (a < b) go()</script>{script({'@type': 'WebSite'})}{body}</html>"


FEEDS = {
    "one object": json.dumps(REVIEW, indent=2).encode(),
    "a list": as_lines([REVIEW]),
    "a graph": as_lines(GRAPH),
    "a DataFeed on one line": as_lines(FEED),
    "an indented DataFeed": json.dumps(FEED, indent=2).encode(),
    "a DataFeed with a long context": json.dumps(FEED | {"@context": ["https://schema.org"]}, indent=2).encode(),
    "a dump": script(REVIEW).encode(),
    "a page": page(script(GRAPH, indent=2)).encode(),
    "a page in Windows-1252": page(script(REVIEW)).encode("cp1252"),
    "a page with entities left in": page(script(REVIEW).replace("’", "&#8217;")).encode(),
    "a page with CDATA": page(script(REVIEW).replace(">{", ">//<![CDATA[\n{").replace("}<", "}\n//]]><")).encode(),
    "microdata": page(MICRODATA).encode(),
    "Google": json.dumps(GOOGLE, indent=2).encode(),
    "one claim from Google": as_lines(GOOGLE["claims"][0]),
    "ClaimsKG": as_csv([["", *CLAIMSKG, "creativeWork_datePublished"], [0, *FIELDS.values(), "2020-01-01"]]),
    "a newsroom's sheet": as_csv([["Claim", "Headline", "Verdict", "Outlet", "Date", "Link"], FIELDS.values()]),
    "plain": as_lines(FIELDS),
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "feed").write_bytes(content)
        bad = []
        return list(read_factchecks([path], bad.append)), [each.reason for each in bad]

    return read


@pytest.mark.parametrize("feed", FEEDS.values(), ids=list(FEEDS))
def test_a_review_is_the_same_from_every_feed(read, feed):
    # Indexes and events store this id, so it may never change.
    assert read(feed) == ([FactCheck(id="fc-1f813f76dd32c7a3451e", verdict="false", **FIELDS)], [])


@pytest.mark.parametrize("save", SAVED.values(), ids=list(SAVED))
def test_a_spreadsheet_gives_the_same_fact_checks_however_it_was_saved(read, save):
    rows = [list(FIELDS), list(FIELDS.values()), ["Ferries; free", "", "True", "", "28 January 2021", ""]]
    factchecks, bad = read(save(rows))
    assert (factchecks[0], bad) == (read(FEEDS["plain"])[0][0], [])
    assert factchecks[1:] == read(as_lines({"claim": "Ferries; free", "rating": "True", "published": "2021-01-28"}))[0]


@pytest.mark.parametrize(
    ("rating", "words", "verdict"),
    [
        ("Pants on Fire!", "Pants on Fire!", "false"),
        (["Half True"], "Half True", "misleading"),
        ([{"ratingValue": 5}, {"alternateName": ["TRUE"]}], "TRUE", "true"),
        ({"alternateName": {"@value": "Falso", "@language": "es"}}, "Falso", "false"),
        ({"ratingValue": 5, "bestRating": 5}, "5", "unrated"),
        (None, None, "unrated"),
    ],
)
def test_a_rating_is_kept_word_for_word_in_any_shape(read, rating, words, verdict):
    [factcheck], _ = read(as_lines(REVIEW | {"reviewRating": rating}))
    assert (factcheck.rating, factcheck.verdict) == (words, verdict)


@pytest.mark.parametrize(
    "body",
    [
        "<p {claim}<p {rating}<div>Share this</div>",
        "<p {claim}<h2>Our finding</h2><p {rating}",
        "<ul><li {claim}<li><p {rating}<li>Share this</ul>",
        "<dl><dt>Claim<dd {claim}<dt>Rating<dd {rating}</dl>",
        "<table><tr><td {claim}<td>Rating<tr><th><p {rating}<tr><td>Share this</table>",
        "<ul><li itemprop=claimReviewed>The bridge <ul><li>is shut</ul><li {rating}</ul>",
    ],
)
@pytest.mark.parametrize("item", ["<div {}</div>", "<p><span {}</span></p>"])
def test_microdata_ends_where_an_end_tag_may_be_left_out(read, item, body):
    body = body.format(claim="itemprop=claimReviewed>The bridge <b>is</b> shut", rating="itemprop=reviewRating>False")
    [factcheck], _ = read(page(item.format(f'itemscope itemtype="https://schema.org/ClaimReview">{body}')).encode())
    assert (factcheck.claim, factcheck.rating) == ("The bridge is shut", "False")


def test_a_desk_with_its_own_scale_can_give_the_verdict_beside_it(read):
    [factcheck], _ = read(as_csv([["Claim", "Rating", "Verdict"], [CLAIM, "Four anchors", "FALSE"]]))
    assert (factcheck.rating, factcheck.verdict) == ("Four anchors", "false")


def test_a_missing_claim_or_date_stops_nothing(read):
    reviews = [REVIEW | {"claimReviewed": None, "name": ""}, REVIEW | {"claimReviewed": "", "datePublished": None}]
    [factcheck], [problem] = read(as_lines(FEED | {"dataFeedElement": [{"item": reviews}]}))
    assert (factcheck.claim, factcheck.title, factcheck.published) == (None, "It is open", None)
    assert "needs a claim or a title" in problem


def test_an_unreadable_date_is_a_warning_and_no_failure(read, caplog):
    [factcheck], bad = read(as_lines(FIELDS | {"published": "01/02/2021"}))
    assert (factcheck.published, bad) == (None, [])
    assert "may have the day or the month first" in caplog.text


def test_claims_on_one_page_and_reviews_of_one_claim_stay_apart(read):
    claims = [REVIEW | {"claimReviewed": claim} for claim in ("Tolls rose 1.5%", "Tolls rose 15%")]
    reviewed_twice = {"text": CLAIM, "claimReview": [GOOGLE_REVIEW, GOOGLE_REVIEW | {"url": URL + "?page=2"}]}
    assert len({factcheck.id for factcheck in read(as_lines(*claims, reviewed_twice))[0]}) == 4


@pytest.mark.parametrize(
    "change",
    [
        {"url": "http://www.check.example/bridge/?utm_source=feed#top"},
        {"claimReviewed": "“The café's  BRIDGE is shut.”"},
        {"reviewRating": "Misleading", "datePublished": "2022-02-02", "name": "Corrected"},
    ],
)
def test_an_id_outlasts_corrections_and_a_feeds_own_spelling(read, change):
    first, second = read(as_lines(REVIEW, REVIEW | change))[0]
    assert first.id == second.id


def test_given_ids_are_kept_unless_a_spreadsheet_rounded_them(read):
    factchecks, _ = read(as_csv([["id", "claim"], ["desk-1", "a"], ["1.35E+18", "b"], ["1.35E+18", "c"]]))
    assert factchecks[0].id == "desk-1" and len({factcheck.id for factcheck in factchecks}) == 3


@pytest.mark.parametrize("rating", ["Four anchors", None])
def test_a_stored_fact_check_reads_back_unchanged(read, rating):
    factcheck = FactCheck(id="1", verdict="false", **FIELDS | {"rating": rating})
    assert read(factcheck.model_dump_json().encode()) == ([factcheck], [])


@pytest.mark.parametrize("content", [page("<p>News</p>").encode(), b"id,text\n1,a\n", b'{"id": 1, "text": "a"}', b"{}"])
def test_a_file_without_fact_checks_says_what_was_expected(read, content):
    with pytest.raises(InputError, match="expected ClaimReview"):
        read(content)


many = settings(max_examples=500, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])


@many
@given(damaged(list(FEEDS.values())))
def test_no_damage_to_a_feed_ends_in_a_traceback(read, content):
    with suppress(InputError):
        factchecks, _ = read(content)
        assert factchecks and all(factcheck.text and factcheck.model_dump_json() for factcheck in factchecks)


@many
@given(misshapen([REVIEW, GRAPH, FEED, GOOGLE, FIELDS]))
def test_a_misshapen_review_costs_no_neighbour(read, record):
    first, last = as_lines({"id": "first", "claim": "a"}), as_lines({"id": "last", "claim": "b"})
    factchecks, _ = read(first + json.dumps(record).encode() + b"\n" + last)
    assert (factchecks[0].id, factchecks[-1].id) == ("first", "last")
    assert all(factcheck.model_dump_json() for factcheck in factchecks)
