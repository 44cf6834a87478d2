"""The weights by which `search` reorders close candidates."""

from functools import partial

import numpy as np

from benchmarks.fit.data import Data
from benchmarks.fit.models import Memo, Models
from benchmarks.fit.regression import columns, fit_linear
from matchers import fitted
from matchers.catalogue import Catalogue
from matchers.passages import Passage
from matchers.reranking import CONTENDERS, contenders, load_opinions, with_opinions
from matchers.scorer import candidates
from matchers.statements import statement

_OWN_FEATURES = ("cosine", "words")
_LEAST = 0.55
"""Below what `search` reranks: there are few wrong orders to learn from."""


def fit_reranking(data: Data, models: Models, catalogue: Catalogue) -> None:
    """On the differences between a true fact-check and each other contender."""
    opinions = {
        name: partial(
            Memo(models.folder / f"{name}.pkl").get, compute=opinion, key=lambda pair: (pair[0], pair[1].text)
        )
        for name, opinion in load_opinions("auto").items()
    }
    opinions["judge"] = lambda pairs: models.judge([(text, statement(each, remote=False)) for text, each in pairs])[0]
    posts = [post for post in data.contest if post.split == "train"]
    found = candidates(catalogue, [Passage.of(post.text) for post in posts], CONTENDERS, [None] * len(posts))
    rows = [(post, each) for post, ranking in zip(posts, found, strict=True) for each in contenders(ranking, _LEAST)]
    pairs = [(post.text, catalogue.factchecks[each.row]) for post, each in rows]
    features = columns(with_opinions(opinions, pairs, [each for _, each in rows]), *_OWN_FEATURES, *opinions)

    ids = np.array([post.id for post, _ in rows])
    is_gold = np.array([factcheck.id in post.gold for (post, _), (_, factcheck) in zip(rows, pairs, strict=True)])
    better, worse = np.nonzero((ids[:, None] == ids) & is_gold[:, None] & ~is_gold)
    both_ways = {
        name: np.r_[values[better] - values[worse], values[worse] - values[better]] for name, values in features.items()
    }
    truth = np.arange(2 * len(better)) < len(better)
    fitted.weights().reranking = fit_linear(both_ways, truth, np.ones(len(truth)))
