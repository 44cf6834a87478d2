"""`claimstream eval`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import orjson
import typer

from claimstream.terminal import Complaints, command_app, output, progress, say
from indexer.errors import SetupError
from indexer.plurals import counted

if TYPE_CHECKING:
    from claimstream.alerts.feedback import Decision
    from claimstream.evaluation.labels import Labels
    from claimstream.evaluation.runs import Run
    from claimstream.evaluation.streams import StreamFigures

app = command_app()

PAPER_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PAPER_THRESHOLD = 0.64
PAPER_ENSEMBLES = ["PD-6+CM-1", "PD-6+PD-6", "PD-6+NLI-5"]
_UNSET = (None,)

PairsFile = Annotated[Path, typer.Argument(help="A table of claim1 (post), claim2 (fact-check) and label (1 or 0).")]
EventsFile = Annotated[
    Path | None, typer.Argument(help="Events from match or replay; - for standard input. Default: those of --feedback.")
]
LabelFiles = Annotated[
    list[Path] | None,
    typer.Argument(
        help="Tables of post id, fact-check id and label (1, 0 or ?); with no label column every row is a true pair. "
        "Recall is measured on the first.",
    ),
]
Feedback = Annotated[bool, typer.Option("--feedback", help="Use the stored confirmations and rejections as labels.")]
Unlabelled = Annotated[
    Literal["wrong", "skip"] | None,
    typer.Option(help="How an event without a label counts. Default: wrong if the first file has true pairs only."),
]
Plot = Annotated[Path | None, typer.Option(help="Draw precision, recall and reliability into this .png, .svg or .pdf.")]
Examples = Annotated[int, typer.Option("--show", min=0, help="How many cases of each kind to list.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]


@app.callback(no_args_is_help=True)
def _help() -> None:
    """Measure quality on your own labels, and calibrate scores."""


@app.command()
def pairs(
    file: PairsFile,
    template: Annotated[
        list[str] | None,
        typer.Option(help="Such as PD-6 or PD-6+NLI-5; repeat it for more rows. 'all': the paper's 16 rows."),
    ] = None,
    shots: Annotated[list[int] | None, typer.Option(help="Examples in each prompt; repeat it for more rows.")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Ask again, even where a ruling is saved.")] = False,
    as_json: AsJson = False,
) -> None:
    """The LLM alone on labelled pairs, by template and shots.

    Rulings are saved as they arrive: run the same command again to resume.
    """
    from claimstream.evaluation import text
    from claimstream.evaluation.pairs import evaluate_judge
    from claimstream.settings import load_settings
    from matchers.cleaning import clean
    from matchers.judges.base import Pair
    from matchers.judges.examples import choose_examples
    from matchers.judges.pair_files import read_labelled_pairs
    from matchers.judges.templates import TEMPLATES

    complaints = Complaints()
    labelled = read_labelled_pairs(file, complaints)
    if template and "all" in template:
        template = list(dict.fromkeys([*TEMPLATES, *PAPER_ENSEMBLES, *(name for name in template if name != "all")]))
    cells = [load_settings(judge_template=t, judge_shots=n) for t in template or _UNSET for n in shots or _UNSET]
    # Left out of every row, so that the rows stay comparable.
    shown = {pair for settings in cells for pair, _ in choose_examples(settings)}
    unseen = [(Pair(clean(p.post) or p.post, p.factcheck), label) for p, label in labelled if p not in shown]
    if not unseen:
        raise SetupError(f"Every pair of {file} is an example in the prompt: measure on other pairs.")
    if len(unseen) < len(labelled):
        say(f"Left out {counted(len(labelled) - len(unseen), 'pair')} that the prompt has among its examples.")

    rows = []
    try:
        for settings in cells:
            with progress(settings.judge_template, "pairs", len(unseen)) as advance:
                rows.append(row := evaluate_judge(settings, unseen, advance, fresh=fresh))
            say(
                f"{row.judge}: {counted(row.reused, 'ruling')} reused, {counted(row.refused, 'pair')} refused, "
                f"{counted(row.tokens, 'token')} spent"
            )
    finally:
        if len(rows) < len(cells):
            say(f"Stopped in {cells[len(rows)].judge_template}. Rulings are saved: the same command resumes.")
        if rows:
            _print(as_json, rows, text.pairs_table([(row.judge, row.figures) for row in rows]))
    complaints.exit_if_any()


@app.command()
def baseline(
    file: PairsFile,
    model: Annotated[str, typer.Option(help="A sentence-transformers model.")] = PAPER_MODEL,
    threshold: Annotated[
        float | None, typer.Option(min=-1, max=1, help=f"Lowest cosine of a match. The paper's: {PAPER_THRESHOLD}.")
    ] = None,
    validation: Annotated[
        Path | None, typer.Option(help="Take as threshold the median cosine of the true pairs in this other table.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """The paper's embedding threshold on labelled pairs, with no LLM. Texts are taken as they stand."""
    from claimstream.evaluation import text
    from claimstream.evaluation.baseline import evaluate_threshold, median_threshold
    from indexer.embedding import load_embedder
    from matchers.judges.pair_files import read_labelled_pairs

    if validation and threshold is not None:
        raise SetupError("Give --threshold or --validation, and not both.")
    if not validation and threshold is None and model != PAPER_MODEL:
        raise SetupError(f"The paper's threshold is for {PAPER_MODEL}: give --threshold or --validation.")
    complaints = Complaints()
    labelled = read_labelled_pairs(file, complaints)
    embedder = load_embedder(model, "float32")
    if validation:
        threshold = median_threshold(embedder, read_labelled_pairs(validation, complaints))
    elif threshold is None:
        threshold = PAPER_THRESHOLD
    figures = evaluate_threshold(embedder, labelled, threshold)
    data = {"model": model, "threshold": threshold, "figures": figures}
    _print(as_json, data, text.pairs_table([(f"{model}, cosine >= {threshold:.3f}", figures)]))
    complaints.exit_if_any()


