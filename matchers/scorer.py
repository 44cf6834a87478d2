"""How likely a retrieved pair is to match, before the judge is asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from indexer.factcheck import FactCheck
from indexer.headlines import checked_claim
from indexer.networks import Floats
from matchers import fitted
from matchers.catalogue import ABSENT, Catalogue
from matchers.lexicon import Lexicon
from matchers.passages import Passage
from matchers.words import stem, stems, words

RIVALS = 10
SAME_CLAIM = 0.8
"""Fact-checks with a higher cosine check the same claim, and are no rivals."""
MOST_DOUBT = 2.5
"""Log-odds that rivals can take from a pair: a post may well make two checked claims."""
_BEYOND_EVEN_ODDS = 0.2
"""How much further likeness counts: a near miss can share every word, so from there on it is for the judge."""
_LIFT_TOWARDS, _LIFTED_SHARE = -1.0, 0.85
_LEVEL, _LEAST_LIFTED_COSINE = 0.06, 0.33


@dataclass(frozen=True, slots=True)
class Candidate:
    row: int
    fused: float
    features: dict[str, float]


def candidates(
    catalogue: Catalogue, passages: Sequence[Passage], top: int, horizons: Sequence[int | None]
) -> list[list[Candidate]]:
    """Each passage's `top` fact-checks by dense vectors and BM25, best first."""
    if not catalogue.factchecks or not passages:
        return [[] for _ in passages]
    queries = catalogue.space.posts([passage.text for passage in passages])
    near = catalogue.nearest(passages, queries, top + RIVALS, horizons)
    shared_words = np.sqrt(catalogue.lexicon.shared((passage.stems for passage in passages), near.rows[:, :top]))
    return list(map(partial(_candidates, catalogue.vectors), near.rows, near.cosine, near.fused, shared_words))


def _candidates(
    vectors: Floats, rows: NDArray[np.intp], cosine: Floats, fused: Floats, shared_words: Floats
) -> list[Candidate]:
    top = slice(np.count_nonzero(fused[: len(shared_words)] > ABSENT))
    keys = vectors[rows]
    is_rival = keys[top] @ keys.T < SAME_CLAIM
    is_rival &= is_rival.cumsum(1) <= RIVALS
    is_rival[:, -1] |= ~is_rival.any(1)
    rivals = is_rival * np.maximum(fused, 0)
    features = {
        "cosine": cosine[top],
        "words": (fused - cosine)[top],
        "best_rival": rivals.max(1),
        "rivals": rivals.sum(1) / is_rival.sum(1),
        "behind": np.maximum(rivals.max(1) - fused[top], 0),
        "shared_words": shared_words[top],
    }
    lines = zip(rows.tolist(), fused.tolist(), np.transpose(list(features.values())).tolist(), strict=False)
    return [Candidate(row, score, dict(zip(features, values, strict=True))) for row, score, values in lines]


def retrieval_log_odds(features: dict[str, float], crowding: float, *, across_languages: bool = False) -> float:
    weights = fitted.weights()
    alone = weights.alone(features)
    lead = weights.among_rivals(features) - alone
    # In a small index every pair leads its rivals, the near misses too.
    log_odds = float(alone + (lead * crowding if lead > 0 else max(lead, -MOST_DOUBT)))
    log_odds = max(log_odds, weights.by_meaning(features)) if across_languages else log_odds
    return log_odds if log_odds < 0 else _BEYOND_EVEN_ODDS * log_odds


def stands_out(candidate: Candidate, best: Candidate) -> bool:
    """Whether it may be lifted: the runners-up of a post that is about another fact-check are near by chance."""
    return candidate.fused > best.fused - _LEVEL and candidate.features["cosine"] > _LEAST_LIFTED_COSINE


def lift(log_odds: float, lenience: float) -> float:
    """Chance hardly ever brings a post near one of a few fact-checks, so there a weak likeness is worth more.

    It stops short of even odds: near misses on the index's own topics are no rarer.
    """
    return log_odds + min(_LIFTED_SHARE * max(_LIFT_TOWARDS - log_odds, 0), lenience)


def describe(passage: Passage, factcheck: FactCheck, cosine: float, lexicon: Lexicon) -> str:
    spelling = {stem(word): word for word in reversed(words(passage.text))}
    shared = lexicon.weigh(each for each in stems(f"{checked_claim(factcheck)} {factcheck.text}") if each in spelling)
    rarest = set(sorted(shared, key=lambda each: -shared[each])[:6])
    listed = ", ".join(spelling[each] for each in shared if each in rarest)
    return f"similarity {cosine:.2f}; " + (f"shared words: {listed}" if listed else "no shared words")
