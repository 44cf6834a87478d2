"""A past range of a posts topic, through the Matcher again. It joins no group, so it moves no offsets."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Collection
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

from indexer.errors import SetupError
from indexer.plurals import counted
from matchers.events import MatchEvent
from matchers.matcher import BATCHES_IN_FLIGHT, Matcher
from stream.batches import MatchedBatch, match_records
from stream.kafka import open_consumer
from stream.offsets import Spans, arrived_since, read_spans, topic_spans
from stream.outages import Outages
from stream.settings import StreamSettings

_CLOCK_ERROR = timedelta(days=1)  # covers a local time that was taken for UTC


@dataclass(frozen=True, slots=True)
class Selection:
    """Starts are included and ends are not."""

    topic: str
    since: datetime | None = None
    until: datetime | None = None
    from_offset: int = 0
    to_offset: int | None = None
    partitions: Collection[int] = ()
    """None given: all."""

    @property
    def in_range(self) -> Callable[[datetime], bool] | None:
        if not (self.since or self.until):
            return None
        return lambda time: (not self.since or self.since <= time) and (not self.until or time < self.until)


async def selected_spans(settings: StreamSettings, selection: Selection) -> Spans:
    """A post cannot arrive before it was made, but may arrive at any time after: `until` does not narrow them."""
    async with open_consumer(settings) as consumer:
        held = await topic_spans(settings, consumer, selection.topic)
        if selection.since:
            earliest = max(min(selection.since, datetime.now(UTC)), datetime.fromtimestamp(0, UTC))
            held = await arrived_since(consumer, held, earliest - _CLOCK_ERROR)
    if any(number >= len(held) for number in selection.partitions):
        raise SetupError(f"{selection.topic} has only {counted(len(held), 'partition')}, numbered from 0.")
    end = float("inf") if selection.to_offset is None else selection.to_offset
    return {
        partition: range(max(span.start, selection.from_offset), int(min(span.stop, end)))
        for partition, span in held.items()
        if not selection.partitions or partition.partition in selection.partitions
    }


async def replay_spans(
    settings: StreamSettings, matcher: Matcher, spans: Spans, selection: Selection, *, backtest: bool
) -> AsyncIterator[MatchedBatch]:
    """In a range of times, only matched posts are retracted: a delete notice does not say when its post was made."""
    match = partial(match_records, in_range=selection.in_range, published_by_post_time=backtest)
    in_flight: deque[asyncio.Task[MatchedBatch]] = deque()
    matched: set[str] = set()

    async def next_batch() -> MatchedBatch:
        batch = await in_flight.popleft()
        if selection.in_range:
            matched.update(event.post.id for event in batch.events if isinstance(event, MatchEvent))
            batch.events = [event for event in batch.events if event.post.id in matched]
        return batch

    async with open_consumer(settings) as consumer:
        async for records in read_spans(consumer, spans, settings.batch_size):
            attempt = partial(asyncio.to_thread, match, settings, matcher, records, "replay")
            in_flight.append(asyncio.create_task(Outages().retry("match", attempt)))
            if len(in_flight) == BATCHES_IN_FLIGHT:
                yield await next_batch()
        while in_flight:
            yield await next_batch()
