"""A worker's speed, latency and memory on a broker of its own: `uv run python benchmarks/kafka_speed.py DATA HOME`.

DATA holds factchecks.jsonl and *.posts.jsonl, and HOME is a Claimstream home in which those fact-checks are indexed.
The broker, the stand-in judge and this script share the machine's cores with what they measure.
"""

import argparse
import json
import random
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1]))  # the servers are shared with the tests, which are not installed

from stream.subscription import subscribe_to_matches
from tests.fixtures.deployment import Deployment, WorkerProcess, post
from tests.fixtures.judge_server import JudgeServer
from tests.fixtures.kafka import Broker, Topics, wait_until

JUDGE_SECONDS = 0.1
LONE_POSTS = 10
DISTINCT_SHARE = 0.15
"""Of the memory run's posts. In a million, that is more texts than the Matcher remembers."""
PATIENCE_SECONDS = 4 * 3600


class Row(NamedTuple):
    measure: str
    result: str
    target: str


class Bench:
    def __init__(self, folder: Path, broker: Broker, judge: JudgeServer, home: Path) -> None:
        self._folder, self._broker, self._judge, self._home = folder, broker, judge, home

    @contextmanager
    def _deployment(self, *, embedded: bool) -> Iterator[Deployment]:
        """New topics and default settings. Each process starts with nothing remembered."""
        topics = Topics(self._broker.address, partitions=12)
        with Deployment(self._folder / topics.settings.group, topics, self._judge) as deployment:
            deployment.patience = PATIENCE_SECONDS
            deployment.environment["CLAIMSTREAM_HOME"] = str(self._home)
            for name in ["CLAIMSTREAM_JUDGE_RETRIES", *(self._judge.environment if embedded else ())]:
                del deployment.environment[name]
            yield deployment

    def rates(self, texts: Sequence[str], *, embedded: bool) -> tuple[float, float]:
        """Posts a second of `match` and of a worker, both without their start-up."""
        with self._deployment(embedded=embedded) as deployment:
            file = deployment.write("posts.jsonl", _posts(texts))
            one = deployment.write("one.jsonl", _posts(texts[:1]))
            seconds = []
            for path in (one, one, file):  # the first run fills the file cache
                started = time.monotonic()
                deployment.run("match", path, "-o", deployment.folder / "events.jsonl")
                seconds.append(time.monotonic() - started)

            deployment.run("ingest", file)
            worker = deployment.start_worker().ready()
            wait_until(lambda: _handled(worker) >= len(texts), "the worker", PATIENCE_SECONDS)
            finished = time.time()
            joined = next(datetime.fromisoformat(entry["time"]) for entry in worker.log() if "partitions" in entry)
            return len(texts) / (seconds[2] - seconds[1]), len(texts) / (finished - joined.timestamp())

    def ingest_and_replay(self, texts: Sequence[str], posts: int) -> list[float]:
        """The seconds of each, with start-up and the embedded judge. The texts come round again."""
        with self._deployment(embedded=True) as deployment:
            file = deployment.write("posts.jsonl", (post(n, texts[n % len(texts)]) for n in range(posts)))
            seconds = []
            for arguments in (("ingest", file), ("replay", "-o", deployment.folder / "events.jsonl")):
                started = time.monotonic()
                deployment.run(*arguments)
                seconds.append(time.monotonic() - started)
            return seconds

    def latencies(self, texts: Sequence[str], rate: float) -> list[float]:
        """Seconds from a post's entering Kafka until a consumer has its first event, for the posts that match."""
        with self._deployment(embedded=False) as deployment:
            worker = deployment.start_worker().ready()
            received: dict[str, float] = {}
            finished = threading.Event()
            with subscribe_to_matches(deployment.settings, None) as subscription:

                def receive() -> None:
                    while (values := subscription.poll()) or not finished.is_set():
                        for value in values:
                            received.setdefault(json.loads(value)["post"]["id"], time.time())

                receiver = threading.Thread(target=receive, daemon=True)
                receiver.start()
                file = deployment.write("posts.jsonl", _posts(texts))
                deployment.run("ingest", file, "--rate", rate)
                wait_until(lambda: _handled(worker) >= len(texts), "the worker", PATIENCE_SECONDS)
                finished.set()
                receiver.join()
            sent = {r.key.decode(): r.timestamp for r in deployment.topics.records(deployment.settings.posts_topic)}
            return [at - sent[post_id] / 1000 for post_id, at in received.items()]

    def memory(self, texts: Sequence[str], posts: int) -> list[tuple[int, float]]:
        """(posts handled, resident bytes) every second or so, with the embedded judge."""

        def text(number: int) -> str:
            lap, position = divmod(int(number * DISTINCT_SHARE), len(texts))
            return f"{texts[position]} ({lap})"

        with self._deployment(embedded=True) as deployment:
            file = deployment.write("posts.jsonl", (post(number, text(number)) for number in range(posts)))
            deployment.run("ingest", file)
            worker = deployment.start_worker().ready()
            samples = [(0, 0.0)]
            while samples[-1][0] < posts:
                time.sleep(1)
                samples.append((_handled(worker), worker.metric("process_resident_memory_bytes")))
            return samples[1:]


