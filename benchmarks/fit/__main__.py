"""python -m benchmarks.fit DATA: rewrites the weights in `matchers/fitted`, and prints what each stage adds."""

import argparse
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks.fit import data, pairs, ranking, scoring, screening, stances
from benchmarks.fit.candidate_table import Table
from benchmarks.fit.models import Models
from matchers import fitted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds firehose/ and pairs/")
    parser.add_argument("--cache", type=Path, default=user_cache_path("claimstream") / "fit", help="for model outputs")
    arguments = parser.parse_args()
    labelled, models, weights = data.load(arguments.data), Models(arguments.cache), fitted.weights()

    weights.true_pair_cosine = round(models.space.anchor_cosine(models.embedder), 4)
    catalogue = models.catalogue(labelled.factchecks)
    table = Table(labelled, models, catalogue)

    print("| recall at precision | train, 0.9 | train, 0.5 | dev, 0.9 | dev, 0.5 |\n|---|---|---|---|---|")
    retrieval = scoring.fit_retrieval(table)
    final = scoring.fit_judge(table, models, retrieval)
    screened = screening.fit_screen(labelled, catalogue, table, final)
    scoring.choose_thresholds(table, screened)
    stances.fit_stance(labelled, models)
    pairs.fit_pairs(labelled, models)
    ranking.fit_reranking(labelled, models, catalogue)

    (fitted.FOLDER / "weights.json").write_text(weights.model_dump_json(indent=2) + "\n")


main()
