"""Batches from any iterable, worked on side by side and given back in order."""

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import Empty, Full, Queue
from threading import Event, Thread
from typing import Generic, TypeVar

from matchers.matcher import BATCHES_IN_FLIGHT

Item = TypeVar("Item")
Result = TypeVar("Result")

FIRST_BATCH = 16
LARGEST_BATCH = 1024
LINGER_SECONDS = 0.2


def in_batches(
    items: Iterable[Item],
    work: Callable[[list[Item]], Result],
    *,
    largest: int = LARGEST_BATCH,
    in_flight: int = BATCHES_IN_FLIGHT,
) -> Iterator[Result]:
    """Batches start small, for an early first result, and one from a slow pipe does not wait to be full."""
    reader = _Reader(items)
    pool = ThreadPoolExecutor(in_flight, thread_name_prefix="batch")
    running: list[Future[Result]] = []
    size = FIRST_BATCH
    try:
        while not reader.is_drained:
            if batch := reader.take(size):
                running.append(pool.submit(work, batch))
                size = min(size * 4, largest)
            while running and (len(running) == in_flight or running[0].done()):
                yield running.pop(0).result()
        for future in running:
            yield future.result()
        if reader.error:
            raise reader.error
    finally:
        reader.stop.set()
        pool.shutdown(wait=False, cancel_futures=True)


class _Reader(Generic[Item]):
    def __init__(self, items: Iterable[Item]) -> None:
        self.stop = Event()
        self.error: BaseException | None = None
        self._queue: Queue[Item] = Queue(LARGEST_BATCH)
        self._thread = Thread(target=self._read, args=[items], name="reader", daemon=True)
        self._thread.start()

    @property
    def is_drained(self) -> bool:
        return not self._thread.is_alive() and self._queue.empty()

    def take(self, most: int) -> list[Item]:
        batch: list[Item] = []
        deadline = time.monotonic() + LINGER_SECONDS
        while len(batch) < most and time.monotonic() < deadline and not self.is_drained:
            with suppress(Empty):
                batch.append(self._queue.get(timeout=0.01))
        return batch

    def _read(self, items: Iterable[Item]) -> None:
        try:
            for item in items:
                while not self._offer(item):
                    if self.stop.is_set():
                        return
        except BaseException as error:  # raised again in the caller's thread, after what was read before it
            self.error = error

    def _offer(self, item: Item) -> bool:
        with suppress(Full):
            self._queue.put(item, timeout=LINGER_SECONDS)
            return True
        return False
