"""`claimstream dead`"""

from pathlib import Path
from typing import Annotated

import typer

from claimstream.settings import load_settings
from claimstream.terminal import Complaints, command_app, output, say
from indexer.plurals import counted

app = command_app()
app.info.help = "Records of the posts topic that could not be used, kept with the reason."
app.info.no_args_is_help = True


@app.command("list")
def list_letters(
    resent_too: Annotated[bool, typer.Option("--all", help="Also those that were sent back in.")] = False,
    to: Annotated[Path | None, typer.Option("-o", "--output", help="Write here, not to standard output.")] = None,
) -> None:
    """Print each dead letter as a JSON line: where it came from, why, and the original as `value`.

    An original that is not UTF-8 is given as `value_base64`.
    """
    import asyncio

    import orjson

    from stream.dead_letters import describe, list_dead_letters

    async def write() -> int:
        count = 0
        with output(to) as file:
            async for letter in list_dead_letters(load_settings(), resent_too=resent_too):
                file.write(orjson.dumps(describe(letter), option=orjson.OPT_APPEND_NEWLINE))
                count += 1
        return count

    say(f"{counted(asyncio.run(write()), 'dead letter')}.")


@app.command()
def resend() -> None:
    """Send the waiting dead letters back to the posts topic, once their cause is mended.

    One that fails again becomes a new dead letter.
    """
    import asyncio

    from stream.dead_letters import resend_dead_letters

    settings, complaints = load_settings(), Complaints()
    sent = asyncio.run(resend_dead_letters(settings, complaints))
    say(f"Sent {counted(sent, 'dead letter')} to {settings.posts_topic}.")
    complaints.exit_if_any()
