"""The index as it is now."""

import logging
import time
from threading import Lock

from indexer.settings import IndexSettings
from indexer.store import open_store
from matchers.catalogue import Catalogue
from matchers.space import Space

POLL_SECONDS = 1.0


class LiveIndex:
    def __init__(self, settings: IndexSettings) -> None:
        self._store = open_store(settings)
        snapshot = self._store.snapshot()  # first, so that a missing index is reported before any download
        if not snapshot.factchecks:  # no error: a worker may start before the first feed has been read
            logging.getLogger("claimstream").warning(
                "The index is empty, so nothing can match: run `claimstream index`."
            )
        self._catalogue = Catalogue(snapshot, Space.of(settings.embedding_model, settings.runtime))
        self._polled = time.monotonic()
        self._lock = Lock()

    def current(self) -> Catalogue:
        """Always a whole revision. Raises `OutageError` while Qdrant is down."""
        with self._lock:
            if time.monotonic() - self._polled >= POLL_SECONDS:
                if self._store.revision() != self._catalogue.snapshot.revision:
                    self._catalogue = Catalogue(self._store.snapshot(), self._catalogue.space)
                self._polled = time.monotonic()
            return self._catalogue

    def refresh(self) -> None:
        """Makes the next `current` look for a change."""
        with self._lock:
            self._polled -= POLL_SECONDS
