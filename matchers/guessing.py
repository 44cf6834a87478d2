"""Cheap guesses at what a post means, from token vectors that are distilled from the embedding model."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from indexer.networks import Floats, OnnxNetwork
from matchers import fitted
from matchers.lexicon import count_matrix
from matchers.space import unit

Tokens = Sequence[list[int]]
"""For each text, with the marks of its start and end."""


def token_bags(tokens: Tokens, vocabulary: int) -> sparse.csr_array:
    return count_matrix([set(ids[1:-1]) for ids in tokens], vocabulary)


def token_table(steps: NDArray[np.int8], step_sizes: Floats) -> Floats:
    return steps * step_sizes[:, None]


class Guesser:
    def __init__(self) -> None:
        self._table = token_table(**fitted.arrays("token_vectors"))
        self._student = OnnxNetwork(fitted.STUDENT)

    def by_sum(self, tokens: Tokens) -> Floats:
        """The sum of the tokens' vectors, over the root of their number. A short one is a poor guess."""
        bags = token_bags(tokens, len(self._table))
        sums: Floats = bags @ self._table / np.sqrt(np.maximum(bags.sum(1), 1))[:, None]
        return sums

    def by_student(self, tokens: Tokens) -> Floats:
        """Unit vectors from a small transformer, which reads the tokens' vectors in order."""
        # Not on the pool of cores: handing a text over would take as long as reading it.
        return np.concatenate([self._student.run_one(self._table[ids]) for ids in tokens])

    def covered(self, tokens: list[int], by: list[int]) -> float:
        """How much of a text has a like token in another, with its weighty tokens counting most."""
        wanted, offered = self._table[sorted(set(tokens[1:-1]))], unit(self._table[by])
        return float((offered @ wanted.T).max(0).sum() / (np.linalg.norm(wanted, axis=1).sum() + 1e-9))


@cache
def load_guesser() -> Guesser:
    return Guesser()
