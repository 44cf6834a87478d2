"""What became of a batch of posts."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter

from indexer.plurals import counted
from matchers.events import MatchEvent


@dataclass(slots=True)
class Tally:
    """Counts and times, to be summed over batches."""

    outcomes: Counter[str] = field(default_factory=Counter)
    """Posts by their end: skipped (nothing left to match), unmatched, matched or refused."""
    entered: Counter[str] = field(default_factory=Counter)
    """Items entering each stage: posts for clean, texts for screen and retrieve, pairs for judge."""
    seconds: dict[str, float] = field(default_factory=dict)
    """Time spent in each stage."""
    judge_tokens: int = 0
    tiers: Counter[str] = field(default_factory=Counter)
    """Match events by tier."""

    def __str__(self) -> str:
        refused = f", {self.outcomes['refused']:,} refused" if self.outcomes["refused"] else ""
        return (
            f"{counted(self.outcomes.total(), 'post')} read, {self.outcomes['skipped']:,} skipped, "
            f"{counted(self.entered['judge'], 'pair')} judged, "
            f"{counted(self.outcomes['matched'], 'post')} matched{refused}. "
            f"Events: {self.tiers['alert']:,} alert, {self.tiers['review']:,} review."
        )

    @contextmanager
    def stage(self, name: str, items: int) -> Iterator[None]:
        self.entered[name] += items
        started = perf_counter()
        yield
        self.seconds[name] = self.seconds.get(name, 0.0) + perf_counter() - started

    def add(self, other: "Tally") -> None:
        self.outcomes.update(other.outcomes)
        self.entered.update(other.entered)
        for name, seconds in other.seconds.items():
            self.seconds[name] = self.seconds.get(name, 0.0) + seconds
        self.judge_tokens += other.judge_tokens
        self.tiers.update(other.tiers)


@dataclass(slots=True)
class Outcome:
    events: list[MatchEvent] = field(default_factory=list)
    refused: dict[int, str] = field(default_factory=dict)
    """Why a post can never be matched, by the post's position in the batch."""
    tally: Tally = field(default_factory=Tally)
