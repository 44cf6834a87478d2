"""The worker: batches are matched side by side, then delivered and committed strictly in order."""

import asyncio
import logging
import time
from contextlib import aclosing
from functools import partial

from aiokafka import AIOKafkaConsumer

from indexer.plurals import counted
from matchers.matcher import BATCHES_IN_FLIGHT, Matcher
from matchers.outcome import Tally
from stream.batches import MatchedBatch, match_records, next_offsets
from stream.delivery import deliver
from stream.faust_app import REBALANCE_SECONDS, PostsApp
from stream.kafka import Publisher, open_consumer, open_publisher, translated_errors
from stream.lookback import Lookback
from stream.metrics import Metrics
from stream.offsets import Offsets, Spans, committed, partition_spans, read_spans, starting_at, topic_spans
from stream.outages import Outages
from stream.settings import StreamSettings

_DRAIN_SECONDS = REBALANCE_SECONDS * 0.75
_GATHER_SECONDS = 0.1  # between batches that are not full: in one of five, a post costs four times as much

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, settings: StreamSettings, matcher: Matcher, metrics: Metrics) -> None:
        self.tally = Tally()
        self.dead_letters = 0
        self._settings = settings
        self._matcher = matcher
        self._metrics = metrics
        self._outages = Outages(self._count_failure)
        self._posts = PostsApp(settings, self._on_assigned, self._on_revoked)
        self._keeping_up = asyncio.Event()
        self._lookback = Lookback(settings, matcher, metrics, self._keeping_up)
        self._slots = asyncio.Semaphore(BATCHES_IN_FLIGHT)
        self._in_flight: asyncio.Queue[asyncio.Task[MatchedBatch]] = asyncio.Queue()
        self._unfinished = 0
        self._handled: Offsets | None = None
        """The next offset of each partition that this worker owns; None while it is not in the group."""
        self._revision: str | None = None

    def why_not_ready(self) -> str | None:
        if steps := self._outages.steps - {"lookback", "consume"}:
            return f"waiting out an outage: {', '.join(sorted(steps))}"
        return "joining the consumer group" if self._handled is None else None

    async def run(self, stop: asyncio.Event, *, until_caught_up: bool = False) -> None:
        """Until `stop` is set. Then finishes the batches that it has begun, unless an outage holds them up."""
        await self._outages.retry("index", self._note_index)
        async with open_publisher(self._settings) as publisher, open_consumer(self._settings) as consumer:
            try:
                async with asyncio.TaskGroup() as group:
                    jobs = [
                        self._outages.retry("consume", partial(self._consume, consumer)),
                        self._start_batches(group),
                        self._finish_batches(publisher),
                        self._lookback.run(publisher, self._outages),
                        self._watch_index(),
                        self._watch_lag(consumer, stop if until_caught_up else None),
                    ]
                    tasks: list[asyncio.Task[object]] = [group.create_task(job) for job in jobs]
                    await stop.wait()
                    log.info("Stopping.")
                    self._posts.accepting = False
                    self._posts.inbox.clear()
                    await self._drain()
                    while not self._in_flight.empty():
                        tasks.append(self._in_flight.get_nowait())
                    for task in tasks:
                        task.cancel()
            except ExceptionGroup as failures:
                raise failures.exceptions[0] from None

    def _count_failure(self, step: str) -> None:
        self._metrics.retries.labels(step).inc()
        # Matching needs only the index and the judge, and the index has a watch of its own.
        self._metrics.judge_errors.inc(step == "match" and "index" not in self._outages.steps)

    async def _consume(self, consumer: AIOKafkaConsumer) -> None:
        # Faust would try for ever, in silence, to join a group that this user may not.
        with translated_errors():
            spans = await topic_spans(self._settings, consumer, self._settings.posts_topic)
        await committed(self._settings, self._settings.group, spans)
        try:
            await self._posts.run()
        finally:
            self._disown()

    def _on_assigned(self, starts: Offsets) -> None:
        self._handled = dict(starts)
        self._lookback.own(starts)
        numbers = sorted(partition.partition for partition in starts)
        log.info("Reading partitions %s.", numbers, extra={"partitions": numbers})

    async def _on_revoked(self) -> None:
        self._disown()
        await self._drain()

    def _disown(self) -> None:
        self._handled = None
        self._lookback.own({})
        self._metrics.lag.clear()

    async def _drain(self) -> None:
        """What is not committed in time is read again, by this worker or another."""
        deadline = time.monotonic() + _DRAIN_SECONDS
        while self._unfinished and not self._outages.steps & {"match", "deliver"} and time.monotonic() < deadline:
            await asyncio.sleep(0.02)

    async def _start_batches(self, group: asyncio.TaskGroup) -> None:
        while True:
            await self._slots.acquire()
            records = await self._posts.inbox.take()
            self._unfinished += 1
            self._lookback.note_live_progress(next_offsets(records))
            match = partial(asyncio.to_thread, match_records, self._settings, self._matcher, records, "live")
            self._in_flight.put_nowait(group.create_task(self._outages.retry("match", match)))
            if len(records) < self._settings.batch_size:
                await asyncio.sleep(_GATHER_SECONDS)

    async def _finish_batches(self, publisher: Publisher) -> None:
        while True:
            batch = await (await self._in_flight.get())
            await self._outages.retry("deliver", partial(self._deliver, publisher, batch))
            await self._outages.retry("deliver", partial(self._commit, next_offsets(batch.records)))
            self._unfinished -= 1
            self._slots.release()

    async def _commit(self, offsets: Offsets) -> None:
        await self._posts.commit(offsets)
        if self._handled is not None:
            self._handled.update({p: offset for p, offset in offsets.items() if p in self._handled})

    async def _deliver(self, publisher: Publisher, batch: MatchedBatch) -> None:
        self.dead_letters += await deliver(self._settings, publisher, self._metrics, batch)
        self.tally.add(batch.tally)
        self._metrics.count(batch.tally)
        self._metrics.notices.inc(batch.notices)
        self._metrics.records.inc(len(batch.records))
        now = time.time()
        for record in batch.records:
            self._metrics.latency.observe(now - record.timestamp / 1000)

    async def _watch_index(self) -> None:
        while True:
            await asyncio.sleep(1)
            await self._outages.retry("index", self._note_index)

    async def _note_index(self) -> None:
        snapshot = await asyncio.to_thread(lambda: self._matcher.snapshot)
        self._metrics.index_age.set(time.time() - snapshot.updated_at.timestamp())
        if snapshot.revision != self._revision:
            self._revision = snapshot.revision
            self._metrics.index_size.set(len(snapshot.factchecks))
            self._lookback.note_index(snapshot)
            size = counted(len(snapshot.factchecks), "fact-check")
            log.info("The index holds %s.", size, extra={"revision": snapshot.revision})

    async def _watch_lag(self, consumer: AIOKafkaConsumer, when_caught_up: asyncio.Event | None) -> None:
        while True:
            await asyncio.sleep(1)
            lag = await self._outages.retry("broker", partial(self._measure_lag, consumer))
            behind = lag is None or lag > BATCHES_IN_FLIGHT * self._settings.batch_size
            self._keeping_up.clear() if behind else self._keeping_up.set()
            if when_caught_up and lag == 0 and self._lookback.idle:
                when_caught_up.set()

    async def _measure_lag(self, consumer: AIOKafkaConsumer) -> int | None:
        handled = self._handled
        with translated_errors():
            waiting = starting_at(await partition_spans(consumer, handled), handled) if handled else {}
            if any(waiting.values()) and not self._unfinished:
                await self._pass_markers(consumer, waiting)
        if handled is None or handled is not self._handled:
            return None
        for partition, span in waiting.items():
            self._metrics.lag.labels(partition.partition).set(len(span))
        return sum(map(len, waiting.values()))

    async def _pass_markers(self, consumer: AIOKafkaConsumer, waiting: Spans) -> None:
        """A transaction's closing marker has an offset but is no record, and would count as lag for ever."""
        async with aclosing(read_spans(consumer, waiting, 1)) as batches:
            records = await anext(batches, None)
        consumer.unsubscribe()
        stood_still = self._handled and all(
            self._handled.get(p, span.stop) <= span.start for p, span in waiting.items()
        )
        if records is None and stood_still and not self._unfinished:
            await self._commit({partition: span.stop for partition, span in waiting.items() if span})
