"""Searching the index, against a plain computation on random vectors and words."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.factcheck import FactCheck
from indexer.snapshot import Snapshot
from matchers.catalogue import ABSENT, WORDS_WEIGHT, Catalogue
from matchers.passages import Passage
from matchers.scorer import RIVALS, SAME_CLAIM, candidates
from matchers.space import unit
from matchers.words import stems

WORDS = ["tower", "shark", "mayor", "vaccine", "bridge", "flood", "ballot", "comet", "lottery", "the"]
SEEDS = st.integers(0, 2**32 - 1)


class RandomSpace:
    def __init__(self, seed, dimensions):
        self.chance, self.dimensions = np.random.default_rng(seed), dimensions

    def vectors(self, count):
        return unit(self.chance.normal(size=(count, self.dimensions)).astype(np.float32))

    def text(self):
        return " ".join(self.chance.choice(WORDS, self.chance.integers(1, 5)))

    def index(self, vectors):
        return vectors

    def posts(self, texts):
        return self.queries


def world(seed, size, dimensions=4, posts=6):
    """Row n is published on day n."""
    space = RandomSpace(seed, dimensions)
    days = np.datetime64("2020-01-01") + np.arange(size)
    factchecks = [FactCheck(id=str(day), claim=space.text(), published=str(day)) for day in days]
    space.queries = space.vectors(posts)
    passages = [Passage.of(space.text()) for _ in range(posts)]
    return Catalogue(Snapshot("test", factchecks, space.vectors(size)), space), passages, space.queries


def all_scores(catalogue, passages, queries):
    words = catalogue.lexicon.scores(passage.stems for passage in passages).toarray()
    return queries @ catalogue.vectors.T + WORDS_WEIGHT * np.sqrt(words)


@settings(max_examples=40)
@given(SEEDS, st.integers(0, 30), st.integers(1, 8), st.none() | st.integers(0, 30), st.booleans())
def test_nearest_gives_the_best_published_factchecks(seed, size, count, horizon, roughly):
    catalogue, passages, queries = world(seed, size)
    near = catalogue.nearest(passages, queries, count, [horizon] * len(passages), roughly=roughly)
    for scores, rows, fused in zip(all_scores(catalogue, passages, queries), near.rows, near.fused, strict=True):
        best = sorted(scores[:horizon], reverse=True)[:count]
        assert fused == pytest.approx(best + [ABSENT] * (count - len(best)), abs=1e-5)
        assert scores[rows[: len(best)]] == pytest.approx(best, abs=1e-5)


def test_a_rough_search_finds_a_close_vector_and_scores_it_exactly():
    catalogue, _, _ = world(0, 2000, dimensions=384)
    queries = unit(catalogue.vectors[:200] + catalogue.space.vectors(200))
    passages = [Passage.of("nothing in common")] * 200
    near = catalogue.nearest(passages, queries, 5, [None] * 200, roughly=True)
    assert near.rows[:, 0].tolist() == list(range(200))
    assert near.cosine[:, 0] == pytest.approx((queries * catalogue.vectors[:200]).sum(1), abs=1e-5)


@settings(max_examples=40)
@given(SEEDS, st.integers(0, 40), st.integers(1, 6))
def test_candidates_are_measured_against_factchecks_of_other_claims(seed, size, top):
    catalogue, passages, queries = world(seed, size)
    found = candidates(catalogue, passages, top, [None] * len(passages))
    for passage, scores, ranking in zip(passages, all_scores(catalogue, passages, queries), found, strict=True):
        order = np.argsort(-scores)[: top + RIVALS]
        assert [each.row for each in ranking] == order[:top].tolist()
        for each in ranking:
            others = [row for row in order if catalogue.vectors[row] @ catalogue.vectors[each.row] < SAME_CLAIM]
            shared = passage.stems.intersection(stems(catalogue.factchecks[each.row].text))
            assert each.features["shared_words"] ** 2 == pytest.approx(len(shared))
            if others and size >= top + RIVALS:
                rivals = np.maximum(scores[others[:RIVALS]], 0)
                assert each.features["best_rival"] == pytest.approx(rivals[0], abs=1e-5)
                assert each.features["rivals"] == pytest.approx(rivals.mean(), abs=1e-5)