@app.command()
def rankings(
    file: Annotated[Path, typer.Argument(help="The output of search; - for standard input.")],
    labels: LabelFiles = None,
    k: Annotated[list[int] | None, typer.Option("-k", min=1, help="A cut-off; repeat it. Default: 1, 3 and 5.")] = None,
    feedback: Feedback = False,
    as_json: AsJson = False,
) -> None:
    """MAP@k, MRR and recall@k of the output of search."""
    from claimstream.evaluation import text
    from claimstream.evaluation.rankings import evaluate_rankings, read_rankings

    complaints = Complaints()
    known, cutoffs = _labels(labels, feedback, None, complaints), sorted(set(k or [1, 3, 5]))
    figures = evaluate_rankings(read_rankings(file, complaints), known, cutoffs)
    if figures.unranked:
        say(f"No ranking, so score 0, for {figures.unranked:,} of {counted(figures.posts, 'post')} with a true pair.")
    if figures.depth < cutoffs[-1]:
        say(f"No ranking is longer than {figures.depth}: search with --top {cutoffs[-1]} for figures at that depth.")
    values = [figures.posts, *(f"{value:.3f}" for value in figures.measures.values())]
    _print(as_json, figures, text.table(["posts", *figures.measures], [values]))
    complaints.exit_if_any()


@app.command()
def stream(
    events: EventsFile = None,
    labels: LabelFiles = None,
    feedback: Feedback = False,
    unlabelled: Unlabelled = None,
    posts: Annotated[Path | None, typer.Option(help="The posts that were matched, to quote the missed ones.")] = None,
    plot: Plot = None,
    show: Examples = 5,
    as_json: AsJson = False,
) -> None:
    """Precision and recall of events by tier, and the worst errors."""
    from claimstream.evaluation import text
    from matchers.post import Post
    from stream.exports import read_posts

    complaints, name = Complaints(), events.name if events else "feedback"
    run = _run(events, feedback, complaints)
    known = _labels(labels, feedback, unlabelled, complaints)
    figures = _measure({name: run}, known, plot, show)[name]
    missed = {post for post, _ in figures.missed[:show]}
    items = read_posts([posts], complaints) if posts else ()
    texts = {item.id: item.text for item in items if isinstance(item, Post) and item.id in missed}
    _print(as_json, figures, text.stream_report(name, figures, known, show, texts))
    complaints.exit_if_any()


@app.command()
def compare(
    first: Annotated[Path, typer.Argument(help="Events from match or replay.")],
    second: Annotated[Path, typer.Argument(help="Events for the same posts, from another run.")],
    labels: LabelFiles = None,
    feedback: Feedback = False,
    unlabelled: Unlabelled = None,
    plot: Plot = None,
    show: Examples = 10,
    as_json: AsJson = False,
) -> None:
    """What two runs or replays disagree on, with or without labels."""
    from claimstream.evaluation import text
    from claimstream.evaluation.runs import disagreements, read_run

    complaints = Complaints()
    known = _labels(labels, feedback, unlabelled, complaints) if labels or feedback or plot else None
    a, b = read_run(first, complaints), read_run(second, complaints)
    found = disagreements(a, b)
    agreed = len(a | b) - len(found)
    names = (first.name, second.name) if first.name != second.name else ("first", "second")
    figures = _measure(dict(zip(names, (a, b), strict=True)), known, plot, show) if known else {}
    lines = [*text.tiers_table(figures, known), ""] if known else []
    data = {"agreed": agreed, "disagreements": found, "runs": figures}
    _print(as_json, data, [*lines, *text.comparison(agreed, found, known, show)])
    complaints.exit_if_any()


