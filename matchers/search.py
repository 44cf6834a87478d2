"""The nearest fact-checks for every post, with no screen and no verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from matchers import fitted
from matchers.catalogue import Catalogue
from matchers.language import LanguageWatch
from matchers.live_index import LiveIndex
from matchers.passages import MOST_CHARACTERS, Passage, parts_of
from matchers.post import Post
from matchers.reranking import CONTENDERS, contenders, load_opinions, with_opinions
from matchers.scorer import Candidate, candidates
from matchers.settings import MatcherSettings


@dataclass(frozen=True, slots=True)
class Hit:
    factcheck_id: str
    score: float
    """Higher is nearer. It is no probability."""


@dataclass(frozen=True, slots=True)
class Ranking:
    post_id: str
    candidates: list[Hit]


class Searcher:
    def __init__(self, settings: MatcherSettings) -> None:
        self.index = LiveIndex(settings)
        is_default = self.index.current().space.is_fitted
        self._opinions = load_opinions(settings.runtime) if settings.rerank and is_default else None
        self._languages = LanguageWatch(is_english_only=is_default)

    def search(self, posts: Sequence[Post], top: int) -> list[Ranking]:
        catalogue = self.index.current()
        texts = [[part.text for part in parts_of(_shortened(post))] for post in posts]
        passages = [Passage.of(text) for text in dict.fromkeys(text for each in texts for text in each)]
        self._languages.observe([passage.text for passage in passages])
        count = min(max(top, CONTENDERS), len(catalogue.factchecks))
        found = candidates(catalogue, passages, count, [None] * len(passages))
        scores = dict(zip((each.text for each in passages), self._scores(catalogue, passages, found), strict=True))

        rankings = []
        for post, parts in zip(posts, texts, strict=True):
            best = dict(sorted((hit for text in parts for hit in scores[text].items()), key=lambda hit: hit[1]))
            rows = sorted(best, key=lambda row: (-best[row], row))[:top]
            rankings.append(Ranking(post.id, [Hit(catalogue.factchecks[row].id, round(best[row], 4)) for row in rows]))
        return rankings

    def _scores(
        self, catalogue: Catalogue, passages: list[Passage], found: list[list[Candidate]]
    ) -> list[dict[int, float]]:
        """Contenders trade their fused scores among them, so that all scores stay on one scale."""
        scores = [{candidate.row: candidate.fused for candidate in ranking} for ranking in found]
        if self._opinions is None:
            return scores
        groups = [contenders(ranking) for ranking in found]
        pairs = [
            (p.text, catalogue.factchecks[each.row])
            for p, group in zip(passages, groups, strict=True)
            for each in group
        ]
        features = with_opinions(self._opinions, pairs, [each for group in groups for each in group])
        merits = iter(map(fitted.weights().reranking, features))
        for by_row, group in zip(scores, groups, strict=True):
            merit = {each.row: next(merits) for each in group}
            by_row.update(zip(sorted(merit, key=lambda row: -merit[row]), (each.fused for each in group), strict=True))
        return scores


def _shortened(post: Post) -> Post:
    quoted = post.quoted_text and post.quoted_text[:MOST_CHARACTERS]
    return post.model_copy(update={"text": post.text[:MOST_CHARACTERS], "quoted_text": quoted})
