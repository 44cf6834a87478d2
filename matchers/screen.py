"""Two cheap looks, which spare most posts the embedding model.

Each guesses a post's embedding and searches the index with that. So the screen finds the same neighbours as retrieval
would, more roughly, and a paraphrase needs no word in common with its fact-check.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.networks import Floats
from matchers import fitted
from matchers.catalogue import Catalogue
from matchers.guessing import load_guesser
from matchers.passages import Passage
from matchers.space import unit

NEIGHBOURS = 5
ALIKE_IN_MEANING = (0.2, 0.5)
"""The guessed cosine that passes with no word in common: in the smallest index, and in a large one."""
ALIKE_IN_WORDS = 0.33
"""What words add to the fused score of a claim that a post about other things quotes in passing."""
_SUM_FALLS_SHORT = 0.05
"""Of the student's cosine, for a paraphrase."""


@dataclass(frozen=True, slots=True)
class Look:
    rows: NDArray[np.intp]
    """The neighbours of each text."""
    best_cosine: Floats
    best_words: Floats
    features: dict[str, Floats]


class Screen:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._guesser = load_guesser()

    def passes(
        self, passages: Sequence[Passage], horizons: Sequence[int | None], only: Sequence[int] | None = None
    ) -> list[int]:
        """The places of those that pass. With `only`, one of those fact-checks must also be among the neighbours."""
        places, weights = list(range(len(passages) if self._catalogue.factchecks else 0)), fitted.weights()
        for closely, model in ((False, weights.first_look), (True, weights.second_look)):
            if places:
                look = self.look([passages[at] for at in places], [horizons[at] for at in places], closely=closely)
                passed = self.lets_by(look, model)
                if closely and only is not None:
                    passed &= np.isin(look.rows, only).any(1)
                places = np.compress(passed, places).tolist()
        return places

    def look(self, passages: Sequence[Passage], horizons: Sequence[int | None], *, closely: bool) -> Look:
        catalogue, tokenize = self._catalogue, self._catalogue.space.embedder.tokenize
        tokens = tokenize([each.text for each in passages])
        sums = self._guesser.by_sum(tokens)
        guesses = self._guesser.by_student(tokens) if closely else unit(sums)
        near = catalogue.nearest(passages, guesses, NEIGHBOURS, horizons, roughly=True)
        words = near.fused - near.cosine
        features = {
            "cosine": near.cosine[:, 0],
            "words": words[:, 0],
            "rivals": np.maximum(near.fused[:, 1:], 0).mean(1),
            # A faint guess is a poor one, and understates the true cosine.
            "strength": np.linalg.norm(sums, axis=1),
        }
        if closely:
            best = (catalogue.factchecks[row] for row in near.rows[:, 0])
            headlines = tokenize([each.title or each.text for each in best])
            features["headline_covered"] = np.array(list(map(self._guesser.covered, headlines, tokens)), np.float32)
        best_cosine = near.cosine.max(1) + (0 if closely else _SUM_FALLS_SHORT)
        return Look(near.rows, best_cosine, words.max(1), features)

    def lets_by(self, look: Look, model: fitted.Linear) -> NDArray[np.bool_]:
        is_alike = look.best_cosine > np.interp(self._catalogue.crowding, (0, 1), ALIKE_IN_MEANING)
        is_alike |= look.best_words > ALIKE_IN_WORDS
        passed: NDArray[np.bool_] = is_alike | (model(look.features) > -self._catalogue.lenience)
        return passed
