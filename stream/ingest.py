"""Export files to the posts topic."""

import asyncio
import logging
import queue
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from indexer.errors import BadRecord
from indexer.plurals import counted
from matchers.post import Post
from stream.background import Background
from stream.bookmarks import Bookmark, Place, digest
from stream.exports import Item, Notice, read_posts, to_record
from stream.kafka import Outgoing, Publisher, open_publisher
from stream.outages import Outages
from stream.settings import StreamSettings
from stream.topics import all_plans, ensure_topics

_MOST_WAITING = 2000
_PARTING_SECONDS = 10
_SAVE_SECONDS = 0.2

log = logging.getLogger(__name__)


class Step(NamedTuple):
    """An item, and the place to save once the broker has it."""

    item: Item
    bookmark: Bookmark | None = None
    place: Place | None = None


def read_once(
    paths: Sequence[Path], bookmark: Bookmark, on_bad: Callable[[BadRecord], None], text_column: str | None
) -> Iterator[Step]:
    """Goes on after the bookmark if the files are as they were. A pipe cannot be resumed."""
    items = read_posts(paths, on_bad, text_column=text_column)
    if not all(path.is_file() or path.is_dir() for path in paths):
        return map(Step, items)
    states = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files_in(paths)]
    fingerprint = digest(repr((states, text_column)).encode())
    saved = bookmark.load()
    done = saved.items if saved.fingerprint == fingerprint else 0
    if done:
        log.info("Resuming after the %s sent before. --restart starts from the top.", counted(done, "record"))
    numbered = islice(enumerate(items, 1), done, None)
    return (Step(item, bookmark, Place(fingerprint=fingerprint, items=number)) for number, item in numbered)


def files_in(paths: Iterable[Path]) -> list[Path]:
    """Without hidden ones: collectors and editors keep their unfinished work there."""
    files = []
    for path in paths:
        inside = (file for file in path.rglob("*") if not any(p.startswith(".") for p in file.relative_to(path).parts))
        files += sorted(inside) if path.is_dir() else [path]
    return [file for file in files if file.is_file()]


def paced(
    steps: Iterable[Step],
    *,
    rate: float | None = None,
    speed: float | None = None,
    now: Callable[[], float] = time.monotonic,
    sleep: Callable[[float], None] = time.sleep,
) -> Iterator[Step]:
    """At `rate` posts a second, or with the gaps between the posts' own times divided by `speed`."""
    due: float | None = None
    latest: datetime | None = None
    for step in steps:
        if isinstance(post := step.item, Post):
            gap = 1 / rate if rate else 0.0
            if speed and post.created_at:
                gap = max((post.created_at - (latest or post.created_at)).total_seconds() / speed, 0)
                latest = max(latest or post.created_at, post.created_at)
            # Time lost to a slow reader or broker is not made up in a burst.
            due = now() if due is None else max(due + gap, now() - 1)
            if (early := due - now()) > 0:
                sleep(early)
        yield step


class Ingest:
    """The caller's thread reads while another sends, so that a slow source never holds back what was read."""

    def __init__(
        self, settings: StreamSettings, on_bad: Callable[[BadRecord], None], advance: Callable[[int], object]
    ) -> None:
        self.sent: Counter[str] = Counter()
        """By the item's type. Notices are counted, and not published."""
        self._settings = settings
        self._on_bad = on_bad
        self._advance = advance
        self._waiting: queue.Queue[Step] = queue.Queue(_MOST_WAITING)
        self._unsaved: dict[Bookmark, Place] = {}
        self._reading = True

    def run(self, steps: Iterable[Step]) -> None:
        with Background() as background:
            background.run(ensure_topics(self._settings, all_plans(self._settings), unless=self._settings.posts_topic))
            sending = background.start(self._send_all())
            try:
                for step in steps:
                    self._hand_over(step, sending)
                self._reading = False
                sending.result()
            finally:
                self._reading = False
                wait([sending], _PARTING_SECONDS)
                sending.cancel()

    def _hand_over(self, step: Step, sending: Future[None]) -> None:
        while not sending.done():
            with suppress(queue.Full):
                return self._waiting.put(step, timeout=0.5)
        sending.result()

    async def _send_all(self) -> None:
        async with open_publisher(self._settings, compress=False) as publisher:
            saving = asyncio.create_task(self._save_places(after=0))
            while self._reading or not self._waiting.empty():
                if saving.done():
                    saving.result()
                    saving = asyncio.create_task(self._save_places(after=_SAVE_SECONDS))
                if steps := [self._waiting.get_nowait() for _ in range(self._waiting.qsize())]:
                    await self._send(publisher, steps)
                else:
                    await asyncio.sleep(0.01)
            await saving
            await self._save_places(after=0)

    async def _save_places(self, after: float) -> None:
        """Beside the sending: a busy disk can take seconds, and the posts would then go out in a burst."""
        await asyncio.sleep(after)
        places, self._unsaved = self._unsaved, {}
        for bookmark, place in places.items():
            await asyncio.to_thread(bookmark.save, place)

    async def _send(self, publisher: Publisher, steps: list[Step]) -> None:
        topic = self._settings.posts_topic
        items = [step.item for step in steps if not isinstance(step.item, Notice)]
        # The key keeps a post and its delete notice in one partition, and so in order.
        records = [Outgoing(topic, item.id.encode(), to_record(item)) for item in items]
        too_large = await Outages().retry("ingest", partial(publisher.publish, records))
        self.sent.update(type(step.item).__name__ for step in steps)
        for item in (items[position] for position in too_large):
            self.sent[type(item).__name__] -= 1
            self._on_bad(BadRecord(f"post {item.id[:100]}", None, f"too large for the topic {topic}"))
        self._unsaved |= {step.bookmark: step.place for step in steps if step.bookmark and step.place}
        self._advance(len(steps))
