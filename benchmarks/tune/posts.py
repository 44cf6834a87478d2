"""The embedder learns to put a post beside its fact-check, and a near miss beside none. The index stays as it is."""

import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from benchmarks.fit.data import Data
from benchmarks.tune import material
from benchmarks.tune.training import Adapter, batched, padded
from indexer import embedding
from indexer.conversion import build
from indexer.networks import Recipe
from matchers import fitted
from matchers.catalogue import WORDS_WEIGHT, Catalogue
from matchers.passages import Passage

_RATE = 1.5e-3
_EPOCHS = 2
_FALSE_ALARMS = 1_200
_SHARPNESS = 22.0
_NO_FACTCHECK = 0.8
"""The fused score of the choice "none of them"."""
_MOST_LOSS = 7.0
"""A pair that is further off is likely mislabelled."""
_DRIFT_WEIGHT = 2.0


@dataclass(frozen=True)
class Case:
    post: str
    rows: list[int]
    """The right choices."""


def tune_posts(data: Data, catalogue: Catalogue, target: Path) -> None:
    """`catalogue` is the plain model's, and holds the stories' fact-checks too."""
    built, space = build(Recipe(embedding.BUILDER, fitted.EMBEDDING_MODEL)), catalogue.space
    keys, forms, centre = map(torch.from_numpy, (catalogue.vectors, space.forms, space.post_centre))
    alarms = [post.text for post, _ in material.false_alarms(data, catalogue)[:_FALSE_ALARMS]]
    epochs = [_cases(data, catalogue, alarms) for _ in range(_EPOCHS)]
    texts = list(dict.fromkeys(case.post for cases in epochs for case in cases))
    tokens = dict(
        zip(texts, built.tokenizer([built.facts["post_prefix"] + x for x in texts])["input_ids"], strict=True)
    )
    plain = dict(zip(texts, torch.from_numpy(space.posts(texts)), strict=True))

    def losses(batch: list[Case]) -> torch.Tensor:
        centred = built.module(*padded([tokens[case.post] for case in batch])) - centre
        vectors = torch.nn.functional.normalize(centred - centred @ forms @ forms.T)
        bm25 = catalogue.lexicon.scores(Passage.of(case.post).stems for case in batch).toarray()
        fused = vectors @ keys.T + WORDS_WEIGHT * torch.from_numpy(np.sqrt(bm25))
        choices = (_SHARPNESS * torch.nn.functional.pad(fused, (0, 1), value=_NO_FACTCHECK)).log_softmax(1)
        right = torch.stack([line[case.rows].logsumexp(0) for line, case in zip(choices, batch, strict=True)])
        drift = (vectors - torch.stack([plain[case.post] for case in batch])).square().sum(1)
        return torch.stack([(-right).clamp(max=_MOST_LOSS).mean(), _DRIFT_WEIGHT * drift.mean()])

    adapter = Adapter(built.module, lambda name: ".layer." in name)
    adapter.train([b for cases in epochs for b in batched(cases, lambda case: len(tokens[case.post]))], losses, _RATE)
    adapter.save(target)


def _cases(data: Data, catalogue: Catalogue, alarms: list[str]) -> list[Case]:
    rows, none = catalogue.rows_by_id, [len(catalogue.factchecks)]
    cases = [Case(post.text, [rows[id_] for id_ in post.gold]) for post in material.true_posts(data)] * 2
    cases += [Case(text, none) for text in alarms]
    for story in material.stories():
        cases += [Case(text, [rows[story.factcheck.id]]) for text in [*story.repeats, random.choice(story.disputes)]]
        cases += [Case(text, none) for text in random.sample(story.near_misses, 2)]
    return cases
