import random
from datetime import UTC, datetime

import pytest

from indexer.errors import OutageError
from indexer.factcheck import FactCheck
from indexer.indexing import update_index
from matchers.calibration import Calibration, calibration_path
from matchers.judges.base import Refusal, Ruling
from matchers.matcher import Matcher
from matchers.passages import MOST_CHARACTERS
from matchers.post import Post
from matchers.search import Searcher
from tests.fixtures.demo_index import HARD_CASES, PIN, PIN_CHECK, ScriptedJudge, hard_cases, indexed, posts

SUNSCREEN = FactCheck(id="sun", claim="Sunscreen causes skin cancer.", published="2026-03-01")


def test_an_event_carries_the_original_text_and_its_evidence(matcher):
    text = f"RT @someone: {PIN} 😱 https://example.org/x"
    [event] = matcher.match(posts(text)).events
    assert (event.post.text, event.factcheck, event.tier, event.stance) == (text, PIN_CHECK, "alert", "repeats")
    assert "backwards" in event.evidence.retrieval
    assert "flan-t5-base tuned for claims, PD-6+NLI-5" in event.evidence.judge


def test_every_post_is_counted_once(matcher):
    outcome = matcher.match(posts(PIN, "Lovely soup today", "🎉 https://example.org", "a " * MOST_CHARACTERS))
    assert outcome.tally.outcomes == {"matched": 1, "unmatched": 1, "skipped": 1, "refused": 1}
    assert list(outcome.refused) == [3]


def test_events_do_not_depend_on_the_batch(demo_settings, embedded_judge):
    batch = posts(*(case["text"] for case in random.Random(1).sample(HARD_CASES, 12)))
    forgetful = Matcher(demo_settings.model_copy(update={"cache_size": 0}), embedded_judge)
    assert forgetful.match(batch).events == [event for post in batch for event in forgetful.match([post]).events] != []


def test_copies_are_judged_once_and_each_gets_its_own_event_and_stance(demo_settings):
    judge = ScriptedJudge()
    matcher = Matcher(demo_settings, judge)
    matcher.match(posts(PIN))
    asked = len(judge.pairs)
    assert len({event.id for event in matcher.match(posts(f"RT {PIN}", f"{PIN} 😱")).events}) == 2
    assert len(judge.pairs) == asked
    events = matcher.match(posts(PIN, f"{PIN} {PIN_CHECK.url}?utm_source=x")).events
    assert [event.stance for event in events] == ["repeats", "disputes"]


def test_a_link_to_the_factcheck_matches_whatever_the_words(matcher):
    [event] = matcher.match(posts("Please read this before you share it", links=[PIN_CHECK.url])).events
    assert (event.factcheck, event.stance) == (PIN_CHECK, "disputes")


@pytest.mark.parametrize(
    ("comment", "stance"),
    [
        ("Wow, good to know", "repeats"),
        ("This is false.", "disputes"),
        ("No. Just no.", "disputes"),
        ("Is this true?", "unclear"),
    ],
)
def test_a_quote_matches_with_the_stance_of_the_quoter(matcher, comment, stance):
    [event] = matcher.match(posts(comment, quoted_text=PIN)).events
    assert (event.evidence.matched_part, event.stance) == ("quoted_text", stance)


def test_a_quoter_who_denies_the_claim_disputes_it(matcher):
    [event] = matcher.match(posts("A reversed PIN does not call the police", quoted_text=PIN)).events
    assert event.stance == "disputes"


def test_a_claim_deep_in_a_long_post_is_found_and_the_event_says_it_was_cut(matcher):
    filler = " ".join(f"We walked another {miles} miles along the river." for miles in range(60))
    [event] = [each for each in matcher.match(posts(f"{filler} {PIN}. {filler}")).events if each.tier == "alert"]
    assert (event.factcheck, event.evidence.text_cut) == (PIN_CHECK, True)


