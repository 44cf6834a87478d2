"""`claimstream judge`: pairs in, verdicts out."""

from pathlib import Path
from typing import Annotated

import typer

from claimstream.terminal import Complaints, command_app, output, progress, say
from indexer.errors import BadRecord
from indexer.plurals import counted

app = command_app()


@app.command()
def judge(
    pairs: Annotated[
        Path,
        typer.Argument(help="A table with the columns claim1 (post) and claim2 (fact-check); - is standard input."),
    ],
    to: Annotated[Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")] = None,
) -> None:
    """Say for each row whether the post and the fact-check match, as a JSON line with match, score and stance.

    Needs no index. The score assumes that half of the pairs match, so it is higher than a stream's. A row that cannot
    be judged keeps its place, with nulls and an error.
    """
    import orjson

    from claimstream.settings import load_settings
    from matchers.judges.base import Refusal
    from matchers.judges.pair_files import PairRow, read_pairs
    from matchers.pair_matcher import PairMatcher, Verdict
    from stream.pipeline import in_batches

    settings, complaints = load_settings(), Complaints()
    rows = list(read_pairs(pairs, complaints))
    matcher = PairMatcher(settings)

    def judge_rows(batch: list[PairRow]) -> list[tuple[PairRow, Verdict | Refusal | None]]:
        verdicts = iter(matcher.judge([row.pair for row in batch if row.pair]))
        return [(row, next(verdicts) if row.pair else None) for row in batch]

    judged = matched = 0
    with output(to, inputs=[pairs]) as out, progress("Judging", "pairs", len(rows)) as advance:
        for batch in in_batches(rows, judge_rows, largest=64):
            for row, verdict in batch:
                if isinstance(verdict, Verdict):
                    judged, matched = judged + 1, matched + verdict.match
                    out.write(orjson.dumps(verdict) + b"\n")
                    continue
                if verdict:
                    complaints(BadRecord(str(pairs), row.line, verdict.reason))
                error = verdict.reason if verdict else "the row could not be read"
                out.write(orjson.dumps({"match": None, "score": None, "stance": None, "error": error}) + b"\n")
            out.flush()
            advance(len(batch))
    say(f"{counted(len(rows), 'pair')} read, {len(rows) - judged:,} skipped, {judged:,} judged, {matched:,} matched.")
    complaints.exit_if_any()
