"""Every retrieved pair of the labelled posts, and what a scoring of them would find."""

from dataclasses import dataclass

import numpy as np

from benchmarks.fit.data import Data, Example
from benchmarks.fit.models import Models
from benchmarks.fit.regression import Array, columns
from indexer.factcheck import FactCheck
from matchers import fitted
from matchers.catalogue import Catalogue
from matchers.cleaning import clean
from matchers.passages import Passage
from matchers.scorer import candidates

TOP_K = 5
_HOPELESS_SHARE = 0.75
_NEAR_DUPLICATE = 0.7
# A stream's own pairs; the same true posts with their fact-checks taken out of the index; the written examples.
_FIT_WEIGHTS = {"stream": 1.0, "orphan": 0.3, "written": 0.2}
_LABELLED_POST_WEIGHT = 0.7


@dataclass(frozen=True)
class Row:
    source: str
    post: Example
    factcheck: FactCheck
    features: dict[str, float]


class Table:
    def __init__(self, data: Data, models: Models, catalogue: Catalogue) -> None:
        stream = [post for post in data.stream if post.split != "tune"]
        labelled = [post for post in stream if post.gold]
        written, written_posts = _written()
        written_rows = _rows("written", models.catalogue([*data.factchecks, *written]), written_posts)
        self.rows = [
            *_rows("stream", catalogue, _not_hopeless(catalogue, stream)),
            *_rows("orphan", models.catalogue(_without_gold(catalogue, labelled)), labelled),
            # Some retell a real fact-check, so only the pair that each was written for has a label.
            *(row for row in written_rows if row.post.id.partition("/")[0] == row.factcheck.id),
        ]
        rows = self.rows
        self.features = columns([row.features for row in rows])
        self.source, self.split = np.array([row.source for row in rows]), np.array([row.post.split for row in rows])
        labels = np.array(
            ["1" if r.factcheck.id in r.post.gold else r.post.judged.get(r.factcheck.id, "0") for r in rows]
        )
        self.truth, self.is_gold_post = labels == "1", np.array([bool(row.post.gold) for row in rows])
        self.post_ids = np.array([row.post.id for row in rows])
        self._gold_posts = {split: sum(post.split == split for post in labelled) for split in ("train", "dev")}

        is_usable, is_train = labels != "?", self.split == "train"
        by_source = np.array([_FIT_WEIGHTS[source] for source in self.source])
        self.fit_weights = by_source * np.where(self.is_gold_post, _LABELLED_POST_WEIGHT, 1) * is_usable * is_train
        odds = {
            split: gold / sum(p.split == split and not p.gold for p in stream)
            for split, gold in self._gold_posts.items()
        }
        thinning = odds["dev"] / odds["train"]
        self.stream_weights = (
            np.where(self.is_gold_post & is_train, thinning, 1) * is_usable * (self.source == "stream")
        )
        """Bring `train` to the share of true matches that `dev` has."""

    def curve(self, log_odds: Array, *splits: str) -> tuple[Array, Array, Array]:
        """Log-odds in falling order, with the precision and recall down to each."""
        rows = np.flatnonzero((self.stream_weights > 0) & np.isin(self.split, splits) & np.isfinite(log_odds))
        rows = rows[np.argsort(-log_odds[rows], kind="stable")]
        weights, finds = self.stream_weights[rows], self.truth[rows] & self.is_gold_post[rows]
        first_finds = np.zeros(len(rows))
        first_finds[np.flatnonzero(finds)[np.unique(self.post_ids[rows][finds], return_index=True)[1]]] = 1
        recall = first_finds.cumsum() / sum(self._gold_posts[split] for split in splits)
        return log_odds[rows], (weights * self.truth[rows]).cumsum() / weights.cumsum(), recall

    def report(self, name: str, log_odds: Array) -> None:
        figures = []
        for split in ("train", "dev"):
            _, precision, recall = self.curve(log_odds, split)
            figures += [f"{recall[precision >= wanted].max(initial=0):.3f}" for wanted in (0.9, 0.5)]
        print(f"| {name} | {' | '.join(figures)} |", flush=True)


def _rows(source: str, catalogue: Catalogue, posts: list[Example]) -> list[Row]:
    found = candidates(catalogue, [Passage.of(post.text) for post in posts], TOP_K, [None] * len(posts))
    pairs = ((post, each) for post, nearest in zip(posts, found, strict=True) for each in nearest)
    return [Row(source, post, catalogue.factchecks[each.row], each.features) for post, each in pairs]


def _not_hopeless(catalogue: Catalogue, posts: list[Example]) -> list[Example]:
    passages, queries = [Passage.of(post.text) for post in posts], catalogue.space.posts([post.text for post in posts])
    best = catalogue.nearest(passages, queries, 1, [None] * len(posts)).fused[:, 0]
    floor = np.quantile(best, _HOPELESS_SHARE)
    return [post for post, fused in zip(posts, best, strict=True) if fused > floor]


def _without_gold(catalogue: Catalogue, posts: list[Example]) -> list[FactCheck]:
    gold = sorted({catalogue.rows_by_id[id_] for post in posts for id_ in post.gold})
    nearest_gold = (catalogue.vectors @ catalogue.vectors[gold].T).max(1)
    return [each for each, cosine in zip(catalogue.factchecks, nearest_gold, strict=True) if cosine < _NEAR_DUPLICATE]


def _written() -> tuple[list[FactCheck], list[Example]]:
    cases, posts = fitted.written_cases(), []
    for case in cases:
        id_, matches = case.factcheck.id, case.repeats + case.disputes
        for number, text in enumerate(matches + case.near_misses):
            posts.append(Example(f"{id_}/{number}", clean(text), "train", frozenset([id_] if text in matches else [])))
    return [case.factcheck for case in cases], posts
