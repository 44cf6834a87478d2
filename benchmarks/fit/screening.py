"""The screen: token vectors that imitate the embedding model, and the weights that decide who passes."""

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from scipy import sparse
from tokenizers import Tokenizer

from benchmarks.fit.candidate_table import Table
from benchmarks.fit.data import Data
from benchmarks.fit.regression import Array, fit_linear
from benchmarks.tune.material import stories
from indexer.networks import Floats
from matchers import fitted
from matchers.catalogue import Catalogue
from matchers.passages import Passage
from matchers.screen import Screen, token_bags
from matchers.space import unit
from matchers.words import english_frequencies

PASSING_SHARE = 0.09
"""Of the background posts."""
_STEPS = 5
"""Either side of zero. So coarse a table screens as well as an exact one, in a tenth of the bytes."""
_RIDGE = 0.3
_ITERATIONS = 12
_WORTH_KEEPING = -1.5
_LABELLED_POST_WEIGHT = 0.5


def distil(data: Data, catalogue: Catalogue) -> dict[str, Array]:
    """Least squares from bags of tokens to embeddings. A token that few texts have stays near its input vector."""
    posts = [post.text for post in data.stream if post.split != "dev" and not post.gold]
    posts += [text for story in stories() for text in story.repeats + story.disputes + story.near_misses]
    targets = np.vstack([catalogue.space.posts(posts), catalogue.vectors])
    inputs = _input_vectors()
    bags = token_bags(catalogue.space.embedder, posts + [each.text for each in data.factchecks], len(inputs))
    bags = (sparse.diags_array(1 / np.sqrt(np.maximum(bags.sum(1), 1))) @ bags).astype(np.float32)

    pooled = bags @ inputs
    table = inputs @ np.linalg.solve(pooled.T @ pooled + np.eye(pooled.shape[1], dtype=np.float32), pooled.T @ targets)
    table += _ridge(bags, targets - bags @ table)
    step_sizes = np.abs(table).max(1) / _STEPS + 1e-9
    return {"steps": np.round(table / step_sizes[:, None]).astype(np.int8), "step_sizes": step_sizes.astype(np.float32)}


def fit_screen(data: Data, catalogue: Catalogue, vectors: Floats, table: Table, final: Array) -> Array:
    """The final log-odds of the pairs whose post passes."""
    posts = [post for post in data.stream if post.split != "tune"]
    _, features = Screen(catalogue, vectors).look([Passage.of(post.text) for post in posts], [None] * len(posts))
    rows = zip(table.rows, final, strict=True)
    wanted = {row.post.id for row, log_odds in rows if row.source == "stream" and log_odds > _WORTH_KEEPING}
    is_train, is_gold = (
        np.array([post.split == "train" for post in posts]),
        np.array([bool(post.gold) for post in posts]),
    )
    model = fit_linear(
        features,
        np.array([post.id in wanted for post in posts]),
        np.where(is_gold, _LABELLED_POST_WEIGHT, 1) * is_train,
    )
    # The token vectors have seen the background of train, so the share is set on that of dev.
    model.bias = round(model.bias - float(np.quantile(model(features)[~is_train & ~is_gold], 1 - PASSING_SHARE)), 4)
    fitted.weights().screen = model

    passed = {post.id for post, log_odds in zip(posts, model(features), strict=True) if log_odds > 0}
    screened = np.where([row.post.id in passed for row in table.rows], final, -np.inf)
    table.report("finalists only, behind the screen (the default)", screened)
    return screened


def _input_vectors() -> Floats:
    """The model's own vector for each token, weighted by how rare the token is."""
    tokenizer = Tokenizer.from_file(hf_hub_download(fitted.EMBEDDING_MODEL, "tokenizer.json"))
    vectors = load_file(hf_hub_download(fitted.EMBEDDING_MODEL, "model.safetensors"))[
        "embeddings.word_embeddings.weight"
    ]

    def weight(token: str) -> float:
        if token.isalnum():
            return -np.log(np.clip(60 * english_frequencies().get(token, 0), 1e-4, 0.5)) / 5
        return 0.8 if token.startswith("##") else 0.1 if len(token) == 1 else 0.0

    weights = np.array([weight(tokenizer.id_to_token(number)) for number in range(len(vectors))], np.float32)
    return unit(vectors - vectors.mean(0)) * weights[:, None]


def _ridge(bags: sparse.csr_array, targets: Floats) -> Floats:
    """Preconditioned conjugate gradients, on all dimensions at once."""
    diagonal = bags.multiply(bags).sum(0)[:, None] + np.float32(_RIDGE)
    residual = bags.T @ targets
    solution, direction = np.zeros_like(residual), residual / diagonal
    size = (residual * direction).sum(0)
    for _ in range(_ITERATIONS):
        image = bags.T @ (bags @ direction) + _RIDGE * direction
        step = size / (direction * image).sum(0)
        solution += step * direction
        residual -= step * image
        size, previous = (residual**2 / diagonal).sum(0), size
        direction = residual / diagonal + size / previous * direction
    return solution
