"""How likely a retrieved pair is to match, before the judge is asked."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indexer.factcheck import FactCheck
from indexer.headlines import checked_claim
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
    queries = catalogue.space.posts([passage.text for passage in passages])
    near = catalogue.nearest(passages, queries, top + RIVALS, horizons)
    result = []
    for passage, rows, cosines, fused in zip(passages, near.rows, near.cosine, near.fused, strict=True):
        found = []
        for place in np.flatnonzero(fused[:top] > ABSENT):
            row = int(rows[place])
            is_rival = (catalogue.vectors[rows] @ catalogue.vectors[row] < SAME_CLAIM) & (rows != row)
            rivals = np.maximum(fused[is_rival][:RIVALS] if is_rival.any() else fused[-1:], 0)
            features = {
                "cosine": float(cosines[place]),
                "words": float(fused[place] - cosines[place]),
                "best_rival": float(rivals[0]),
                "rivals": float(rivals.mean()),
                "behind": float(max(rivals[0] - fused[place], 0)),
                "shared_words": math.sqrt(len(passage.stems.intersection(stems(catalogue.factchecks[row].text)))),
            }
            found.append(Candidate(row, float(fused[place]), features))
        result.append(found)
    return result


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
