"""Matching the recent past against fact-checks that were indexed after it went by.

Each worker looks back over its own partitions only, so more workers share the work and do not repeat it. Progress is
committed under a second consumer group, where it survives restarts and follows a partition to its next worker.
"""

import asyncio
import logging
from collections import defaultdict
from contextlib import aclosing, suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Literal

from aiokafka import AIOKafkaConsumer, OffsetAndMetadata
from pydantic import BaseModel, ValidationError

from indexer.errors import SetupError
from indexer.plurals import counted
from indexer.snapshot import Snapshot
from matchers.events import EVENT, MatchEvent, Retraction
from matchers.matcher import Matcher
from matchers.post import Deletion
from stream.batches import MatchedBatch, match_records, next_offsets, outgoing_events
from stream.delivery import deliver
from stream.kafka import Publisher, open_consumer
from stream.metrics import Metrics
from stream.offsets import (
    Offsets,
    Spans,
    arrived_since,
    committed,
    partition_spans,
    read_spans,
    starting_at,
    topic_spans,
)
from stream.outages import Outages
from stream.settings import StreamSettings

_BATCH_SIZE = 500
_NEVER = datetime.fromtimestamp(0, UTC)
_RECOMMIT_SECONDS = 3600  # Kafka forgets a commit that no group member holds after a week

log = logging.getLogger(__name__)


class Progress(BaseModel, frozen=True):
    """A partition's commit metadata."""

    version: Literal[1] = 1
    done: datetime
    """Fact-checks added up to this time need no more look-back."""
    doing: datetime | None = None
    """Those added after `done` and up to this time are being matched, from the committed offset to `stop`."""
    stop: int = 0


