"""The one place where matching happens: a batch of posts in, events out."""

from collections.abc import Sequence
from hashlib import blake2b
from threading import Lock

from cachetools import LRUCache

from indexer.headlines import checked_claim
from indexer.snapshot import Snapshot
from matchers.cascade import Cascade, Finalist, Finding, Query, Stages
from matchers.catalogue import Catalogue
from matchers.events import Evidence, MatchEvent, event_id
from matchers.judges.base import Judge, Refusal, Ruling
from matchers.judges.loading import load_judge
from matchers.language import LanguageWatch
from matchers.links import links_of
from matchers.live_index import LiveIndex
from matchers.numbers import numbers_differ
from matchers.outcome import Outcome, Tally
from matchers.passages import MOST_CHARACTERS, Part, parts_of, remainder
from matchers.post import Post
from matchers.settings import MatcherSettings
from matchers.stance import stance
from matchers.weighing import Scales

BATCHES_IN_FLIGHT = 4
"""How many callers keep a Matcher busy: while one batch waits for a remote judge, the next can use the processor."""

_LIKELY = -1.0

Asked = list[tuple[Part, Query]]
"""For one post."""
_Cache = LRUCache[tuple[object, ...], Sequence[Finding]]


class Matcher:
    """Thread-safe. A post's events do not depend on the other posts in its batch, or before it."""

    def __init__(self, settings: MatcherSettings, judge: Judge | None = None) -> None:
        self.index = LiveIndex(settings)
        self.judge = judge or load_judge(settings, settings.runtime)
        self._scales = Scales(settings, self.judge)
        catalogue = self.index.current()
        self._stages = Stages(settings, self.judge, LanguageWatch(is_english_only=catalogue.space.is_fitted))
        self._lock = Lock()
        self._start_on(catalogue)

    @property
    def snapshot(self) -> Snapshot:
        return self.index.current().snapshot

    def match(
        self, posts: Sequence[Post], *, only: frozenset[str] | None = None, published_by_post_time: bool = False
    ) -> Outcome:
        """`only` limits events to these fact-checks. An `OutageError` fails the whole batch: try it again."""
        with self._lock:
            if (catalogue := self.index.current()) is not self._cascade.catalogue:
                self._start_on(catalogue)
            cascade, cache = self._cascade, self._live_cache if only is None else self._lookback_cache
        outcome = Outcome()
        tally = outcome.tally

        with tally.stage("clean", len(posts)):
            asked = [
                [] if _is_too_long(post) else _queries(post, catalogue, only, published_by_post_time) for post in posts
            ]
        findings = self._findings(asked, cascade, cache, tally)
        # A second claim in a post is drowned by the first, so the rest of a matching post is looked at by itself.
        remainders = [_remainders(queries, findings) for queries in asked]
        findings |= self._findings(remainders, cascade, cache, tally)
        asked = [first + second for first, second in zip(asked, remainders, strict=True)]

        for position, (post, queries) in enumerate(zip(posts, asked, strict=True)):
            found = [(part, *finding) for part, query in queries for finding in findings[query]]
            refusal = next((ruling.reason for _, _, ruling in found if isinstance(ruling, Refusal)), None)
            if _is_too_long(post):
                refusal = f"The text has more than {MOST_CHARACTERS:,} characters."
            if refusal:
                outcome.refused[position] = refusal
            events = self._events(post, found) if found else []
            outcome.events += events
            tally.outcomes[
                "refused" if refusal else "matched" if events else "unmatched" if queries else "skipped"
            ] += 1
        tally.tiers.update(event.tier for event in outcome.events)
        return outcome

    def _start_on(self, catalogue: Catalogue) -> None:
        self._cascade = Cascade(catalogue, self._stages)
        size = max(self._stages.settings.cache_size, 1)
        # A look-back has its own, so that it cannot crowd out the live stream's.
        self._live_cache: _Cache = LRUCache(size)
        self._lookback_cache: _Cache = LRUCache(size)

    def _findings(
        self, asked: list[Asked], cascade: Cascade, cache: _Cache, tally: Tally
    ) -> dict[Query, Sequence[Finding]]:
        queries = list(dict.fromkeys(query for each in asked for _, query in each))
        # By digest, so that long texts cannot make the cache large.
        keys = {query: (blake2b(query.text.encode(), digest_size=16).digest(), *query[1:]) for query in queries}
        with self._lock:
            known = {query: cache[key] for query, key in keys.items() if key in cache}
        new = [query for query in queries if query not in known]
        found = cascade.findings(new, tally) if new else {}
        fresh: dict[Query, Sequence[Finding]] = {query: found.get(query, ()) for query in new}
        with self._lock:
            for query, findings in fresh.items() if self._stages.settings.cache_size else ():
                # A refusal is asked again: its cause may be mended when a dead letter comes back.
                if not any(isinstance(ruling, Refusal) for _, ruling in findings):
                    cache[keys[query]] = findings
        return known | fresh

    def _events(self, post: Post, found: list[tuple[Part, Finalist, Ruling | Refusal]]) -> list[MatchEvent]:
        """One for each fact-check, from the part of the post that matches it best; the best first."""
        best: dict[str, MatchEvent] = {}
        for part, finalist, ruling in found:
            event = self._event(post, part, finalist, ruling) if isinstance(ruling, Ruling) else None
            if event and (event.id not in best or event.score > best[event.id].score):
                best[event.id] = event
        return sorted(best.values(), key=lambda event: -event.score)

    def _event(self, post: Post, part: Part, finalist: Finalist, ruling: Ruling) -> MatchEvent | None:
        weighed, factcheck = self._scales.weigh(part.text, finalist.log_odds, ruling), finalist.factcheck
        if weighed.tier is None:
            return None
        return MatchEvent(
            id=event_id(post.id, factcheck.id),
            post=post,
            factcheck=factcheck,
            tier=weighed.tier,
            score=weighed.score,
            stance=stance(post, part, factcheck, ruling.disputes),
            evidence=Evidence(
                retrieval=finalist.evidence,
                judge=weighed.judge_evidence,
                judge_name=self.judge.name,
                retrieval_log_odds=round(finalist.log_odds, 3),
                judge_log_odds=round(weighed.judge_log_odds, 3),
                matched_part=part.source,
                numbers_differ=numbers_differ(part.text, checked_claim(factcheck)),
                text_cut=part.is_piece or ruling.text_cut,
                explanation=ruling.explanation,
            ),
        )


def _is_too_long(post: Post) -> bool:
    return len(post.text) + len(post.quoted_text or "") > MOST_CHARACTERS


def _queries(post: Post, catalogue: Catalogue, only: frozenset[str] | None, backtest: bool) -> Asked:
    horizon = catalogue.horizon(post.created_at) if backtest and post.created_at else None
    linked = catalogue.linked_from(links) if (links := links_of(post)) else ()
    parts = enumerate(parts_of(post))
    return [(part, Query(part.text, () if number else linked, horizon, only)) for number, part in parts]


def _remainders(asked: Asked, findings: dict[Query, Sequence[Finding]]) -> Asked:
    remainders = []
    for part, query in asked:
        best = max((finalist for finalist, _ in findings[query]), key=lambda each: each.log_odds, default=None)
        if best and best.log_odds > _LIKELY and (rest := remainder(part, best.factcheck)):
            remainders.append((rest, query._replace(text=rest.text, linked=())))
    return remainders
