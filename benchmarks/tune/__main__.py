"""python -m benchmarks.tune DATA: rewrites the networks in `matchers/fitted`. Then run `benchmarks.fit`."""

import argparse
import random
from pathlib import Path

import numpy as np
import torch
from platformdirs import user_cache_path

from benchmarks.fit import data
from benchmarks.fit.models import KeptEmbedder, Models, catalogue_of
from benchmarks.tune import judge, material, posts, screen
from matchers import fitted
from matchers.space import Space


def main() -> None:
    parts = ["posts", "screen", "judge"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds firehose/ and pairs/")
    parser.add_argument("--cache", type=Path, default=user_cache_path("claimstream") / "fit", help="for model outputs")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    labelled, plain = data.load(arguments.data), KeptEmbedder(fitted.EMBEDDING_MODEL, arguments.cache)
    space = Space.by_anchors(plain, len(fitted.written_cases()))
    for model in arguments.only:
        random.seed(0)
        torch.manual_seed(0)
        if model == "judge":
            judge.tune_judge(labelled, catalogue_of(labelled.factchecks, plain, space), fitted.JUDGE_ADAPTER)
        elif model == "screen":
            screen.tune_screen(labelled, Models(arguments.cache).catalogue(labelled.factchecks))
        else:
            factchecks = labelled.factchecks + [story.factcheck for story in material.stories()]
            posts.tune_posts(labelled, catalogue_of(factchecks, plain, space), fitted.POST_ADAPTER)
            centres = {name: getattr(space, name) for name in ("post_centre", "factcheck_centre", "forms")}
            np.savez(fitted.FOLDER / "centres.npz", **centres)


main()