@app.command()
def calibrate(
    events: EventsFile = None,
    labels: LabelFiles = None,
    precision: Annotated[float, typer.Option(min=0, max=1, help="The share of alerts that should be right.")] = 0.9,
    review_precision: Annotated[float, typer.Option(min=0, max=1, help="The same for all events together.")] = 0.5,
    feedback: Feedback = False,
    unlabelled: Unlabelled = None,
    judge: Annotated[str | None, typer.Option(help="Which judge, when the events name several.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the result, and save nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Fit scores and thresholds to your labels, for match and worker."""
    from claimstream.evaluation import text
    from claimstream.evaluation.calibrating import fit_calibration, save_calibration
    from claimstream.settings import load_settings

    complaints, settings = Complaints(), load_settings()
    run = _run(events, feedback, complaints)
    known = _labels(labels, feedback, unlabelled, complaints)
    fit = fit_calibration(run, known, precision, review_precision, judge)
    figures = _measure({"before": fit.before, "after": fit.after}, known, None, 0)
    values = fit.calibration.model_dump()
    data = {"judge": fit.judge_name, "calibration": values, "tiers": {name: f.tiers for name, f in figures.items()}}
    summary = ", ".join(f"{name} {value:.3f}" for name, value in values.items() if name != "version")
    _print(as_json, data, [f"judge: {fit.judge_name}", summary, "", *text.tiers_table(figures, known)])
    say("These figures come from the labels of the fit itself: check them on other posts.")
    alerts_before, alerts_after = (
        sum(each.tier == "alert" for each in run.values()) for run in (fit.before, fit.after)
    )
    if alerts_after < alerts_before:
        say(
            f"This gives {counted(alerts_after, 'alert')} in place of {alerts_before:,}. It keeps a margin for chance, "
            "which is wide with few labels: if the precision before was enough, do without it."
        )
    if not dry_run:
        say(f"Saved in {save_calibration(settings.home, fit)}: restart workers to use it, delete it to undo it.")
    if settings.alert_threshold or settings.review_threshold:
        say("Your settings alert_threshold and review_threshold outrank the fitted ones: unset them.")
    complaints.exit_if_any()


def _decisions() -> list["Decision"]:
    from claimstream.alerts.feedback import read_decisions
    from claimstream.settings import load_settings

    return read_decisions(load_settings().home)


def _run(events: Path | None, feedback: bool, complaints: Complaints) -> "Run":
    from claimstream.evaluation.runs import read_run, run_of

    if events:
        return read_run(events, complaints)
    if not feedback:
        raise SetupError("Name a file of events, or give --feedback for the events that were confirmed or rejected.")
    return run_of(decision.event for decision in _decisions())


def _labels(files: list[Path] | None, feedback: bool, unlabelled: str | None, complaints: Complaints) -> "Labels":
    from claimstream.evaluation import text
    from claimstream.evaluation.labels import read_labels

    decided = [((d.event.post.id, d.event.factcheck.id), d.correct) for d in _decisions()] if feedback else []
    complete = unlabelled == "wrong" if unlabelled else None
    labels = read_labels(files or [], complaints, feedback=decided, complete=complete)
    say(text.labels_summary(labels))
    return labels


def _measure(runs: dict[str, "Run"], labels: "Labels", plot: Path | None, show: int) -> dict[str, "StreamFigures"]:
    from claimstream.evaluation.streams import evaluate_stream

    for name, run in runs.items():
        if run and labels.known.keys().isdisjoint(run):
            say(f"No event of {name} has a label: check that both use the same ids.")
    figures = {name: evaluate_stream(run, labels, show) for name, run in runs.items()}
    if plot:
        from claimstream.evaluation.plot import save_plot

        save_plot(figures, plot)
    return figures


def _print(as_json: bool, data: object, lines: Iterable[str]) -> None:
    from claimstream.evaluation.text import printable

    with output(None) as out:
        out.write((orjson.dumps(data) if as_json else "\n".join(map(printable, lines)).encode()) + b"\n")
