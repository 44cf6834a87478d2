"""Embeddings with what all posts, or all fact-checks, have in common taken out, and what only reflects their form."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from indexer.embedding import Embedder, load_embedder
from indexer.factcheck import FactCheck
from indexer.networks import Floats, Runtime
from matchers import fitted
from matchers.cleaning import clean

ANCHORS = 40
# The mean of a small index is mostly its topic, which must stay.
_PRIOR_FACTCHECKS = 1_000


def unit(vectors: Floats) -> Floats:
    result: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), np.float32(1e-9))
    return result


@dataclass(frozen=True, slots=True)
class Space:
    embedder: Embedder
    """For posts."""
    post_centre: Floats
    factcheck_centre: Floats
    forms: Floats
    """Orthonormal columns: how a bare claim, a headline and a post differ from a whole fact-check."""
    scale: float = 1.0
    """Brings another model's cosines to the size that the weights were fitted to."""

    @classmethod
    def of(cls, model: str, runtime: Runtime) -> "Space":
        if model == fitted.EMBEDDING_MODEL:
            return cls(load_embedder(model, runtime, fitted.POST_ADAPTER), **fitted.arrays("centres"))
        space = cls.by_anchors(load_embedder(model, runtime))
        return replace(space, scale=fitted.weights().true_pair_cosine / space.anchor_cosine(space.embedder))

    @classmethod
    def by_anchors(cls, embedder: Embedder, count: int = ANCHORS) -> "Space":
        """Centred on the written examples."""
        cases = fitted.written_cases()[:count]
        posts = embedder.embed_posts([clean(text) for case in cases for text in (case.repeats[1], case.near_misses[2])])
        factchecks = embedder.embed_factchecks([case.factcheck for case in cases])
        parts = (
            embedder.embed_factchecks([FactCheck(id="anchor", claim=getattr(case.factcheck, name)) for case in cases])
            for name in ("claim", "title")
        )
        differences = [vectors.mean(0) - factchecks.mean(0) for vectors in (*parts, posts)]
        forms = np.linalg.qr(np.array(differences).T)[0].astype(np.float32)
        return cls(embedder, posts.mean(0), factchecks.mean(0), forms)

    def anchor_cosine(self, for_factchecks: Embedder) -> float:
        """The mean over the written examples' true pairs."""
        cases = fitted.written_cases()[:ANCHORS]
        keys = self.factchecks(for_factchecks.embed_factchecks([case.factcheck for case in cases]))
        return float((self.posts([clean(case.repeats[1]) for case in cases]) * keys).sum(1).mean())

    @property
    def is_fitted(self) -> bool:
        return self.embedder.name == fitted.EMBEDDING_MODEL

    def posts(self, texts: Sequence[str]) -> Floats:
        return self._plain(self.embedder.embed_posts(texts) - self.post_centre) * np.float32(self.scale)

    def index(self, vectors: Floats) -> Floats:
        total = vectors.sum(0, dtype=np.float64) + _PRIOR_FACTCHECKS * self.factcheck_centre
        return self._plain(vectors - (total / (len(vectors) + _PRIOR_FACTCHECKS)).astype(np.float32))

    def factchecks(self, vectors: Floats) -> Floats:
        """Outside any index."""
        return self._plain(vectors - self.factcheck_centre)

    def _plain(self, centred: Floats) -> Floats:
        # Einsum, since the last digits of a matrix product depend on the size of the batch.
        return unit(centred - np.einsum("nf,df->nd", np.einsum("nd,df->nf", centred, self.forms), self.forms))
