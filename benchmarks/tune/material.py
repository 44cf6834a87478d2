"""What the adapters learn from: made-up stories, and the "tune" part of the labelled stream."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.fit.data import Data, Example, json_lines
from indexer.factcheck import FactCheck
from matchers.catalogue import Catalogue
from matchers.cleaning import clean
from matchers.passages import Passage


@dataclass(frozen=True)
class Story:
    """Model-written and model-labelled. Two with one name make different claims on the same subject."""

    name: str
    factcheck: FactCheck
    repeats: list[str]
    """Plain, casual, the source itself, an aside in a long post, a distant paraphrase."""
    disputes: list[str]
    """One of `repeats` reversed, and a debunk."""
    near_misses: list[str]
    """The same subject, the same deed elsewhere, an opinion, one telling change, a shared keyword."""


def stories() -> list[Story]:
    return [
        Story(
            row["story"],
            FactCheck(id=f"story-{number}", claim=row["claim"], title=row["title"], summary=row["summary"]),
            *([clean(text) for text in row[kind]] for kind in ("repeats", "disputes", "near_misses")),
        )
        for number, row in enumerate(json_lines(Path(__file__).with_name("stories.jsonl")))
    ]


def true_posts(data: Data) -> list[Example]:
    return [post for post in data.stream if post.split == "tune" and post.gold]


def false_alarms(data: Data, catalogue: Catalogue) -> list[tuple[Example, FactCheck]]:
    """Each background post with its nearest fact-check, the most deceptive first."""
    posts = [p for p in data.stream if p.split == "tune" and not p.gold and set(p.judged.values()) <= {"0"}]
    texts = [post.text for post in posts]
    near = catalogue.nearest(list(map(Passage.of, texts)), catalogue.space.posts(texts), 10, [None] * len(posts))
    lead = near.fused[:, 0] - near.fused[:, 1:].mean(1) / 2
    return [(posts[at], catalogue.factchecks[near.rows[at, 0]]) for at in np.argsort(-lead)]
