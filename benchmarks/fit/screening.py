"""The weights that decide who passes each of the screen's two looks."""

import numpy as np

from benchmarks.fit.candidate_table import Table
from benchmarks.fit.data import Data
from benchmarks.fit.regression import Array, fit_linear
from matchers import fitted
from matchers.catalogue import Catalogue
from matchers.passages import Passage
from matchers.screen import Screen
from matchers.weighing import sigmoid

PASSING_SHARES = {"first_look": 0.15, "second_look": 0.04}
"""Of the background posts."""
_WORTH_KEEPING = -1.5
_TRUE_AND_WORTH_KEEPING = -3.0
_HOPELESS_TRUE_POST_WEIGHT = 0.2


def fit_screen(data: Data, catalogue: Catalogue, table: Table, final: Array) -> Array:
    """The final log-odds of the pairs whose post passes."""
    posts, screen = [post for post in data.stream if post.split != "tune"], Screen(catalogue)
    passages, in_stream = [Passage.of(post.text) for post in posts], table.source == "stream"
    least = np.where(table.is_gold_post, _TRUE_AND_WORTH_KEEPING, _WORTH_KEEPING)
    wanted = np.isin([post.id for post in posts], table.post_ids[in_stream & (final > least)])
    is_train, is_gold = np.array([(post.split == "train", bool(post.gold)) for post in posts]).T
    row_weights = np.where(is_gold & ~wanted, _HOPELESS_TRUE_POST_WEIGHT, 1) * is_train

    passed = np.ones(len(posts), bool)
    for name, share in PASSING_SHARES.items():
        look = screen.look(passages, [None] * len(posts), closely=name == "second_look")
        model = fit_linear(look.features, wanted, row_weights * passed)
        # The guesses have seen the background of train, so the share is set on that of dev.
        background = np.where(passed, model(look.features), -np.inf)[~is_train & ~is_gold]
        model.bias = round(model.bias - float(np.quantile(background, 1 - share, method="higher")), 4)
        setattr(fitted.weights(), name, model)
        passed &= screen.lets_by(look, model)

    is_kept = np.isin(table.post_ids, np.compress(passed, [post.id for post in posts]))
    screened = np.where(is_kept, final, -np.inf)
    table.report("finalists only, behind the screen (the default)", screened)
    is_alert = in_stream & (np.array(list(map(sigmoid, final))) >= fitted.weights().alert_threshold)
    print(f"\nThe screen loses {(is_alert & ~is_kept).sum()} of the {is_alert.sum()} alerts of train and dev.")
    return screened
