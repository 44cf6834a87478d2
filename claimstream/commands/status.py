"""`claimstream status`"""

from collections.abc import Callable
from enum import StrEnum
from typing import Annotated

import typer

from claimstream.settings import Settings, load_settings
from claimstream.terminal import command_app
from indexer.errors import ClaimstreamError, OutageError, SetupError
from indexer.feed_health import failing_feeds
from indexer.plurals import counted

app = command_app()


class Part(StrEnum):
    BROKER = "broker"
    INDEX = "index"
    FEEDS = "feeds"
    JUDGE = "judge"


@app.command()
def status(
    parts: Annotated[list[Part] | None, typer.Argument(help="Check only these.", show_default=False)] = None,
) -> None:
    """Check the broker, the index, its feeds and the judge, and say what is wrong.

    Exits 0 if all is well, 2 if something is set up wrongly, and otherwise 3 if something is down.
    """
    settings = load_settings(judge_retries=1)  # someone is waiting for the answer
    failures: dict[Part, Exception] = {}
    for part in parts or Part:
        try:
            print(f"{part:<6}  ok      {CHECKS[part](settings)}", flush=True)
        except (ClaimstreamError, OSError) as error:
            failures[part] = error
            print(f"{part:<6}  FAILED  {error}", flush=True)
    if failures:
        only_outages = all(isinstance(error, OutageError) for error in failures.values())
        raise (OutageError if only_outages else SetupError)(f"Not working: {', '.join(failures)}")


def _broker(settings: Settings) -> str:
    from stream.flow import read_flow

    flow = read_flow(settings)
    return (
        f"{settings.kafka}: {counted(flow.lag, 'record')} waiting in {counted(flow.partitions, 'partition')} "
        f"of {settings.posts_topic}; {counted(flow.dead_letters, 'dead letter')}"
    )


def _index(settings: Settings) -> str:
    from indexer.store import open_store

    store = open_store(settings)
    snapshot = store.snapshot()
    if not snapshot.factchecks:
        raise SetupError(f"The index in {store.location} is empty: run `claimstream index FILE`")
    return (
        f"{counted(len(snapshot.factchecks), 'fact-check')} in {store.location}, "
        f"embedded with {settings.embedding_model}; last changed {snapshot.updated_at:%Y-%m-%d %H:%M} UTC"
    )


def _feeds(settings: Settings) -> str:
    if failing := failing_feeds(settings.home):
        raise OutageError("; ".join(f"since {each.since:%Y-%m-%d %H:%M} UTC: {each.reason}" for each in failing))
    return "none keeps failing"


def _judge(settings: Settings) -> str:
    from matchers.judges.loading import load_judge

    return f"{load_judge(settings, settings.runtime).name} answered a trial pair"


CHECKS: dict[Part, Callable[[Settings], str]] = {
    Part.BROKER: _broker,
    Part.INDEX: _index,
    Part.FEEDS: _feeds,
    Part.JUDGE: _judge,
}
