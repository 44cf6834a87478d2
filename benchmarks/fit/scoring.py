"""The weights that turn a pair's features and the judge into a score."""

import numpy as np

from benchmarks.fit.candidate_table import Table
from benchmarks.fit.models import KeptJudge, Models
from benchmarks.fit.regression import Array, fit_linear
from matchers import fitted
from matchers.cascade import WORTH_JUDGING
from matchers.scorer import retrieval_log_odds
from matchers.statements import statement
from matchers.weighing import sigmoid

# A little above the aims of 0.9 and 0.5: a threshold that just meets its aim here would miss it half the time.
ALERT_PRECISION = 0.915
REVIEW_PRECISION = 0.54
LEAST_REVIEWED = 0.1
_WRITTEN_WEIGHT = 0.7
_RIVAL_FEATURES = ("best_rival", "rivals", "behind")


def fit_retrieval(table: Table) -> Array:
    def fit(*names: str) -> fitted.Linear:
        return fit_linear({name: table.features[name] for name in names}, table.truth, table.fit_weights)

    weights = fitted.weights()
    weights.by_meaning = fit("cosine")
    weights.alone = fit(*(name for name in table.features if name not in _RIVAL_FEATURES))
    weights.among_rivals = fit(*table.features)
    log_odds = np.array([retrieval_log_odds(row.features, crowding=1.0) for row in table.rows])
    table.report("dense vectors", weights.by_meaning(table.features))
    table.report("+ BM25", fit("cosine", "words")(table.features))
    table.report("+ shared words", weights.alone(table.features))
    table.report("+ lead over rivals", log_odds)
    return log_odds


def fit_judge(table: Table, models: Models, retrieval: Array) -> Array:
    """The final log-odds. A stream's own mix makes the score a probability; near misses give the judge its say."""
    chosen = np.flatnonzero((retrieval > WORTH_JUDGING) & (table.source != "orphan"))
    pairs = [(table.rows[at].post.text, statement(table.rows[at].factcheck, remote=False)) for at in chosen]
    mix = (table.stream_weights * (table.split == "train") + _WRITTEN_WEIGHT * (table.source == "written"))[chosen]

    def fit(name: str, judge: KeptJudge) -> tuple[fitted.Linear, Array]:
        features = {"retrieval": retrieval[chosen], "judge": judge(pairs)[0]}
        model = fit_linear(features, table.truth[chosen], mix, strength=0.1)
        return model, _spread(table, name, chosen, model(features))

    weights = fitted.weights()
    weights.with_plain_judge, _ = fit("+ the LLM as published", models.plain_judge)
    weights.with_tuned_judge, final = fit("+ the LLM tuned, in its place", models.judge)
    return final


def choose_thresholds(table: Table, log_odds: Array) -> None:
    ranked, precision, _ = table.curve(log_odds, "train", "dev")
    weights = fitted.weights()
    weights.alert_threshold = round(sigmoid(ranked[precision >= ALERT_PRECISION].min()), 2)
    weights.review_threshold = max(round(sigmoid(ranked[precision >= REVIEW_PRECISION].min()), 2), LEAST_REVIEWED)


def _spread(table: Table, name: str, chosen: Array, values: Array) -> Array:
    log_odds = np.full(len(table.rows), -np.inf)
    log_odds[chosen] = values
    table.report(name, log_odds)
    return log_odds
