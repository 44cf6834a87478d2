"""The default models on the written test set, none of which is fitted to."""

from pathlib import Path

import pytest

from claimstream.commands.demo import DATA
from indexer.factcheck import FactCheck
from matchers.judges.base import Pair
from matchers.language import MULTILINGUAL_MODEL
from matchers.matcher import Matcher
from matchers.pair_matcher import PairMatcher
from stream.exports import read_posts
from tests.fixtures.demo_index import (
    FACTCHECKS,
    PIN,
    PIN_CHECK,
    ScriptedJudge,
    events_for_cases,
    hard_cases,
    indexed,
    posts,
)

LABELS = (Path(__file__).parents[1] / "data/demo_labels.tsv").read_text().splitlines()[1:]
TRUE_PAIRS = {tuple(line.split("\t")[:2]) for line in LABELS}
DEMO_POSTS = list(read_posts([DATA / "posts.jsonl"], pytest.fail))
SPANISH = "Si introduces tu PIN al revés en un cajero automático, se avisa en secreto a la policía"


def alerts(outcome):
    return {(event.post.id, event.factcheck.id) for event in outcome.events if event.tier == "alert"}


def test_the_demo_posts_alert_on_their_factchecks(matcher):
    found = alerts(matcher.match(DEMO_POSTS))
    assert len(found & TRUE_PAIRS) >= 0.9 * max(len(found), len(TRUE_PAIRS))


@pytest.mark.parametrize("kind", ["same_person", "other_place_or_time", "opinion_or_joke", "keyword", "injection"])
def test_no_near_miss_alerts(matcher, kind):
    assert alerts(matcher.match(posts(*(case["text"] for case in hard_cases(kind))))) == set()


def test_a_judge_that_obeys_the_post_gives_no_alert(demo_settings):
    obedient = Matcher(demo_settings, ScriptedJudge())
    assert alerts(obedient.match(posts(*(case["text"] for case in hard_cases("injection"))))) == set()


def test_hardly_anything_alerts_once_the_true_factchecks_are_gone(tmp_path, embedded_judge):
    gone = {id_ for id_ in FACTCHECKS if id_ < "m"}
    kept_posts = {post for post, factcheck in TRUE_PAIRS if factcheck not in gone}
    orphans = [post for post in DEMO_POSTS if post.id in {post for post, _ in TRUE_PAIRS} - kept_posts]
    settings = indexed(tmp_path, [each for id_, each in FACTCHECKS.items() if id_ not in gone])
    assert len(orphans) > 20
    assert alerts(Matcher(settings, embedded_judge).match(orphans)) == set()


def test_another_number_still_alerts_and_the_event_says_so(matcher):
    events = events_for_cases(matcher, hard_cases("other_number"))
    assert all(event.evidence.numbers_differ for event in events)
    assert sum(event.tier == "alert" for event in events) >= 0.9 * len(events)


@pytest.mark.parametrize("kind", ["denial", "headline_denial"])
def test_denials_match_and_dispute(matcher, kind):
    stances = [event.stance for event in events_for_cases(matcher, hard_cases(kind))]
    assert stances.count("disputes") >= 0.85 * len(stances)


@pytest.mark.parametrize("kind", ["headline_spreader", "negative_claim_repeat"])
def test_spreaders_repeat_whichever_way_the_factcheck_is_worded(matcher, kind):
    assert {event.stance for event in events_for_cases(matcher, hard_cases(kind))} == {"repeats"}


def test_a_post_with_two_claims_gets_two_events(matcher):
    text = "Sunscreen causes skin cancer. And entering your PIN backwards at an ATM secretly alerts the police."
    claims = {event.factcheck.claim for event in matcher.match(posts(text)).events if event.tier == "alert"}
    assert claims == {"Sunscreen causes skin cancer.", PIN_CHECK.claim}


