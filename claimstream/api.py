"""Claimstream from Python."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from claimstream.settings import Settings, load_settings
from indexer.errors import BadRecord
from indexer.factcheck import FactCheck
from indexer.feeds import read_factchecks, table
from indexer.files.records import Remark
from indexer.files.shapes import recognise
from indexer.indexing import IndexChanges, update_index
from matchers.events import Event
from matchers.judges.base import Pair, Refusal
from matchers.matcher import Matcher
from matchers.outcome import Tally
from matchers.pair_matcher import PairMatcher, Verdict
from matchers.post import Post
from matchers.search import Ranking, Searcher
from stream.exports import read_posts
from stream.file_matching import match_items
from stream.pipeline import in_batches

Location = str | PathLike[str]
Posts = Location | Iterable[Post | Mapping[str, Any]]

_log = logging.getLogger("claimstream")


class Claimstream:
    """One index and one judge. Models load on first use.

    Keyword arguments are settings, and outrank CLAIMSTREAM_* variables. `on_bad` is told of each record that cannot be
    used, while the rest go on; by default they are logged as warnings.
    """

    def __init__(
        self, settings: Settings | None = None, *, on_bad: Callable[[BadRecord], None] = _log.warning, **overrides: Any
    ) -> None:
        if settings and overrides:
            raise TypeError("give either settings or keyword arguments")
        self.settings = settings or load_settings(**overrides)
        self.tally = Tally()
        """Counts and times of all matching so far."""
        self._on_bad = on_bad

    def index(
        self, factchecks: Location | Iterable[FactCheck | Mapping[str, Any]] = (), *, remove: Iterable[str] = ()
    ) -> IndexChanges:
        """Adds or updates fact-checks from a file, a folder, a feed's URL or records, and removes the ids given."""
        if isinstance(factchecks, str | PathLike):
            source = factchecks if isinstance(factchecks, str) else Path(factchecks)
            records: Iterable[FactCheck] = read_factchecks([source], self._on_bad)
        else:
            records = self._factchecks(factchecks)
        changes = update_index(self.settings, records, remove=[remove] if isinstance(remove, str) else remove)
        for user in (vars(self).get("_matcher"), vars(self).get("_searcher")):
            if user:
                user.index.refresh()
        return changes

    def read(self, path: Location, *, text_column: str | None = None) -> Iterator[Post]:
        """The posts in an export file or folder."""
        items = read_posts([Path(path)], self._on_bad, text_column=text_column)
        return (item for item in items if isinstance(item, Post))

    def match(self, posts: Posts) -> Iterator[Event]:
        """An event for each matching pair, and a retraction for each delete notice in an export."""
        is_file = isinstance(posts, str | PathLike)
        items = read_posts([Path(str(posts))], self._on_bad) if is_file else self._posts(posts)
        for batch in match_items(self._matcher, items):
            self.tally.add(batch.tally)
            for record in batch.refused:
                self._on_bad(record)
            yield from batch.events

    def search(self, posts: Posts, top: int | None = None) -> Iterator[Ranking]:
        """The nearest fact-checks for every post, best first."""
        if top is not None and top < 1:
            raise ValueError("top must be 1 or more")
        searcher, count = self._searcher, top or self.settings.top_k
        for rankings in in_batches(self._posts(posts), lambda batch: searcher.search(batch, count)):
            yield from rankings

    def judge(self, pairs: Iterable[tuple[str, str]]) -> list[Verdict | Refusal]:
        """Whether each post and fact-check match, with even odds beforehand. Needs no index."""
        pairs = list(pairs)
        if any(isinstance(pair, str) for pair in pairs):
            raise TypeError("give a list of pairs, as in judge([(post, factcheck)])")
        return self._pair_matcher.judge([Pair(*pair) for pair in pairs])

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.settings)

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self.settings)

    @cached_property
    def _pair_matcher(self) -> PairMatcher:
        return PairMatcher(self.settings)

    def _posts(self, posts: Posts) -> Iterator[Post]:
        return self.read(posts) if isinstance(posts, str | PathLike) else self._validated(posts)

    def _validated(self, posts: Iterable[Post | Mapping[str, Any]]) -> Iterator[Post]:
        for number, post in enumerate([posts] if isinstance(posts, Post | Mapping) else posts, 1):
            try:
                yield Post.model_validate(post)
            except ValidationError as error:
                problem = error.errors()[0]
                self._on_bad(BadRecord("Post", number, " ".join([*map(str, problem["loc"]), problem["msg"]])))

    def _factchecks(self, records: Iterable[FactCheck | Mapping[str, Any]]) -> Iterator[FactCheck]:
        """Each is read as a line of the plain format, so that it is stored as it would be from a file."""
        for number, record in enumerate([records] if isinstance(records, FactCheck | Mapping) else records, 1):
            fields = dict(record) if isinstance(record, FactCheck | Mapping) else record
            for part in recognise(fields, [table.read], "fact-check"):
                if isinstance(part, FactCheck):
                    yield part
                else:
                    tell = _log.warning if isinstance(part, Remark) else self._on_bad
                    tell(BadRecord("FactCheck", number, part.reason))
