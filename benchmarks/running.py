"""Running the real command line, and timing it."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Run:
    seconds: float
    output: str
    summary: str
    """What it wrote to standard error."""


def claimstream(*arguments: object, **settings: object) -> Run:
    return python("-m", "claimstream", *arguments, **settings)


def python(*arguments: object, **settings: object) -> Run:
    """With default settings but for the keywords."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("CLAIMSTREAM_")}
    environment |= {f"CLAIMSTREAM_{name.upper()}": str(value) for name, value in settings.items()}
    started = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return Run(time.perf_counter() - started, done.stdout, done.stderr)


def write_lines(path: Path, lines: list[bytes]) -> Path:
    path.write_bytes(b"\n".join([*lines, b""]))
    return path


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|" + "---|" * len(cells))
