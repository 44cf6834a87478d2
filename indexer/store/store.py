"""Whole snapshots in and out of either back end."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path

import numpy as np
import orjson
from pydantic import ValidationError

from indexer.errors import SetupError
from indexer.factcheck import FactCheck
from indexer.plurals import counted
from indexer.snapshot import Snapshot, wording
from indexer.store import cache
from indexer.store.backend import Backend, Point, UnreadableRevision
from indexer.store.manifest import FORMAT, LaterFormat, Manifest

# A server refuses a request over 32 MiB.
BATCH_BYTES = 4 * 2**20
JSON_BYTES_PER_FLOAT = 24


class Store:
    def __init__(self, backend: Backend, model: str, cache_path: Path) -> None:
        self._backend = backend
        self._model = model
        self._cache_path = cache_path

    @property
    def location(self) -> str:
        return self._backend.location

    def revision(self) -> str:
        """Cheap enough to poll."""
        return self.manifest().revision

    def manifest(self) -> Manifest:
        """Describes the live index. `SetupError` if there is none, or it does not fit the settings."""
        return self.require_usable(self._live())

    def snapshot(self) -> Snapshot:
        self.manifest()
        manifest, snapshot = self.read() or (None, None)
        self.require_usable(manifest)
        assert snapshot is not None
        return snapshot

    def factchecks(self) -> Sequence[FactCheck]:
        """What the live index holds, whatever its model."""
        if live := self.read():
            return live[1].factchecks
        raise self._missing()

    def require_usable(self, manifest: Manifest | None) -> Manifest:
        if manifest is None:
            raise self._missing()
        if manifest.format != FORMAT:
            raise SetupError(
                f"The index in {self.location} has format {manifest.format}, and this version reads format {FORMAT}: "
                "run `claimstream index --rebuild`"
            )
        if manifest.model != self._model:
            raise SetupError(
                f"The index in {self.location} was built with {manifest.model}, not {self._model}: "
                f"set CLAIMSTREAM_EMBEDDING_MODEL={manifest.model}, or run `claimstream index --rebuild`"
            )
        return manifest

    def read(self) -> tuple[Manifest, Snapshot] | None:
        """The live index, whatever its model."""
        while manifest := self._live():
            cached = cache.load(self._cache_path, manifest)
            if cached and cached.revision == manifest.revision:
                return manifest, cached
            try:
                snapshot = self._fetch(manifest, cached)
            except (UnreadableRevision, ValidationError) as error:
                if self._live() == manifest:
                    raise self._damaged(error) from None
            else:
                cache.save(self._cache_path, manifest, snapshot)
                return manifest, snapshot
        return None

    def publish(self, manifest: Manifest, snapshot: Snapshot, replacing: Manifest | None) -> bool:
        """Makes the snapshot the live index. False if another writer changed the index first."""
        published = self._backend.publish(manifest, _batches(snapshot), replacing)
        if published:
            cache.save(self._cache_path, manifest, snapshot)
        return published

    def _live(self) -> Manifest | None:
        try:
            return self._backend.manifest()
        except ValidationError as error:
            raise self._damaged(error) from None
        except LaterFormat as later:
            raise SetupError(
                f"The index in {self.location} has format {later}, and this version reads format {FORMAT}: "
                "upgrade Claimstream, or delete the index and index your files again"
            ) from None

    def _fetch(self, manifest: Manifest, earlier: Snapshot | None) -> Snapshot:
        """Vectors are most of the bytes, so only those that the earlier snapshot lacks are fetched."""
        factchecks, added_at = [], {}
        for payload in self._backend.payloads(manifest.revision):
            added = payload.pop("added_at", None)
            factchecks.append(FactCheck.model_validate(payload))
            if added:
                added_at[payload["id"]] = datetime.fromisoformat(added)
        if len(factchecks) != manifest.count:
            raise UnreadableRevision(f"it holds {len(factchecks):,} of {counted(manifest.count, 'fact-check')}")

        known = earlier.vectors_by_wording() if earlier else {}
        vectors = np.empty((manifest.count, manifest.dimensions), np.float32)
        missing = set()
        for row, factcheck in enumerate(factchecks):
            if (vector := known.get(wording(factcheck))) is None:
                missing.add(row)
            else:
                vectors[row] = vector
        for row, values in self._backend.vectors(manifest.revision, sorted(missing)):
            vectors[row] = values
            missing.remove(row)
        if missing:
            raise UnreadableRevision(f"it lacks {counted(len(missing), 'vector')}")
        return Snapshot(manifest.revision, factchecks, vectors, added_at, manifest.updated_at)

    def _missing(self) -> SetupError:
        return SetupError(f"There is no index in {self.location}: run `claimstream index FILE` first")

    def _damaged(self, error: Exception) -> SetupError:
        cause = f"an unreadable {error.title}" if isinstance(error, ValidationError) else str(error).partition("\n")[0]
        return SetupError(f"The index in {self.location} is damaged ({cause}): delete it and index your files again")


def _batches(snapshot: Snapshot) -> Iterator[list[Point]]:
    batch: list[Point] = []
    size = 0
    for row, (factcheck, vector) in enumerate(zip(snapshot.factchecks, snapshot.vectors, strict=True)):
        payload = factcheck.model_dump(mode="json", exclude_none=True)
        if added := snapshot.added_at.get(factcheck.id):
            payload["added_at"] = added.isoformat()
        batch.append((row, vector.tolist(), payload))
        size += len(orjson.dumps(payload)) + len(vector) * JSON_BYTES_PER_FLOAT
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
