"""`claimstream topics`"""

from typing import Annotated

import typer

from claimstream.settings import load_settings
from claimstream.terminal import command_app, say
from indexer.plurals import counted

app = command_app()


@app.command()
def topics(
    partitions: Annotated[int | None, typer.Option(help="Of the posts topic: the most workers. Default: 12.")] = None,
    retention_days: Annotated[int | None, typer.Option(help="How long posts and events stay. Default: 14.")] = None,
) -> None:
    """Create the posts, matches and dead-letter topics. One that exists is left as it is."""
    import asyncio

    from stream.topics import all_plans, ensure_topics

    settings = load_settings(partitions=partitions, retention_days=retention_days)
    plans = all_plans(settings)
    created = asyncio.run(ensure_topics(settings, plans))
    for plan in plans:
        kept = "for ever" if plan.retention_ms < 0 else counted(settings.retention_days, "day")
        news = f"created, {counted(plan.partitions, 'partition')}, kept {kept}"
        say(f"{plan.name}: {news if plan in created else 'exists, left as it is'}")
