import os
import subprocess
import sys

import pytest

from tests.fixtures import exports as x
from tests.fixtures.saved_files import as_lines

# Started as on macOS, where a process that ends at once can leave a semaphore behind.
PROGRAM = """
import multiprocessing, threading
from claimstream.cli import main

multiprocessing.set_start_method("spawn")
threading.Thread(target=threading.Event().wait).start()
main()
"""


@pytest.mark.parametrize(("file", "code", "posts"), [("posts.jsonl", 1, 1), ("missing.jsonl", 2, 0)])
def test_a_failed_command_keeps_its_output_and_waits_for_no_thread(tmp_path, file, code, posts):
    (tmp_path / "posts.jsonl").write_bytes(as_lines(x.v1()) + b"{broken\n")
    done = subprocess.run([sys.executable, "-c", PROGRAM, "read", tmp_path / file], capture_output=True, timeout=120)
    assert (done.returncode, done.stdout.count(b"\n")) == (code, posts)
    assert b"leaked" not in done.stderr


def test_a_closed_pipe_ends_a_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        command = [sys.executable, "-c", PROGRAM, "read", "-"]
        done = subprocess.run(command, input=as_lines(x.v1()), stdout=pipe, stderr=subprocess.PIPE, timeout=120)
    assert (done.returncode, done.stderr) == (141, b"")