class Lookback:
    def __init__(self, settings: StreamSettings, matcher: Matcher, metrics: Metrics, live_keeps_up: asyncio.Event):
        self._settings = settings
        self._matcher = matcher
        self._metrics = metrics
        self._live_keeps_up = live_keeps_up
        self._added_at: dict[str, datetime] = {}
        self._newest = self._index_time = _NEVER
        self._live_started: Offsets = {}
        """Each owned partition's first record that the live stream has not started on. Replaced at a rebalance."""
        self._live_covers: Offsets = {}
        """From here on, the live stream matched against all of `_added_at`."""
        self._due = asyncio.Event()
        self._working = False

    @property
    def idle(self) -> bool:
        return not self._settings.lookback_hours or not (self._working or self._due.is_set())

    def own(self, starts: Offsets) -> None:
        self._live_started, self._live_covers = dict(starts), dict(starts)
        self._due.set()

    def note_live_progress(self, offsets: Offsets) -> None:
        self._live_started.update({p: offset for p, offset in offsets.items() if p in self._live_started})

    def note_index(self, snapshot: Snapshot) -> None:
        """Call it for each revision, once the Matcher uses it."""
        self._added_at = dict(snapshot.added_at)
        newest = max(self._added_at.values(), default=_NEVER)
        if newest != self._newest:
            self._newest, self._live_covers = newest, dict(self._live_started)
        self._index_time = snapshot.updated_at
        self._due.set()

    async def run(self, publisher: Publisher, outages: Outages) -> None:
        while self._settings.lookback_hours:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._due.wait(), _RECOMMIT_SECONDS)
            self._due.clear()
            self._working = True
            await outages.retry("lookback", lambda: self._catch_up(publisher))
            self._working = False
            self._metrics.lookback_lag.set(0)

    async def _catch_up(self, publisher: Publisher) -> None:
        owned, covered, newest = self._live_started, self._live_covers, self._newest
        if not owned:
            return
        group = f"{self._settings.group}.lookback"
        async with open_consumer(self._settings, group) as consumer:
            held = await partition_spans(consumer, owned)
            commits = await committed(self._settings, group, held)
            rounds: defaultdict[tuple[datetime, datetime], Spans] = defaultdict(dict)
            marks = {}
            for partition, span in held.items():
                commit = commits.get(partition)
                # With no commit the group is new, and the live stream meets every post with the present index.
                progress = _read_progress(commit, group) if commit else Progress(done=newest)
                start = commit.offset if commit and progress.doing else 0
                if progress.doing is None and progress.done < newest:
                    progress = Progress(done=progress.done, doing=newest, stop=covered[partition])
                # A worker whose index is a moment behind the last owner's leaves the round until it has caught up.
                if progress.doing and progress.doing <= max(newest, self._index_time):
                    rounds[progress.done, progress.doing][partition] = range(
                        max(start, span.start), min(progress.stop, span.stop)
                    )
                marks[partition] = OffsetAndMetadata(start, progress.model_dump_json())
            consumer.assign(list(held))
            await consumer.commit(marks)
            for (done, doing), spans in rounds.items():
                await self._look_back(consumer, publisher, spans, done, doing, owned)
                self._due.set()  # more fact-checks may have come since that round was planned

    async def _look_back(
        self,
        consumer: AIOKafkaConsumer,
        publisher: Publisher,
        spans: Spans,
        done: datetime,
        doing: datetime,
        owned: Offsets,
    ) -> None:
        news = {factcheck: time for factcheck, time in self._added_at.items() if done < time <= doing}
        since = min(news.values(), default=doing) - timedelta(hours=self._settings.lookback_hours)
        unread = await arrived_since(consumer, spans, since) if news else {p: range(0) for p in spans}
        window = counted(sum(map(len, unread.values())), "record")
        log.info("Looking back over %s for %s.", window, counted(len(news), "new fact-check"))
        async with (
            open_consumer(self._settings) as events_consumer,
            aclosing(read_spans(consumer, unread, _BATCH_SIZE)) as batches,
        ):
            retracted = _Retracted(self._settings, events_consumer, since)
            async for records in batches:
                await self._live_keeps_up.wait()
                if owned is not self._live_started:
                    return
                batch = await asyncio.to_thread(
                    match_records, self._settings, self._matcher, records, "lookback", only=frozenset(news)
                )
                await self._deliver(publisher, batch, retracted)
                reached = next_offsets(records)
                await consumer.commit(
                    {
                        p: OffsetAndMetadata(
                            offset, Progress(done=done, doing=doing, stop=spans[p].stop).model_dump_json()
                        )
                        for p, offset in reached.items()
                    }
                )
                unread = starting_at(unread, reached)
                self._metrics.lookback_lag.set(sum(map(len, unread.values())))
        await consumer.commit(dict.fromkeys(spans, OffsetAndMetadata(0, Progress(done=doing).model_dump_json())))
        log.info("The look-back is finished.")

    async def _deliver(self, publisher: Publisher, batch: MatchedBatch, retracted: "_Retracted") -> None:
        """Never brings a deleted post back: one deleted while its match was on the way is retracted again."""
        matches = [event for event in batch.events if isinstance(event, MatchEvent)]
        gone = await retracted.post_ids() if matches else set()
        # Delete notices and unreadable records were the live stream's to deal with.
        news = replace(batch, events=[match for match in matches if match.post.id not in gone], unreadable=[])
        await deliver(self._settings, publisher, self._metrics, news)
        if news.events:
            overtaken = {event.post.id for event in news.events} & await retracted.post_ids()
            retractions = [Retraction.of(Deletion(id=post_id)) for post_id in overtaken]
            await publisher.publish(outgoing_events(self._settings.matches_topic, retractions))


def _read_progress(commit: OffsetAndMetadata, group: str) -> Progress:
    try:
        return Progress.model_validate_json(commit.metadata)
    except ValidationError:
        raise SetupError(f"This release cannot read the look-back's progress: delete the group {group}.") from None


class _Retracted:
    """The posts that the matches topic has retracted, whichever partition or worker their notice went through."""

    def __init__(self, settings: StreamSettings, consumer: AIOKafkaConsumer, since: datetime) -> None:
        self._settings = settings
        self._consumer = consumer
        self._since = since
        self._read: Offsets = {}
        self._post_ids: set[str] = set()

    async def post_ids(self) -> set[str]:
        if self._read:
            spans = starting_at(await partition_spans(self._consumer, self._read), self._read)
        else:
            held = await topic_spans(self._settings, self._consumer, self._settings.matches_topic)
            spans = await arrived_since(self._consumer, held, self._since)
        async for records in read_spans(self._consumer, spans, _BATCH_SIZE):
            for record in records:
                if b'"retraction"' in (record.value or b""):
                    with suppress(ValidationError):
                        if isinstance(event := EVENT.validate_json(record.value), Retraction):
                            self._post_ids.add(event.post.id)
        self._read = {partition: span.stop for partition, span in spans.items()}
        return self._post_ids
