"""The fact-checks' words: BM25 over them, and how rare each word is."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from matchers.words import english_frequencies, stem, words

_K1 = 1.2
_B = 0.75
_TYPICAL_WORDS = 28
# An index of 50 fact-checks cannot tell a rare word from a common one, so English at large counts as this many more.
_PRIOR_FACTCHECKS = 2_000
_WORDS_PER_TEXT = 60
_RAREST = 1e-4


@dataclass(frozen=True, slots=True)
class Lexicon:
    columns: dict[str, int]
    """Each stem's place in the arrays."""
    rarity: NDArray[np.float32]
    """Inverse document frequency, on a scale that does not depend on the size of the index."""
    bm25: sparse.csr_array
    """Stems by fact-checks."""
    by_factcheck: sparse.csr_array
    """The same, transposed."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Lexicon":
        documents = [words(text) for text in texts]
        columns: dict[str, int] = {}
        column_of = {
            word: columns.setdefault(stem(word), len(columns)) for word in dict.fromkeys(chain.from_iterable(documents))
        }
        counts = count_matrix([[column_of[word] for word in document] for document in documents], len(columns))

        english = np.zeros(len(columns))
        frequencies = english_frequencies()
        np.add.at(english, list(column_of.values()), [frequencies.get(word, 0.0) for word in column_of])
        seen_in = np.bincount(counts.indices, minlength=len(columns))
        rarity = _rarity(seen_in, english, len(texts)).astype(np.float32)

        length = np.repeat(counts.sum(axis=1), np.diff(counts.indptr)) / _TYPICAL_WORDS
        counts.data *= rarity[counts.indices] * (_K1 + 1) / (counts.data + _K1 * (1 - _B + _B * length))
        return cls(columns, rarity, counts.T.tocsr(), counts)

    def scores(self, texts: Iterable[Iterable[str]]) -> sparse.csr_array:
        """BM25 of texts, given as stems, by fact-checks."""
        return self._bags(texts) @ self.bm25

    def shared(self, texts: Iterable[Iterable[str]], rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """How many stems each text shares with each fact-check in its line of `rows`."""
        terms = self._bags(texts)[np.indices(rows.shape)[0].ravel()].multiply(self.by_factcheck[rows.ravel()])
        counts: NDArray[np.intp] = np.diff(terms.indptr).reshape(rows.shape)
        return counts

    def _bags(self, texts: Iterable[Iterable[str]]) -> sparse.csr_array:
        columns = self.columns
        return count_matrix([{columns[each] for each in stems if each in columns} for stems in texts], len(columns))

    def weigh(self, stems: Iterable[str]) -> dict[str, float]:
        """The rarity of each of a fact-check's stems."""
        return {each: float(self.rarity[self.columns[each]]) for each in stems if each in self.columns}


def _rarity(seen_in: NDArray[np.intp], english: NDArray[np.float64], factchecks: int) -> NDArray[np.float64]:
    expected = _PRIOR_FACTCHECKS * np.minimum(english * _WORDS_PER_TEXT, 0.5)
    rarity: NDArray[np.float64] = -np.log(
        np.clip((seen_in + expected) / (factchecks + _PRIOR_FACTCHECKS), _RAREST, 0.5)
    )
    return rarity


def count_matrix(rows: Sequence[Collection[int]], width: int) -> sparse.csr_array:
    ends = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    indices = np.fromiter(chain.from_iterable(rows), np.int32, ends[-1])
    matrix = sparse.csr_array((np.ones(len(indices), np.float32), indices, ends), shape=(len(rows), width))
    matrix.sum_duplicates()
    return matrix
