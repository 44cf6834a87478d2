"""The paper's baseline: two texts match when their embeddings are close enough."""

from collections.abc import Sequence
from statistics import median

from claimstream.evaluation.figures import PairFigures, pair_figures
from indexer.embedding import SentenceEmbedder
from indexer.errors import SetupError
from matchers.judges.base import Pair


def similarities(embedder: SentenceEmbedder, pairs: Sequence[Pair]) -> list[float]:
    posts = embedder.embed_posts([pair.post for pair in pairs])
    factchecks = embedder.embed_documents([pair.factcheck for pair in pairs])
    return [float(post @ factcheck) for post, factcheck in zip(posts, factchecks, strict=True)]


def median_threshold(embedder: SentenceEmbedder, validation: Sequence[tuple[Pair, bool]]) -> float:
    """The paper's rule: the median similarity of the true pairs, which by its nature loses half of them."""
    true_pairs = [pair for pair, label in validation if label]
    if not true_pairs:
        raise SetupError("The median rule needs pairs labelled 1, and the validation file has none.")
    return median(similarities(embedder, true_pairs))


def evaluate_threshold(
    embedder: SentenceEmbedder, labelled: Sequence[tuple[Pair, bool]], threshold: float
) -> PairFigures:
    scores = similarities(embedder, [pair for pair, _ in labelled])
    return pair_figures([label for _, label in labelled], [score >= threshold for score in scores], scores)
