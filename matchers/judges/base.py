"""What every judge takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True, slots=True)
class Pair:
    post: str
    factcheck: str


KNOWN_PAIR = Pair("The town library reopened on Monday.", "The town's library opened again on Monday.")


@dataclass(frozen=True, slots=True)
class Ruling:
    match: bool
    log_odds: float
    """Of yes against no. A judge that gives only a word gets a fixed size; the sign always agrees with `match`."""
    answer: str
    explanation: str | None = None
    text_cut: bool = False
    tokens: int = 0
    disputes: float | None = None
    """Log-odds that the post disputes the claim, which only the tuned embedded judge gives."""


@dataclass(frozen=True, slots=True)
class Refusal:
    """The judge works, but will never answer for this pair, as when a content filter stops it."""

    reason: str


class Judge(Protocol):
    @property
    def name(self) -> str:
        """The model, templates and shots: all that a ruling depends on besides its pair. Holds no secret."""

    @property
    def remote(self) -> bool: ...

    def judge(self, pairs: Sequence[Pair]) -> Sequence[Ruling | Refusal]:
        """One answer for each pair, in order. Thread-safe. Raises `OutageError` or `SetupError`, never a false no."""
