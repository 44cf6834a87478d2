"""Notices what would make silence misleading: a stream that stands still, or a feed that keeps failing."""

from collections.abc import Callable
from contextlib import suppress

from claimstream.alerts.clock import MINUTE, Clock
from claimstream.alerts.database import Database
from claimstream.settings import Settings
from indexer.errors import ClaimstreamError
from indexer.factcheck import FactCheck
from indexer.feed_health import failing_feeds
from indexer.plurals import counted
from indexer.store import open_store
from stream.flow import Flow, read_flow

_STALL = "the pause in matching"


class Watch:
    def __init__(
        self, db: Database, settings: Settings, clock: Clock, flow: Callable[[Settings], Flow] = read_flow
    ) -> None:
        self._db, self._settings, self._clock, self._flow = db, settings, clock, flow
        self._store = open_store(settings)
        self._revision: str | None = None

    def note_troubles(self) -> None:
        """Each is told once when it begins, and once when it is over."""
        troubles = self._of_stream() if self._settings.silence_minutes else {}
        for failure in failing_feeds(self._settings.home):
            troubles[f"the failures of the feed {failure.feed}"] = (
                f"The feed {failure.feed} keeps failing, so its new fact-checks are not matched: {failure.reason}"
            )
        with self._db.transaction():
            self._db.run("UPDATE troubles SET over = 1")
            self._db.executemany(
                "INSERT INTO troubles VALUES (?, ?, 0, 0) ON CONFLICT (name) DO UPDATE SET over = 0", troubles.items()
            )
            self._db.run("DELETE FROM troubles WHERE over AND NOT told")

    def revised_factchecks(self) -> list[FactCheck]:
        """The index's version of the fact-checks in Slack, if it has changed. Alerts work without an index too."""
        with suppress(ClaimstreamError):
            if self._store.revision() != self._revision:
                snapshot, known = self._store.snapshot(), set(self._db.column("SELECT id FROM factchecks"))
                self._revision = snapshot.revision
                return [factcheck for factcheck in snapshot.factchecks if factcheck.id in known]
        return []

    def _of_stream(self) -> dict[str, str]:
        try:
            flow, cause = self._flow(self._settings), ""
        except ClaimstreamError as error:
            flow, cause = None, f" {error}"
        minutes = counted(self._settings.silence_minutes, "minute")
        warning = "Silence here does not mean that all is well."
        troubles = {}
        if self._stands_still("arrived", flow.arrived if flow else None):
            troubles["the pause in arriving posts"] = f"No posts have arrived for {minutes}. {warning}{cause}"
        # While the broker is down, one trouble is enough to tell; but one that was told has not ended.
        stalled = self._stands_still("handled", flow.handled if flow else None, rightly=bool(flow and not flow.lag))
        if stalled and (flow or self._db.one("SELECT 1 FROM troubles WHERE name = ?", _STALL)):
            troubles[_STALL] = f"Posts wait, but no worker has matched any for {minutes}. {warning}"
        return troubles

    def _stands_still(self, gauge: str, value: int | None, rightly: bool = False) -> bool:
        """A `value` of None could not be read, which counts as no movement."""
        now = self._clock.now()
        self._db.run(
            "INSERT INTO gauges VALUES (?1, ?2, ?3) ON CONFLICT (name) DO UPDATE SET value = ?2, moved_at = ?3"
            " WHERE ?4 OR (?2 NOT NULL AND value IS NOT ?2)",
            *(gauge, value, now, rightly),
        )
        moved_at: float = self._db.one("SELECT moved_at FROM gauges WHERE name = ?", gauge)[0]
        return now - moved_at >= self._settings.silence_minutes * MINUTE
