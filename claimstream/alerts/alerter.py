"""Events in, Slack messages out: the parts joined, for a file and for the topic alike."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import islice

from filelock import FileLock

from claimstream.alerts.clock import Clock
from claimstream.alerts.courier import Courier
from claimstream.alerts.database import FILE_NAME, Database, open_database
from claimstream.alerts.intake import Intake
from claimstream.alerts.outlet import Outlet, Preview
from claimstream.alerts.policy import Reason
from claimstream.settings import Settings
from indexer.errors import OutageError
from indexer.plurals import counted
from matchers.events import Event

_BATCH = 2000
_SENT = {"rise": "sharp rise", "reply": "follow-up", "summary": "summary message"}


class Alerter:
    def __init__(self, db: Database, settings: Settings, outlet: Outlet, clock: Clock) -> None:
        self.db, self.settings, self.outlet, self.clock = db, settings, outlet, clock
        self.dry_run = isinstance(outlet, Preview)
        # Held from choosing a message until it is recorded, so that two runs on one home never both send it.
        self.turn: AbstractContextManager[object] = (
            nullcontext() if self.dry_run else FileLock(settings.home / f"{FILE_NAME}.lock")
        )
        with self.turn:
            self.intake = Intake(db, settings, clock)
        self._courier = Courier(db, settings, outlet, clock, paced=not self.dry_run)

    def take(self, events: Iterable[Event]) -> None:
        remaining = iter(events)
        while batch := list(islice(remaining, _BATCH)):
            with self.turn:
                self.intake.take(batch)

    def advance(self, *, flush: bool = False, flush_digest: bool = False) -> float | None:
        """The seconds until there is more to send, or None if nothing is due."""
        with self.turn:
            return self._courier.advance(flush=flush, flush_digest=flush_digest)

    def finish(self, *, digest: bool = True) -> None:
        """Sends all that waits. Raises OutageError if Slack takes nothing for longer than the settings allow."""
        failing_since = None
        while (wait := self.advance(flush=True, flush_digest=digest)) is not None:
            now, outage = self.clock.now(), self._courier.outage
            failing_since = (failing_since or now) if outage else None
            if failing_since and now + wait - failing_since > self.settings.slack_patience_seconds:
                raise OutageError(f"{outage}. Run `claimstream alert` again to send what is stored.")
            self.clock.sleep(wait)

    def summary(self) -> str:
        tally, sent = self.intake.tally, self._courier.sent
        fates = "".join(f"\n  {tally[reason]:,} {self._explain(reason)}" for reason in Reason if tally[reason])
        messages = ", ".join(counted(count, _SENT.get(kind, kind)) for kind, count in sent.items()) or "nothing"
        lines = [f"Read {counted(tally.total(), 'event')}{fates}"]
        if self.dry_run:
            return "\n".join([*lines, f"Would send {messages}", "Dry run: nothing was sent or stored."])
        return "\n".join([*lines, f"Sent {messages}", self._backlog()])

    def _explain(self, reason: Reason) -> str:
        limit = f" (over {counted(self.settings.page_max_age_hours, 'hour')}: see --max-age-hours)"
        return reason.value + (limit if reason is Reason.OLD else "")

    def _backlog(self) -> str:
        posts = dict(self.db.all("SELECT fate, count(DISTINCT post_id) FROM waiting GROUP BY fate"))
        changes = self.db.one(
            "SELECT (SELECT count(edit_at) FROM messages) + (SELECT count(*) FROM threads WHERE corrected)"
        )[0]
        parts = [
            f"{counted(posts['page'], 'post')} to announce" if "page" in posts else "",
            f"{counted(posts['digest'], 'post')} for the digest" if "digest" in posts else "",
            counted(changes, "update") if changes else "",
        ]
        if not any(parts):
            return "Everything was delivered."
        return f"Not sent yet, but stored in {self.settings.home / FILE_NAME}: {', '.join(filter(None, parts))}."


@contextmanager
def open_alerter(settings: Settings, *, dry_run: bool = False, clock: Clock | None = None) -> Iterator[Alerter]:
    outlet: Outlet
    if dry_run:
        outlet = Preview(settings)
    else:
        from claimstream.alerts.slack import Slack  # slack_sdk is slow to import

        outlet = Slack(settings)
    with open_database(settings.home, scratch=dry_run) as db:
        yield Alerter(db, settings, outlet, clock or Clock())
