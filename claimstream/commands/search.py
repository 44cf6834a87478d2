"""`claimstream search`: the best fact-checks for every post, with no verdict."""

from pathlib import Path
from typing import Annotated

import typer

from claimstream.commands.read import ExportFiles, TextColumn
from claimstream.terminal import Complaints, command_app, output, progress, say
from indexer.plurals import counted

app = command_app()


@app.command()
def search(
    files: ExportFiles,
    top: Annotated[int | None, typer.Option(min=1, help="Fact-checks for each post. Default: 5.")] = None,
    to: Annotated[Path | None, typer.Option("--output", "-o", help="Write here, not to standard output.")] = None,
    text_column: TextColumn = None,
) -> None:
    """Print the nearest fact-checks for every post, best first, as a JSON line a post. Gives no verdict.

    Every post gets candidates, however poor: `claimstream match` decides which are matches.
    """
    import orjson

    from claimstream.settings import load_settings
    from matchers.post import Post
    from matchers.search import Searcher
    from stream.exports import read_posts
    from stream.pipeline import in_batches

    settings, complaints, count = load_settings(), Complaints(), 0
    posts = (item for item in read_posts(files, complaints, text_column=text_column) if isinstance(item, Post))
    with output(to, inputs=files) as out:
        searcher = Searcher(settings)
        with progress("Searching", "posts") as advance:
            for rankings in in_batches(posts, lambda batch: searcher.search(batch, top or settings.top_k)):
                out.writelines(orjson.dumps(ranking) + b"\n" for ranking in rankings)
                out.flush()
                count += len(rankings)
                advance(len(rankings))
    say(f"{counted(count, 'post')} searched.")
    complaints.exit_if_any()
