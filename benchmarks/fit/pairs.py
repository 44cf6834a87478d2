"""The weights of `judge`: true tweets against their own fact-check, and against another at random."""

import random
from functools import partial

import numpy as np

from benchmarks.fit.data import Data
from benchmarks.fit.models import Models
from benchmarks.fit.regression import columns, fit_linear
from matchers import fitted
from matchers.cleaning import clean
from matchers.judges.base import Pair
from matchers.pair_matcher import claim_pair, gist, similarities

_TWEETS = 300
_WRITTEN = 50
_NEAR_MISS_WEIGHT = 0.1


def fit_pairs(data: Data, models: Models) -> None:
    by_id, chance = {factcheck.id: factcheck for factcheck in data.factchecks}, random.Random(0)
    cases = []
    for kind in (data.contest, data.stream):
        tweets = [post for post in kind if post.gold and post.split == "train"]
        for post in chance.sample(tweets, _TWEETS // 2):
            other = chance.choice([each for each in tweets if not each.gold & post.gold])
            cases += [(Pair(post.text, by_id[min(each.gold)].text), each is post, 1.0) for each in (post, other)]
    for case in fitted.written_cases()[:_WRITTEN]:
        cases.append((Pair(clean(case.repeats[1]), case.factcheck.claim), True, _NEAR_MISS_WEIGHT))
        cases.append((Pair(clean(case.near_misses[0]), case.factcheck.claim), False, _NEAR_MISS_WEIGHT))

    gists = [gist(pair) for pair, _, _ in cases]
    truth, row_weights = np.array([case[1] for case in cases]), np.array([case[2] for case in cases])
    features = columns(similarities(gists, models.space, models.embedder, models.second_opinion))
    pairs, weights = [(pair.post, pair.factcheck) for pair in map(claim_pair, gists)], fitted.weights()
    tuned, plain = ({"judge": judge(pairs)[0]} for judge in (models.judge, models.plain_judge))
    cosine, fit = {"cosine": features["cosine"]}, partial(fit_linear, truth=truth, weights=row_weights, strength=1.0)
    weights.even_odds = fit(features | tuned)
    weights.even_odds_by_one_embedding = fit(cosine | tuned)
    weights.even_odds_by_plain_judge = fit(cosine | plain)
