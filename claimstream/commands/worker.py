"""`claimstream worker`"""

from typing import Annotated

import typer

from claimstream.settings import load_settings
from claimstream.terminal import command_app, exit_at_once

app = command_app()


@app.command()
def worker(
    until_caught_up: Annotated[
        bool, typer.Option("--until-caught-up", help="Stop once its partitions hold nothing more to match.")
    ] = False,
    metrics_port: Annotated[int | None, typer.Option(help="Of /metrics, /healthz and /readyz. Default: 9464.")] = None,
) -> None:
    """Match the posts topic and write events to the matches topic, until Ctrl-C or SIGTERM.

    Start more workers, on any machine, to share the partitions. Records that cannot be used go to the dead-letter
    topic: see `claimstream dead`.
    """
    import asyncio

    from matchers.matcher import Matcher
    from stream.logs import start_logging
    from stream.service import run_worker

    settings = load_settings(metrics_port=metrics_port)
    start_logging(settings.log_format)
    with asyncio.Runner() as runner:
        runner.run(run_worker(settings, lambda: Matcher(settings), until_caught_up=until_caught_up))
        exit_at_once(0)  # before the runner closes, which waits for its threads
