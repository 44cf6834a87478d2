"""Claimstream beside the peer, on the same cores: python -m benchmarks.speed DATA HOMES"""

import argparse
import json
import random
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.running import claimstream, header, python, row, write_lines
from tests.fixtures.judge_server import JudgeServer

INDEX_SAMPLE = 2_000
COPIED_SHARE = 0.5
MILLION = 1_000_000
UNSCREENED_SAMPLE = 1_000
API_CALL = "import sys, claimstream; sum(1 for _ in getattr(claimstream.Claimstream(), sys.argv[1])(sys.argv[2]))"


class Benchmark:
    def __init__(self, data: Path, homes: Path, scratch: Path, judge_url: str) -> None:
        self.data, self.homes, self.scratch = data, homes, scratch
        self.factchecks, self.posts = data / "firehose/factchecks.jsonl", data / "firehose/dev.posts.jsonl"
        self.lines = self.posts.read_bytes().splitlines()
        self.remote = {"judge_url": judge_url, "judge_model": "stand-in"}
        self.run = partial(claimstream, home=homes / "firehose")
        self.events = scratch / "events.jsonl"
        claim = json.loads(self.factchecks.read_bytes().partition(b"\n")[0])["claim"]
        self.one = write_lines(scratch / "one.jsonl", [json.dumps({"id": "1", "text": claim}).encode()])
        self.run("index", self.factchecks)
        self.run("match", self.one, "-o", self.events)  # downloads and converts the models

    def rate(self, posts: Path, **settings: object) -> tuple[float, float]:
        """Posts a second without the start-up, as for the peer, and with it."""
        start_up = self.run("match", self.one, **settings).seconds
        seconds = self.run("match", posts, "-o", self.events, **settings).seconds
        count = posts.read_bytes().count(b"\n")
        return count / (seconds - start_up), count / seconds

    def against_the_peer(self) -> None:
        factchecks = self.factchecks.read_bytes().splitlines()
        sample = write_lines(self.scratch / "sample.jsonl", random.Random(0).sample(factchecks, INDEX_SAMPLE))
        command = [sys.executable, "-m", "benchmarks.peer", sample, self.posts, "--rows", str(len(factchecks))]
        peer = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
        peer_rate = len(self.lines) / peer["match"]
        row("the peer", f"{peer_rate:,.0f} posts/s", "")
        for name, target, settings in (("embedded judge", "≥ 2×", {}), ("judge on a server", "≥ 10×", self.remote)):
            rate, with_start_up = self.rate(self.posts, **settings)
            result = f"{rate:,.0f} posts/s, **{rate / peer_rate:.1f}×**; with start-up {with_start_up / peer_rate:.1f}×"
            row(f"`match`, {name}", result, target)
        seconds = claimstream("index", sample, home=self.scratch / "home").seconds
        row("`index`", f"{INDEX_SAMPLE / seconds:,.0f} fact-checks/s, {peer['index'] / seconds:.2f}× the peer", "≥ 1×")

    def start_ups(self) -> None:
        row("`index`, all unchanged", f"{self.run('index', self.factchecks).seconds:.1f} s", "a few seconds")
        row("`match`, one post", f"{self.run('match', self.one, '-o', self.events).seconds:.1f} s", "≤ 5 s")
        page = self.scratch / "page.html"
        for arguments in (
            ["--help"],
            ["read", self.one],
            ["alert", self.events, "--dry-run"],
            ["report", self.events, "-o", page],
        ):
            seconds = statistics.median(self.run(*arguments).seconds for _ in range(5))
            row(f"`{arguments[0]}`, one record", f"{seconds:.2f} s", "< 0.5 s")

    def repeats(self) -> None:
        """Half of the posts copy an earlier one, and a copied post is likelier to be copied again."""
        chance, fresh, texts = random.Random(0), iter(self.lines), []
        for _ in self.lines:
            is_copy = texts and chance.random() < COPIED_SHARE
            texts.append(f"RT {chance.choice(texts)}" if is_copy else json.loads(next(fresh))["text"])
        lines = [json.dumps({"id": str(number), "text": text}).encode() for number, text in enumerate(texts)]
        rate, _ = self.rate(write_lines(self.scratch / "repeats.jsonl", lines), **self.remote)
        row("`match`, judge on a server, half of the posts copies", f"{rate:,.0f} posts/s", "")

    def sizes(self) -> None:
        """The million posts repeat the stream's texts, so they time all that surrounds the models."""
        texts = [json.loads(line)["text"] for line in self.lines]
        lines = [json.dumps({"id": str(n), "text": texts[n % len(texts)]}).encode() for n in range(MILLION)]
        million = write_lines(self.scratch / "million.jsonl", lines)
        sample = write_lines(self.scratch / "sample.jsonl", lines[:UNSCREENED_SAMPLE])
        api = partial(python, "-c", API_CALL, home=self.homes / "firehose")
        nowhere, page = self.scratch / "output", self.scratch / "page.html"
        for name, run, large in (
            ("`read`", lambda posts: self.run("read", posts, "-o", nowhere), million),
            ("`Claimstream.read`", partial(api, "read"), million),
            ("`search`", lambda posts: self.run("search", posts, "-o", nowhere), sample),
            ("`Claimstream.search`", partial(api, "search"), sample),
            ("`Claimstream.match`", partial(api, "match"), million),
            ("`match`", lambda posts: self.run("match", posts, "-o", self.events), million),
        ):
            one, many, count = run(self.one).seconds, run(large).seconds, large.read_bytes().count(b"\n")
            row(f"{name}, one post and {count:,}", f"{one:.1f} s, {many:.0f} s", "")
        count = self.events.read_bytes().count(b"\n")
        for arguments in (["report", self.events, "-o", page], ["alert", self.events, "--dry-run"]):
            row(f"`{arguments[0]}`, their {count:,} events", f"{self.run(*arguments).seconds:.1f} s", "")

    def wide(self) -> None:
        wide = self.homes / "wide"
        claimstream("index", self.data / "wide/factchecks.jsonl.gz", home=wide)
        part = write_lines(self.scratch / "part.jsonl", self.lines[::3])
        for name, settings in (("embedded judge", {}), ("judge on a server", self.remote)):
            small, large = self.rate(part, **settings)[0], self.rate(part, home=wide, **settings)[0]
            row(f"cost of a post, 86,000 fact-checks against 14,000, {name}", f"{small / large:.2f}×", "≤ 2×")

    def stages(self) -> None:
        for name, settings in (("Embedded judge", {}), ("Judge on a server", self.remote)):
            print(f"\n{name}, one batch at a time:\n{self.run('match', self.posts, '--stages', **settings).summary}")

    def kafka(self) -> None:
        from benchmarks.kafka_speed import kafka_rows

        for measured in kafka_rows(self.data / "firehose", self.homes / "firehose", posts=len(self.lines)):
            row(*measured)


def main() -> None:
    parts = ["against_the_peer", "start_ups", "repeats", "sizes", "wide", "kafka", "stages"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds firehose/ and wide/")
    parser.add_argument("homes", type=Path, help="a folder for the two indexes, which are built if missing")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch, JudgeServer(delay=0.1) as judge:
        benchmark = Benchmark(arguments.data, arguments.homes, Path(scratch), judge.url)
        header("measure", "result", "target")
        for part in arguments.only:
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
