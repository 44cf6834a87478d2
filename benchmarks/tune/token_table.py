"""A vector for each token, such that a text's sum points where the embedding model puts the text."""

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors.numpy import load_file
from scipy import sparse
from tokenizers import Tokenizer

from indexer.networks import Floats
from matchers import fitted
from matchers.guessing import token_bags
from matchers.space import unit
from matchers.words import english_frequencies

_STEPS = 7
"""Either side of zero. So coarse a table screens as well as an exact one, in a tenth of the bytes."""
_RIDGE = 0.3
_ITERATIONS = 12


def fit_table(tokens: list[list[int]], targets: Floats, weights: Floats) -> dict[str, NDArray]:
    """Least squares from bags of tokens to embeddings. A token that few texts have stays near its input vector."""
    inputs = _input_vectors()
    bags = token_bags(tokens, len(inputs))
    bags = (sparse.diags_array(weights / np.sqrt(np.maximum(bags.sum(1), 1))) @ bags).astype(np.float32)
    targets = targets * weights[:, None]

    pooled = bags @ inputs
    table = inputs @ np.linalg.solve(pooled.T @ pooled + np.eye(pooled.shape[1], dtype=np.float32), pooled.T @ targets)
    table += _ridge(bags, targets - bags @ table)
    step_sizes = np.abs(table).max(1) / _STEPS + 1e-9
    return {"steps": np.round(table / step_sizes[:, None]).astype(np.int8), "step_sizes": step_sizes.astype(np.float32)}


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
