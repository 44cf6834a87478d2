"""The labelled firehose."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from zlib import crc32

import orjson

from indexer.factcheck import FactCheck
from indexer.feeds import read_factchecks
from matchers.cleaning import clean
from matchers.judges.pair_files import read_labelled_pairs


@dataclass(frozen=True)
class Example:
    id: str
    text: str
    """Cleaned."""
    split: str
    """The data's `train` is parted in two: "tune" for the adapters, and "train" for the weights on top of them."""
    gold: frozenset[str] = frozenset()
    judged: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Data:
    folder: Path
    factchecks: list[FactCheck]
    stream: list[Example]
    contest: list[Example]


def json_lines(path: Path) -> list[dict[str, str]]:
    return [orjson.loads(line) for line in path.read_bytes().splitlines()]


def load(folder: Path) -> Data:
    """Without the tweets of the paper's test pairs."""
    firehose = folder / "firehose"
    reserved = {_opening(pair.post) for pair, _ in read_labelled_pairs(folder / "pairs" / "claimmatch.tsv", print)}
    stream, contest = [], []
    for split in ("train", "dev"):
        gold: dict[str, set[str]] = {}
        judged: dict[str, dict[str, str]] = {}
        for post, factcheck in _rows(firehose / f"{split}.gold.tsv"):
            gold.setdefault(post, set()).add(factcheck)
        for post, factcheck, label in _rows(firehose / f"{split}.judged.tsv"):
            judged.setdefault(post, {})[factcheck] = label
        posts, tweets = (json_lines(firehose / f"{split}.{kind}.jsonl") for kind in ("posts", "contest"))
        left_out = {row["id"] for row in posts + tweets if row["id"] in gold and _opening(row["text"]) in reserved}
        for rows, examples in ((posts, stream), (tweets, contest)):
            examples += [
                _example(row["id"], text, split, frozenset(gold.get(row["id"], ())), judged.get(row["id"], {}))
                for row in rows
                if row["id"] not in left_out and (text := clean(row["text"]))
            ]
    factchecks = sorted(read_factchecks([firehose / "factchecks.jsonl"], print), key=lambda each: each.id)
    return Data(folder, factchecks, stream, contest)


def _example(id_: str, text: str, split: str, gold: frozenset[str], judged: dict[str, str]) -> Example:
    """Three in five go to "tune", and the posts of one fact-check stay together."""
    is_tuned_on = split == "train" and crc32(min(gold, default=id_).encode()) % 5 >= 2
    return Example(id_, text, "tune" if is_tuned_on else split, gold, judged)


def _rows(path: Path) -> list[list[str]]:
    return [line.split("\t") for line in path.read_text().splitlines()]


def _opening(text: str) -> str:
    return re.sub("[^a-z]", "", clean(text).lower())[:40]
