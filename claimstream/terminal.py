"""What commands share: where data, progress and complaints go, and how they end."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import BinaryIO, NoReturn

import typer

from indexer.errors import BadRecord, SetupError

EXIT_BAD_RECORDS = 1
EXIT_CLOSED_PIPE = 141


def command_app() -> typer.Typer:
    return typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def say(message: object) -> None:
    print(message, file=sys.stderr)


def exit_at_once(code: int) -> NoReturn:
    """An orderly exit would wait on a thread whose judge does not answer, and abort on one that reads a pipe."""
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(code)


@contextmanager
def output(path: Path | None, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """Standard output, or a file that replaces `path` only once it is whole, and never one of `inputs`."""
    files = (file for given in inputs for file in (given.rglob("*") if given.is_dir() else [given]))
    if path and path.is_file() and any(file.exists() and file.samefile(path) for file in files):
        raise SetupError(f"{path} is also an input, and would be lost: write to another file.")
    if path is None or str(path) == "-":
        try:
            yield sys.stdout.buffer
            sys.stdout.flush()
        except BrokenPipeError:  # as after `| head`
            exit_at_once(EXIT_CLOSED_PIPE)
    elif not path.parent.is_dir():
        raise SetupError(f"Cannot write {path}: there is no folder {path.parent}.")
    elif path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
    else:
        partial = path.with_name(path.name + ".partial")
        try:
            with partial.open("wb") as file:
                yield file
            partial.replace(path)
        except BaseException:
            if partial.exists() and partial.stat().st_size:
                say(f"Stopped early: what was written so far is in {partial}")
            else:
                partial.unlink(missing_ok=True)
            raise


@contextmanager
def progress(what: str, unit: str, total: int | None = None) -> Iterator[Callable[[int], object]]:
    """A bar on standard error, shown on a terminal once the work has taken a second. Yields its `advance`."""
    from tqdm import tqdm

    tqdm.set_lock(RLock())  # its own is a semaphore, which macOS reports as leaked after `exit_at_once`
    with tqdm(desc=what, unit=f" {unit}", total=total, delay=1, leave=False, disable=None) as bar:
        yield bar.update


class Complaints:
    """Reports bad records as they come, and remembers that there were some."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, record: BadRecord) -> None:
        self.count += 1
        say(record)

    def exit_if_any(self) -> None:
        if self.count:
            raise typer.Exit(EXIT_BAD_RECORDS)
