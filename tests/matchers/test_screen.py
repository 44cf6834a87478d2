"""The screen with the real models, on an index of 50 and on one that counts as crowded."""

import copy

import numpy as np
import pytest

from matchers.cleaning import clean
from matchers.matcher import Matcher
from matchers.passages import Passage
from matchers.screen import Screen
from tests.fixtures.demo_index import HARD_CASES, PIN, PIN_CHECK, hard_cases, posts

CHATTER = [f"Had {food} {when}, lovely" for food in ("soup", "toast", "pears") for when in ("today", "again")]


@pytest.fixture
def small(matcher):
    return matcher.index.current()


@pytest.fixture
def crowded(small):
    catalogue = copy.copy(small)
    catalogue.crowding, catalogue.lenience = 1.0, 0.0
    return catalogue


def passing(catalogue, texts, only=None):
    passages = [Passage.of(clean(text)) for text in texts]
    return Screen(catalogue).passes(passages, [None] * len(passages), only)


def texts_of(*kinds):
    return [case["text"] for case in hard_cases(*kinds)]


def test_a_small_index_lets_distant_paraphrases_by_and_stops_chatter(small):
    paraphrases = texts_of("distant_paraphrase")
    assert len(passing(small, paraphrases)) >= 0.9 * len(paraphrases)
    assert len(passing(small, CHATTER)) < len(CHATTER) / 2


def test_a_crowded_index_lets_spreaders_by_and_stops_all_chatter(crowded):
    spreaders = texts_of("headline_spreader", "negative_claim_repeat", "other_number")
    assert passing(crowded, spreaders + CHATTER) == list(range(len(spreaders)))


def test_meaning_alone_can_pass_a_post(crowded):
    assert Screen(crowded).passes([Passage(PIN, stems=frozenset())], [None]) == [0]


def test_a_claim_quoted_in_a_long_chatty_post_passes(crowded):
    day = "Long day: the train was late, I lost my gloves, we baked bread and the kids watched cartoons until nine."
    assert passing(crowded, [f"{day} Grandad says {PIN}. Anyway, who wants pancakes on Sunday? Good night all"]) == [0]


def test_the_screen_costs_no_alert(demo_settings, matcher):
    cases = posts(*texts_of("distant_paraphrase", "headline_spreader"))
    unscreened = Matcher(demo_settings.model_copy(update={"screen": False}), matcher.judge)
    with_it, without = ({e.id for e in each.match(cases).events if e.tier == "alert"} for each in (matcher, unscreened))
    assert with_it == without != set()


def test_a_post_passes_alone_as_in_a_batch(crowded):
    texts = [case["text"] for case in HARD_CASES]
    alone = [place for place, text in enumerate(texts) if passing(crowded, [text])]
    assert passing(crowded, texts) == alone
    assert 0 < len(alone) < len(texts)


def test_only_stops_posts_about_other_factchecks(small):
    assert passing(small, ["Sunscreen gives you skin cancer", PIN], only=[small.rows_by_id[PIN_CHECK.id]]) == [1]


@pytest.mark.parametrize("text", ["x", "ꙮ", "x" * 600, "a." * 300, "巴" * 600])
def test_an_odd_text_does_not_disturb_its_batch(crowded, text):
    assert passing(crowded, [text, PIN]) == [1]
    features = Screen(crowded).look([Passage.of(text)], [None], closely=True).features
    assert np.isfinite(list(features.values())).all()