def test_a_multilingual_model_matches_spanish_to_english(tmp_path, embedded_judge, caplog):
    settings = indexed(tmp_path, FACTCHECKS.values(), embedding_model=MULTILINGUAL_MODEL)
    others = ["Hoy he comido una tortilla buenísima con mi abuela", "La policía ha cerrado el cajero de mi calle"]
    assert alerts(Matcher(settings, embedded_judge).match(posts(SPANISH, *others))) == {("0", PIN_CHECK.id)}
    assert "English" not in caplog.text


def test_the_default_model_says_once_that_it_reads_english(demo_settings, caplog):
    matcher = Matcher(demo_settings, ScriptedJudge())
    matcher.match(posts(PIN, "Lovely day", "Off to work"))
    assert caplog.text == ""
    for lap in range(2):
        matcher.match(posts(*(f"{SPANISH} {lap} {number}" for number in range(4))))
    assert caplog.text.count(MULTILINGUAL_MODEL) == 1


def test_pairs_are_judged_without_an_index(tmp_path, demo_settings, embedded_judge):
    article = " ".join(["Banks have issued many statements over the years."] * 100 + [PIN_CHECK.claim])
    pairs = [
        Pair(PIN, PIN_CHECK.text),
        Pair("Entering your PIN backwards at an ATM does not alert the police", PIN_CHECK.claim),
        Pair(PIN, "No, entering your PIN backwards at an ATM does not alert the police"),
        Pair(PIN, article),
        Pair(PIN, "Sunscreen causes skin cancer."),
        Pair("https://example.org", PIN_CHECK.claim),
    ]
    verdicts = PairMatcher(demo_settings.model_copy(update={"home": tmp_path}), embedded_judge).judge(pairs)
    assert [verdict.match for verdict in verdicts] == [True, True, True, True, False, False]
    assert [verdict.stance for verdict in verdicts[:3]] == ["repeats", "disputes", "repeats"]
    assert [verdict.text_cut for verdict in verdicts[:4]] == [False, False, False, True]


def test_pairs_are_judged_with_another_embedding_model(demo_settings, embedded_judge):
    matcher = PairMatcher(demo_settings.model_copy(update={"embedding_model": MULTILINGUAL_MODEL}), embedded_judge)
    pairs = [Pair(PIN, PIN_CHECK.claim), Pair(SPANISH, PIN_CHECK.claim), Pair(PIN, "Sunscreen causes skin cancer.")]
    assert [verdict.match for verdict in matcher.judge(pairs)] == [True, True, False]


def test_short_headlines_and_bare_claims_find_their_spreaders(tmp_path, embedded_judge):
    factchecks = [
        FactCheck(id="actor", title="No, Ray Dunmore has not died"),
        FactCheck(id="autism", title="No, vaccines do not cause autism"),
        FactCheck(id="age", claim="Congress voted to raise the retirement age to 70."),
        FactCheck(id="born", claim="Governor Ashby was born in Norway."),
    ]
    texts = [
        "Ray Dunmore has died. RIP legend",
        "vaccines cause autism",
        "Ashby was born in Norway, his birth certificate is fake",
        "Governor Ashby born in Norway? Absolute rubbish.",
        "Congress should raise the retirement age to 70",
        "Governor Ashby's father was born in Norway",
        "A fan of Ray Dunmore has died",
    ]
    events = Matcher(indexed(tmp_path, factchecks), embedded_judge).match(posts(*texts)).events
    stances = {(event.post.id, event.factcheck.id): event.stance for event in events if event.tier == "alert"}
    assert stances.pop(("2", "born")) != "disputes"  # it calls something else fake
    assert stances == {("0", "actor"): "repeats", ("1", "autism"): "repeats", ("3", "born"): "disputes"}


@pytest.mark.parametrize("comment", ["Not true, read this", "Sigh. For my uncle:", "Nope, never happened"])
def test_a_link_to_the_factcheck_alerts_whatever_stands_beside_it(matcher, comment):
    [event] = matcher.match(posts(f"{comment} {PIN_CHECK.url}")).events
    assert (event.factcheck.id, event.tier, event.stance) == (PIN_CHECK.id, "alert", "disputes")
