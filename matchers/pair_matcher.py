"""The paper's question: do these two texts match, when half of all pairs do?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indexer.embedding import Embedder, load_embedder
from indexer.factcheck import FactCheck
from indexer.headlines import checked_claim
from matchers import fitted
from matchers.cleaning import clean
from matchers.events import Stance
from matchers.judges.base import Judge, Pair, Refusal, Ruling
from matchers.judges.excerpts import excerpt
from matchers.judges.loading import load_judge
from matchers.passages import MOST_CHARACTERS
from matchers.second_opinion import SecondOpinion
from matchers.settings import MatcherSettings
from matchers.space import Space
from matchers.stance import text_stance
from matchers.weighing import addresses_the_judge, sigmoid

GIST_BYTES = 500
"""Of a long article, its opening and the sentences nearest to the post are compared."""
ARTICLE_CHARACTERS, ARTICLE_ALLOWANCE = 1_500, 2.5
"""Log-odds added for a longer text, of which the gist may miss the part that the post is about."""


@dataclass(frozen=True, slots=True)
class Verdict:
    match: bool
    score: float
    stance: Stance
    text_cut: bool
    explanation: str | None


class PairMatcher:
    def __init__(self, settings: MatcherSettings, judge: Judge | None = None) -> None:
        self._judge = judge or load_judge(settings, settings.runtime)
        if not self._judge.remote:
            self._space = Space.of(settings.embedding_model, settings.runtime)
            self._embedder = load_embedder(settings.embedding_model, settings.runtime)
            is_default = self._space.is_fitted
            self._opinion = SecondOpinion(load_embedder(fitted.SECOND_MODEL, settings.runtime)) if is_default else None

    def judge(self, pairs: Sequence[Pair]) -> list[Verdict | Refusal]:
        cleaned = [Pair(clean(pair.post[:MOST_CHARACTERS]), " ".join(pair.factcheck.split())) for pair in pairs]
        usable = [pair for pair in dict.fromkeys(cleaned) if pair.post and pair.factcheck]
        verdicts = dict(zip(usable, self._verdicts(usable) if usable else [], strict=True))
        return [verdicts.get(pair, Verdict(False, 0.0, "unclear", False, None)) for pair in cleaned]

    def _verdicts(self, pairs: list[Pair]) -> list[Verdict | Refusal]:
        gists = [gist(pair) for pair in pairs]
        if self._judge.remote:
            rulings = self._judge.judge(list(map(claim_pair, pairs)))
            log_odds = [ruling.log_odds if isinstance(ruling, Ruling) else 0.0 for ruling in rulings]
        else:
            rulings = self._judge.judge(list(map(claim_pair, gists)))
            features = similarities(gists, self._space, self._embedder, self._opinion)
            log_odds = [
                _even_odds(similarity, ruling) + ARTICLE_ALLOWANCE * (len(pair.factcheck) > ARTICLE_CHARACTERS)
                for pair, similarity, ruling in zip(pairs, features, rulings, strict=True)
            ]
        return [
            _verdict(pair, short, ruling, odds, is_cut=short != pair and not self._judge.remote)
            for pair, short, ruling, odds in zip(pairs, gists, rulings, log_odds, strict=True)
        ]


def gist(pair: Pair) -> Pair:
    return Pair(excerpt(pair.post, pair.factcheck, 2 * GIST_BYTES), excerpt(pair.factcheck, pair.post, GIST_BYTES))


def similarities(
    pairs: Sequence[Pair], space: Space, embedder: Embedder, opinion: SecondOpinion | None
) -> list[dict[str, float]]:
    factchecks = [_as_factcheck(pair.factcheck) for pair in pairs]
    keys = space.factchecks(embedder.embed_factchecks(factchecks))
    cosines = np.sum(space.posts([pair.post for pair in pairs]) * keys, axis=1).tolist()
    if opinion is None:
        return [{"cosine": cosine} for cosine in cosines]
    second = opinion.cosines([(pair.post, factcheck) for pair, factcheck in zip(pairs, factchecks, strict=True)])
    return [{"cosine": one, "second_cosine": two} for one, two in zip(cosines, second, strict=True)]


def _even_odds(features: dict[str, float], ruling: Ruling | Refusal) -> float:
    weights = fitted.weights()
    if isinstance(ruling, Refusal):
        return 0.0
    with_tuned_judge = weights.even_odds if "second_cosine" in features else weights.even_odds_by_one_embedding
    model = weights.even_odds_by_plain_judge if ruling.disputes is None else with_tuned_judge
    return float(model(features | {"judge": ruling.log_odds}))


def _verdict(pair: Pair, short: Pair, ruling: Ruling | Refusal, log_odds: float, *, is_cut: bool) -> Verdict | Refusal:
    if isinstance(ruling, Refusal):
        return ruling
    if addresses_the_judge(pair.post):
        log_odds = min(log_odds, -0.01)
    stance = text_stance(short.post, _as_factcheck(short.factcheck), ruling.disputes)
    stance = stance if log_odds > 0 or stance == "disputes" else "unclear"
    return Verdict(log_odds > 0, round(sigmoid(log_odds), 4), stance, is_cut or ruling.text_cut, ruling.explanation)


def _as_factcheck(text: str) -> FactCheck:
    return FactCheck(id="pair", claim=text)


def claim_pair(pair: Pair) -> Pair:
    return Pair(pair.post, checked_claim(_as_factcheck(pair.factcheck)))
