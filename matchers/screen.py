"""The cheap first look, which spares most posts the transformer.

A table of token vectors, distilled from the embedding model, guesses a post's embedding. So the screen finds the same
neighbours as retrieval would, more roughly, and a paraphrase needs no word in common with its fact-check.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer.embedding import Embedder
from indexer.networks import Floats
from matchers import fitted
from matchers.catalogue import Catalogue, Neighbours
from matchers.lexicon import count_matrix
from matchers.passages import Passage
from matchers.space import unit

NEIGHBOURS = 5
ALIKE_IN_MEANING = (0.2, 0.56)
"""The guessed cosine that passes with no word in common: in the smallest index, and in a large one."""


@cache
def _bundled_table() -> Floats:
    return token_table(**fitted.arrays("token_vectors"))


def token_table(steps: NDArray[np.int8], step_sizes: Floats) -> Floats:
    return steps * step_sizes[:, None]


def token_bags(embedder: Embedder, texts: Sequence[str], vocabulary: int) -> sparse.csr_array:
    return count_matrix([set(ids[1:-1]) for ids in embedder.tokenize(texts)], vocabulary)


class Screen:
    def __init__(self, catalogue: Catalogue, table: Floats | None = None) -> None:
        self._catalogue = catalogue
        self._table = _bundled_table() if table is None else table

    def look(self, passages: Sequence[Passage], horizons: Sequence[int | None]) -> tuple[Neighbours, dict[str, Floats]]:
        catalogue = self._catalogue
        bags = token_bags(catalogue.space.embedder, [each.text for each in passages], len(self._table))
        guesses = bags @ self._table
        near = catalogue.nearest(passages, unit(guesses), NEIGHBOURS, horizons)
        return near, {
            "cosine": near.cosine[:, 0],
            "words": near.fused[:, 0] - near.cosine[:, 0],
            "rivals": np.maximum(near.fused[:, 1:], 0).mean(1),
            # A faint guess is a poor one, and understates the true cosine.
            "strength": np.linalg.norm(guesses, axis=1) / np.sqrt(np.maximum(bags.sum(1), 1)),
        }

    def passes(
        self, passages: Sequence[Passage], horizons: Sequence[int | None], only: Sequence[int] | None = None
    ) -> NDArray[np.bool_]:
        """With `only`, one of those fact-checks must also be among the neighbours."""
        neighbours, features = self.look(passages, horizons)
        log_odds = fitted.weights().screen(features)
        passed: NDArray[np.bool_] = log_odds > -self._catalogue.lenience
        passed |= neighbours.cosine.max(1) > np.interp(self._catalogue.crowding, (0, 1), ALIKE_IN_MEANING)
        return passed if only is None else passed & np.isin(neighbours.rows, only).any(1)