def _posts(texts: Sequence[str]) -> list[bytes]:
    return [post(number, text) for number, text in enumerate(texts)]


def _handled(worker: WorkerProcess) -> int:
    return int(worker.metric("claimstream_records_total"))


def _field(paths: Sequence[Path], name: str) -> Iterator[str]:
    """Each value once."""
    records = (json.loads(line) for path in paths for line in path.read_bytes().splitlines())
    return iter(dict.fromkeys(record[name] for record in records if record.get(name)))


def kafka_rows(
    data: Path, home: Path, *, posts: int | None = None, memory_posts: int = 1_000_000, embedded: bool = True
) -> Iterator[Row]:
    """Each row as soon as it is measured. `posts` cuts the input short; no `memory_posts`, no long runs."""
    texts = list(islice(_field(sorted(data.glob("*.posts.jsonl")), "text"), posts))
    random.Random(0).shuffle(texts)  # matches that a file keeps together would make latency a measure of one moment
    claims = list(islice(_field([data / "factchecks.jsonl"], "claim"), LONE_POSTS))
    with (
        tempfile.TemporaryDirectory() as folder,
        Broker(Path(folder) / "kafka") as broker,
        JudgeServer(delay=JUDGE_SECONDS) as judge,
    ):
        bench = Bench(Path(folder), broker, judge, home.resolve())
        match_rate, worker_rate = bench.rates(texts, embedded=False)
        yield _rate_row("judge on a server", match_rate, worker_rate)
        if embedded:
            yield _rate_row("embedded judge", *bench.rates(texts, embedded=True))

        loaded = bench.latencies(texts, worker_rate / 2)
        p95 = statistics.quantiles(loaded, n=20, method="inclusive")[-1]
        result = f"p95 {p95:.2f} s, median {statistics.median(loaded):.2f} s, over {len(loaded):,} matched posts"
        yield Row(f"post in to event out at half load ({worker_rate / 2:,.0f} posts/s)", result, "p95 ≤ 2 s")
        lone = bench.latencies(claims, rate=0.5)
        result = f"median {statistics.median(lone):.2f} s, slowest of {len(lone)} {max(lone):.2f} s"
        yield Row("a lone post on a quiet topic", result, "≤ 1 s")

        if memory_posts:
            one, many = (bench.ingest_and_replay(texts, count) for count in (1, memory_posts))
            for command, least, most in zip(("ingest", "replay"), one, many, strict=True):
                yield Row(f"`{command}`, one post and {memory_posts:,}", f"{least:.1f} s, {most:.0f} s", "")
            samples = bench.memory(texts, memory_posts)
            fifths = [next(size for done, size in samples if done >= memory_posts * n / 5) for n in range(1, 6)]
            course = ", ".join(f"{size / 1e9:.2f}" for size in fifths)
            result = f"at most {max(size for _, size in samples) / 1e9:.2f} GB; after each fifth {course} GB"
            measure = f"memory of a worker, embedded judge, {memory_posts:,} posts ({DISTINCT_SHARE:.0%} distinct)"
            yield Row(measure, result, "≤ 2.5 GB, flat")


def _rate_row(judge: str, match_rate: float, worker_rate: float) -> Row:
    result = f"{worker_rate:,.0f} against {match_rate:,.0f} posts/s: {worker_rate / match_rate:.0%}"
    return Row(f"`worker` against `match`, {judge}", result, "≥ 70%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("home", type=Path)
    parser.add_argument("--posts", type=int, help="use only this many of the posts")
    parser.add_argument("--memory-posts", type=int, default=1_000_000, help="0: leave the long runs out")
    parser.add_argument("--no-embedded", dest="embedded", action="store_false", help="no rate with the embedded judge")
    options = parser.parse_args()
    print("| measure | result | target |\n|---|---|---|")
    for row in kafka_rows(**vars(options)):
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
