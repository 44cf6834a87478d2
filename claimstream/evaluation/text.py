"""Figures as text for a terminal."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from claimstream.evaluation.figures import PairFigures
from claimstream.evaluation.labels import Labels
from claimstream.evaluation.runs import Disagreement, Finding, opening
from claimstream.evaluation.streams import StreamFigures
from indexer.plurals import counted

PERCENT_NOTE = "Per cent, with 95% intervals."
_LABEL_WORDS = {True: "right", False: "wrong", None: "unsure"}


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    """Never wrapped or cut, whatever the terminal's width."""
    cells = [list(map(str, row)) for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def pairs_table(rows: Sequence[tuple[str, PairFigures]]) -> Iterator[str]:
    yield from table(
        ["judge", "pairs", "F1", "precision", "recall", "accuracy", "AUC"],
        [
            [name, f.pairs, f.f1, f.precision, f.recall, f.accuracy, "-" if f.auc is None else f"{100 * f.auc:.1f}"]
            for name, f in rows
        ],
    )
    yield f"{PERCENT_NOTE} F1, precision and recall are weighted over both classes."


def tiers_table(runs: dict[str, StreamFigures], labels: Labels) -> Iterator[str]:
    yield from table(
        ["run", "tier", "precision", "recall", "right", "wrong", "unlabelled"],
        [
            [run, name, t.precision if t.right + t.wrong else "-", t.recall, t.right, t.wrong, t.unlabelled]
            for run, figures in runs.items()
            for name, t in figures.tiers.items()
        ],
    )
    unlabelled = "count as wrong" if labels.complete else "are left out"
    yield f"{PERCENT_NOTE} Recall is over {counted(len(labels.gold_posts), 'post')}. Unlabelled events {unlabelled}."


def labels_summary(labels: Labels) -> str:
    counts = Counter(labels.known.values())
    return "Labels: " + ", ".join(f"{counts[label]} {word}" for label, word in _LABEL_WORDS.items())


def stream_report(
    name: str, figures: StreamFigures, labels: Labels, errors: int, post_texts: Mapping[str, str]
) -> Iterator[str]:
    yield from tiers_table({name: figures}, labels)
    yield ""
    for wanted, point in figures.best_at_precision.items():
        reached = f"recall {point.recall:.1%}, from score {point.threshold:.3f}" if point else "at no threshold"
        yield f"Precision {float(wanted):.0%} or more: {reached}"
    if figures.reliability:
        yield ""
        yield from table(
            ["score", "events", "mean score", "right"],
            [
                [f"{b.low:.2f}-{b.high:.2f}", b.events, f"{100 * b.mean_score:.1f}", b.right]
                for b in figures.reliability
            ],
        )
    for title, findings in (
        ("Wrong events with the highest scores:", figures.worst_wrong),
        ("True matches that were no alert, lowest scores first:", figures.weakest_right),
    ):
        if findings:
            yield from ("", title)
        for finding in findings:
            yield from _finding(_outcome(finding), finding, labels)
    if figures.missed and errors:
        yield from ("", f"True pairs whose post had no right event ({len(figures.missed)} in all):")
        for post, factcheck in figures.missed[:errors]:
            yield f"  {post}  {factcheck}"
            if post in post_texts:
                yield f"      post:  {opening(post_texts[post])}"


def comparison(shared: int, found: Sequence[Disagreement], labels: Labels | None, shown: int) -> Iterator[str]:
    yield f"The runs agree on {counted(shared, 'event')} and disagree on {len(found):,}."
    yield from (f"  {kind}: {count}" for kind, count in Counter(each.kind for each in found).most_common())
    if found and shown:
        yield from ("", "The largest disagreements, first run -> second:")
    for each in found[:shown]:
        yield from _finding(f"{_outcome(each.first)} -> {_outcome(each.second)}", each.finding, labels)


def printable(line: str) -> str:
    """A post must not move the cursor or recolour the terminal."""
    return "".join(character if character.isprintable() else " " for character in line)


def _outcome(finding: Finding | None) -> str:
    return f"{finding.tier} {finding.score:.3f} {finding.stance}" if finding else "no event"


def _finding(outcome: str, finding: Finding, labels: Labels | None) -> Iterator[str]:
    label = ""
    if labels:
        label = f"  [{_LABEL_WORDS[labels.known[finding.ids]] if finding.ids in labels.known else 'unlabelled'}]"
    yield f"  {outcome}  {finding.post_id}  {finding.factcheck_id}{label}"
    yield f"      post:  {finding.post}"
    yield f"      claim: {finding.claim}"
