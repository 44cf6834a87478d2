"""The screen's two guesses learn to imitate the tuned embedder. They need no labels."""

import random
from collections import defaultdict

import numpy as np
import torch

from benchmarks.fit.data import Data
from benchmarks.tune import material
from benchmarks.tune.scrambles import scrambles
from benchmarks.tune.student import Student
from benchmarks.tune.token_table import fit_table
from benchmarks.tune.training import descend
from indexer.conversion import write_int8
from matchers import fitted
from matchers.catalogue import Catalogue
from matchers.guessing import token_table

_SCRAMBLES = 120_000
_SCRAMBLE_WEIGHT = 0.7
_EPOCHS = 8
_BATCH = 160
_RATE = 2.5e-3


def tune_screen(data: Data, catalogue: Catalogue) -> None:
    posts = [post.text for post in data.stream if post.split != "dev" and not post.gold]
    posts += [text for story in material.stories() for text in story.repeats + story.disputes + story.near_misses]
    factchecks = [each.text for each in catalogue.factchecks]
    real = [*posts, *(post.text for post in material.true_posts(data))]
    real += [text for each in catalogue.factchecks for text in (each.title, each.claim) if text]
    texts = real + scrambles(posts + factchecks, _SCRAMBLES)
    tokenize, targets = catalogue.space.embedder.tokenize, catalogue.space.posts(texts)
    tokens = tokenize(texts)

    weights = np.repeat(np.float32([1, _SCRAMBLE_WEIGHT, 1]), [len(real), _SCRAMBLES, len(factchecks)])
    vectors = fit_table(tokens + tokenize(factchecks), np.vstack([targets, catalogue.vectors]), weights)
    table, wanted = torch.from_numpy(token_table(**vectors)), torch.from_numpy(targets)
    student = Student(table.shape[1])

    def losses(rows: list[int]) -> torch.Tensor:
        guesses = student(table[torch.tensor([tokens[row] for row in rows])])
        return (1 - (guesses * wanted[rows]).sum(1)).sum(0, keepdim=True) / _BATCH

    batches = [batch for _ in range(_EPOCHS) for batch in _of_one_length(tokens)]
    descend(list(student.parameters()), batches, losses, _RATE)

    np.savez_compressed(fitted.FOLDER / "token_vectors.npz", **vectors)
    write_int8(student.eval(), table[None, tokens[0]], fitted.STUDENT)


def _of_one_length(tokens: list[list[int]]) -> list[list[int]]:
    by_length = defaultdict(list)
    for row in random.sample(range(len(tokens)), len(tokens)):
        by_length[len(tokens[row])].append(row)
    batches = [rows[start : start + _BATCH] for rows in by_length.values() for start in range(0, len(rows), _BATCH)]
    return random.sample(batches, len(batches))