def test_an_outage_is_raised_and_not_remembered(demo_settings):
    def down(pair):
        raise OutageError("down")

    judge = ScriptedJudge(down)
    matcher = Matcher(demo_settings, judge)
    with pytest.raises(OutageError):
        matcher.match(posts(PIN))
    judge.answer = lambda pair: Refusal("filtered")
    assert matcher.match(posts(PIN)).refused == {0: "filtered"}
    judge.answer = lambda pair: Ruling(True, 4.0, "yes")
    assert matcher.match(posts(PIN)).events[0].tier == "alert"


def test_a_remote_no_never_alerts_whatever_the_calibration(tmp_path):
    settings = indexed(tmp_path, [PIN_CHECK])
    path = calibration_path(tmp_path, ScriptedJudge.name)
    path.parent.mkdir()
    deaf = Calibration(retrieval_weight=1, judge_weight=0, bias=5, alert_threshold=0.3, review_threshold=0.1)
    path.write_text(deaf.model_dump_json())
    [event] = Matcher(settings, ScriptedJudge(lambda pair: Ruling(False, -0.1, "no"))).match(posts(PIN)).events
    assert (event.tier, event.score) == ("review", 0.299)


def test_a_confident_remote_yes_makes_distant_paraphrases_alerts(demo_settings):
    cases = hard_cases("distant_paraphrase")
    matcher = Matcher(demo_settings, ScriptedJudge(lambda pair: Ruling(True, 8.0, "yes")))
    events = matcher.match(posts(*(case["text"] for case in cases))).events
    alerts = {(int(event.post.id), event.factcheck.id) for event in events if event.tier == "alert"}
    assert sum((number, case["factcheck_id"]) in alerts for number, case in enumerate(cases)) >= 0.7 * len(cases)


def test_a_changed_index_replaces_what_was_remembered(tmp_path):
    settings = indexed(tmp_path, [SUNSCREEN])
    matcher = Matcher(settings, ScriptedJudge())

    def after(*factchecks, remove=()):
        update_index(settings, factchecks, remove=remove)
        matcher.index.refresh()
        return [event.factcheck.rating for event in matcher.match(posts(PIN)).events]

    assert after() == []
    assert after(PIN_CHECK) == [PIN_CHECK.rating]
    assert after(PIN_CHECK.model_copy(update={"rating": "Corrected"})) == ["Corrected"]
    assert after(remove=[PIN_CHECK.id, SUNSCREEN.id]) == []


def test_an_empty_index_is_pointed_out(tmp_path, caplog):
    settings = indexed(tmp_path, [SUNSCREEN])
    update_index(settings, [], remove=[SUNSCREEN.id])
    assert Matcher(settings, ScriptedJudge()).match(posts(PIN)).events == []
    assert "The index is empty" in caplog.text


def test_only_and_the_backtest_limit_the_factchecks(tmp_path):
    undated = SUNSCREEN.model_copy(update={"id": "undated", "published": None})
    matcher = Matcher(indexed(tmp_path, [SUNSCREEN, undated, PIN_CHECK]), ScriptedJudge())

    def found(day, **options):
        post = Post(id="1", text="Sunscreen gives you skin cancer", created_at=datetime(2026, 3, day, 9, tzinfo=UTC))
        return {event.factcheck.id for event in matcher.match([post], **options).events}

    assert found(1) == {"sun", "undated"}
    assert found(1, only=frozenset(["undated", "gone"])) == {"undated"}
    assert found(1, published_by_post_time=True) == set()
    assert found(2, published_by_post_time=True) == {"sun"}


def test_search_ranks_every_post_best_first(demo_settings):
    searcher = Searcher(demo_settings)
    first, empty = searcher.search(posts(PIN, "🎉"), 3)
    scores = [hit.score for hit in first.candidates]
    assert (first.candidates[0].factcheck_id, len(scores)) == (PIN_CHECK.id, 3)
    assert scores == sorted(scores, reverse=True)
    assert (empty.post_id, empty.candidates) == ("1", [])
    assert len(searcher.search(posts(PIN), 1000)[0].candidates) == 50

    cases = hard_cases("distant_paraphrase")
    rankings = searcher.search(posts(*(case["text"] for case in cases)), 2)
    for case, ranking in zip(cases, rankings, strict=True):
        assert case["factcheck_id"] in {hit.factcheck_id for hit in ranking.candidates}
