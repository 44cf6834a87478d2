"""The `claimstream` command."""

import gc
import os
import sys
import threading
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from claimstream.terminal import exit_at_once, say
from indexer.errors import ClaimstreamError, OutageError

EXIT_BAD_SETUP = 2
EXIT_OUTAGE = 3

# Each is a module of claimstream.commands that holds a Typer `app`; only the one that runs is imported.
COMMANDS = {
    "demo": "Run the whole job on bundled examples.",
    "index": "Add, update or remove fact-checks.",
    "read": "Print the posts found in export files.",
    "search": "Print the best fact-checks for every post.",
    "judge": "Judge pairs of a post and a fact-check.",
    "match": "Match posts from files and write events.",
    "topics": "Create the Kafka topics.",
    "ingest": "Publish export files to the posts topic.",
    "worker": "Match the posts topic into the matches topic.",
    "replay": "Match a past range of the posts topic again.",
    "dead": "List dead letters, or send them back in.",
    "status": "Check the broker, the index and the judge.",
    "alert": "Post matches to Slack.",
    "feedback": "Confirm or reject events; mute fact-checks and authors.",
    "report": "Write events as one HTML page.",
    "eval": "Measure quality, and calibrate scores.",
}


class LazyCommands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        command = typer.main.get_command(import_module(f"claimstream.commands.{cmd_name}").app)
        command.name = cmd_name
        return command

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


app = typer.Typer(cls=LazyCommands, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.callback(invoke_without_command=True, no_args_is_help=True)
def _common(
    config: Annotated[Path | None, typer.Option(help="Read settings from this TOML or .env file.")] = None,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Match social-media posts against fact-checks. Start with `claimstream demo`.

    Every setting is also a CLAIMSTREAM_* variable. Exit codes: 0 done; 1 done, but some records were bad; 2 wrong
    usage, setting or file; 3 a service is unreachable.
    """
    if show_version:
        print(version("claimstream"))
        raise typer.Exit
    if config:
        os.environ["CLAIMSTREAM_CONFIG"] = str(config)


def main() -> NoReturn:
    # Batches already run side by side; more threads inside each would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # or the collector walks the whole index again and again while posts stream by
    code = run()
    if code and threading.active_count() > 1:
        exit_at_once(code)
    sys.exit(code)


def run() -> int:
    """Runs the command, which closes its files and databases however it ends. Gives the exit code."""
    try:
        app()
    except (ClaimstreamError, OSError) as error:
        say(f"claimstream: {error}")
        return EXIT_OUTAGE if isinstance(error, OutageError) else EXIT_BAD_SETUP
    except SystemExit as end:
        if isinstance(end.code, int):
            return end.code
        raise
    return 0
