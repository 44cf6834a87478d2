"""One revision of the index, arranged for finding the fact-checks nearest to a text."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from indexer.files.dates import parse_time
from indexer.networks import Floats
from indexer.snapshot import Snapshot
from matchers.lexicon import Lexicon
from matchers.links import page_of
from matchers.passages import Passage
from matchers.space import Space

WORDS_WEIGHT = 0.06
"""The fused score is the cosine plus this much of the root of BM25."""
ABSENT = -1.0
"""The fused score of a place in a ranking that no fact-check fills."""
MOST_LENIENCE = 5.5
_MAIN_AXES = 64
_SCORES_AT_ONCE, _FEWEST_AT_ONCE = 1_000_000, 64
_FEWEST_FOR_RIVALS, _ENOUGH_FOR_RIVALS = 100, 10_000


@dataclass(frozen=True, slots=True)
class Neighbours:
    """A row for each text, best first."""

    rows: NDArray[np.intp]
    cosine: Floats
    fused: Floats


class Catalogue:
    def __init__(self, snapshot: Snapshot, space: Space) -> None:
        self.snapshot = snapshot
        self.space = space
        self.factchecks = snapshot.factchecks
        self.vectors = space.index(snapshot.vectors)
        self.lexicon = Lexicon.of([factcheck.text for factcheck in self.factchecks])
        growth = math.log(max(len(self.factchecks), 1) / _FEWEST_FOR_RIVALS)
        self.crowding = min(max(growth / math.log(_ENOUGH_FOR_RIVALS / _FEWEST_FOR_RIVALS), 0.0), 1.0)
        """From 0 to 1: how much it means that a fact-check has no close rival."""
        self.lenience = MOST_LENIENCE * (1 - self.crowding)
        """Log-odds by which a chance likeness is rarer here than in the large index that the weights were fitted on."""

    def nearest(
        self,
        passages: Sequence[Passage],
        queries: Floats,
        count: int,
        horizons: Sequence[int | None],
        *,
        roughly: bool = False,
    ) -> Neighbours:
        """By cosine fused with BM25. A horizon hides the fact-checks published after it.

        `roughly` picks them along the index's main axes alone. Their scores are exact either way.
        """
        rows = np.zeros((len(passages), count), np.intp)
        cosine, fused = np.zeros(rows.shape, np.float32), np.full(rows.shape, ABSENT, np.float32)
        probes, keys = (queries @ self._main_axes, self._sketches) if roughly else (queries, self.vectors)
        step = max(_SCORES_AT_ONCE // max(len(keys), 1), _FEWEST_AT_ONCE)
        for start in range(0, len(passages) if len(keys) else 0, step):
            block = slice(start, start + step)
            rows[block], words = self._best(passages[block], probes[block] @ keys.T, count, horizons[block])
            # Again, pair by pair: the last digits of a matrix product depend on the size of the batch.
            cosine[block] = np.einsum("ncd,nd->nc", self.vectors[rows[block]], queries[block])
            fused[block] = np.maximum(cosine[block] + words, ABSENT)
        order = np.arange(len(rows))[:, None], np.argsort(-fused, kind="stable")
        return Neighbours(rows[order], cosine[order], fused[order])

    def _best(
        self, passages: Sequence[Passage], scores: Floats, count: int, horizons: Sequence[int | None]
    ) -> tuple[NDArray[np.intp], Floats]:
        """The best rows once words are added to `scores`, and what they added: minus infinity where none is left."""
        by_words = self.lexicon.scores(passage.stems for passage in passages)
        by_words.data = WORDS_WEIGHT * np.sqrt(by_words.data)
        by_words = by_words.toarray()
        for line, horizon in zip(by_words, horizons, strict=True):
            if horizon is not None:
                line[self._publication_order[1] >= horizon] = -np.inf
        scores += by_words
        lines, rows, words = np.arange(len(scores)), [], []
        for _ in range(count):  # several times faster than a partition, for a few places
            rows.append(best := scores.argmax(1))
            words.append(by_words[lines, best])
            scores[lines, best] = by_words[lines, best] = -np.inf
        return np.transpose(rows), np.transpose(words)

    @cached_property
    def _main_axes(self) -> Floats:
        return np.linalg.eigh(self.vectors.T @ self.vectors).eigenvectors[:, -_MAIN_AXES:].astype(np.float32)

    @cached_property
    def _sketches(self) -> Floats:
        return self.vectors @ self._main_axes

    def horizon(self, time: datetime) -> int:
        """How many fact-checks are known to have been published by then."""
        return bisect_right(self._publication_order[0], time)

    def is_published(self, row: int, horizon: int | None) -> bool:
        return horizon is None or bool(self._publication_order[1][row] < horizon)

    def linked_from(self, links: Sequence[str]) -> tuple[int, ...]:
        """The fact-checks that these links lead to. A page with several claims does not say which is meant."""
        found = (self._rows_by_page.get(page_of(link), ()) for link in links)
        return tuple(sorted({rows[0] for rows in found if len(rows) == 1}))

    @cached_property
    def rows_by_id(self) -> dict[str, int]:
        return {factcheck.id: row for row, factcheck in enumerate(self.factchecks)}

    @cached_property
    def _rows_by_page(self) -> dict[str, list[int]]:
        pages: dict[str, list[int]] = {}
        for row, factcheck in enumerate(self.factchecks):
            if factcheck.url and "/" in (page := page_of(factcheck.url)):  # a home page is no link to one check
                pages.setdefault(page, []).append(row)
        return pages

    @cached_property
    def _publication_order(self) -> tuple[list[datetime], NDArray[np.intp]]:
        """The known times in order, and each fact-check's place among them; an undated one comes last."""
        dated = sorted((time, row) for row, each in enumerate(self.factchecks) if (time := _public_by(each.published)))
        places = np.full(len(self.factchecks), len(self.factchecks), np.intp)
        places[[row for _, row in dated]] = np.arange(len(dated))
        return [time for time, _ in dated], places


def _public_by(published: str | None) -> datetime | None:
    """A date with no time counts from the end of its day."""
    time = parse_time(published) if published else None
    return time + timedelta(days=1) if time and ":" not in (published or "") and time.year < 9999 else time
