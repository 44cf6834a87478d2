"""`claimstream ingest`"""

import signal
from typing import Annotated

import typer

from claimstream.commands.read import ExportFiles, TextColumn
from claimstream.settings import load_settings
from claimstream.terminal import Complaints, command_app, progress, say
from indexer.errors import SetupError
from indexer.plurals import counted

EXIT_INTERRUPTED = 130

app = command_app()


@app.command()
def ingest(
    files: ExportFiles,
    follow: Annotated[bool, typer.Option("--follow", help="Keep reading as the files or folders grow.")] = False,
    rate: Annotated[float | None, typer.Option(min=0.001, help="Send this many posts a second.")] = None,
    speed: Annotated[
        float | None, typer.Option(min=0.001, help="Pace by the posts' own times: 1 is real time, 60 an hour a minute.")
    ] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Start from the top, not where it last stopped.")] = False,
    text_column: TextColumn = None,
) -> None:
    """Publish the posts and delete notices in export files to the posts topic.

    Creates the topics if they are missing. After an interruption, the same command goes on where it stopped.
    """
    from stream.bookmarks import Bookmark
    from stream.follow import Follower
    from stream.ingest import Ingest, paced, read_once
    from stream.logs import start_logging

    if rate and speed:
        raise SetupError("Give --rate or --speed, not both.")
    settings, complaints = load_settings(), Complaints()
    start_logging("text")
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    def bookmark_of(source: object) -> Bookmark:
        bookmark = Bookmark.of(settings.home, settings, source)
        if restart:
            bookmark.delete()
        return bookmark

    whole_run = bookmark_of([str(file.resolve()) for file in files])
    if follow:
        steps = iter(Follower(files, bookmark_of, complaints, text_column))
    else:
        steps = read_once(files, whole_run, complaints, text_column)
    interrupted = False
    with progress("Publishing", "records") as advance:
        job = Ingest(settings, complaints, advance)
        try:
            job.run(paced(steps, rate=rate, speed=speed) if rate or speed else steps)
            whole_run.delete()
        except KeyboardInterrupt:
            interrupted = not follow
    say(
        f"Published {counted(job.sent['Post'], 'post')} and {counted(job.sent['Deletion'], 'delete notice')} "
        f"to {settings.posts_topic}; other notices: {job.sent['Notice']:,}, problems: {complaints.count:,}"
    )
    if interrupted:
        say("Interrupted: the same command goes on from here, unless it reads a pipe.")
        raise typer.Exit(EXIT_INTERRUPTED)
    complaints.exit_if_any()
