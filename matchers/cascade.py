"""Cleaned texts against one revision of the index. Each stage is slower than the last, and sees far fewer of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from indexer.factcheck import FactCheck
from matchers.catalogue import Catalogue
from matchers.judges.base import Judge, Pair, Refusal, Ruling
from matchers.language import LanguageWatch, is_foreign
from matchers.links import LINKED
from matchers.outcome import Tally
from matchers.passages import Passage
from matchers.scorer import candidates, describe, lift, retrieval_log_odds, stands_out
from matchers.screen import Screen
from matchers.settings import MatcherSettings
from matchers.stance_cues import only_wishes
from matchers.statements import statement

WORTH_JUDGING = -2.65
WISHED = -1.5
"""The most retrieval log-odds of an opinion, which every model here takes for the claim itself."""


class Query(NamedTuple):
    """All that the findings for a text depend on, besides the index and the judge."""

    text: str
    linked: tuple[int, ...]
    horizon: int | None
    only: frozenset[str] | None


@dataclass(frozen=True, slots=True)
class Finalist:
    factcheck: FactCheck
    log_odds: float
    evidence: str


Finding = tuple[Finalist, Ruling | Refusal]


@dataclass(frozen=True, slots=True)
class Stages:
    settings: MatcherSettings
    judge: Judge
    languages: LanguageWatch


class Cascade:
    def __init__(self, catalogue: Catalogue, stages: Stages) -> None:
        self.catalogue = catalogue
        self._stages = stages
        # Its guesses imitate the default model alone.
        self._screen = Screen(catalogue) if stages.settings.screen and catalogue.space.is_fitted else None

    def findings(self, queries: Sequence[Query], tally: Tally) -> dict[Query, list[Finding]]:
        """Only the queries that have any. All queries have the same `only`."""
        with tally.stage("screen", len(queries)):
            passed = self._screened(queries)
        with tally.stage("retrieve", len(passed)):
            finalists = self._retrieved(passed)
        finalists += [(query, each) for query in queries if query.linked for each in self._linked(query)]

        judge = self._stages.judge
        shown = partial(statement, remote=judge.remote)
        pairs = [Pair(query.text, shown(finalist.factcheck)) for query, finalist in finalists]
        distinct = list(dict.fromkeys(pairs))
        with tally.stage("judge", len(distinct)):
            rulings = dict(zip(distinct, judge.judge(distinct) if distinct else [], strict=True))
        tally.judge_tokens += sum(ruling.tokens for ruling in rulings.values() if isinstance(ruling, Ruling))

        findings: dict[Query, list[Finding]] = {}
        for (query, finalist), pair in zip(finalists, pairs, strict=True):
            findings.setdefault(query, []).append((finalist, rulings[pair]))
        return findings

    def _screened(self, queries: Sequence[Query]) -> list[tuple[Query, Passage]]:
        passages = [Passage.of(query.text) for query in queries]
        self._stages.languages.observe([query.text for query in queries])
        if self._screen is None:
            return list(zip(queries, passages, strict=True))
        wanted = None
        if (only := queries[0].only) is not None:
            rows = self.catalogue.rows_by_id
            wanted = [rows[id_] for id_ in only if id_ in rows]
        passes = self._screen.passes(passages, [query.horizon for query in queries], wanted)
        return [(queries[at], passages[at]) for at in passes]

    def _retrieved(self, passed: list[tuple[Query, Passage]]) -> list[tuple[Query, Finalist]]:
        catalogue, finalists = self.catalogue, []
        passages, horizons = [passage for _, passage in passed], [query.horizon for query, _ in passed]
        found = candidates(catalogue, passages, self._stages.settings.top_k, horizons)
        for (query, passage), nearest in zip(passed, found, strict=True):
            for candidate in nearest:
                factcheck = catalogue.factchecks[candidate.row]
                across_languages = not catalogue.space.is_fitted and any(map(is_foreign, (query.text, factcheck.text)))
                log_odds = retrieval_log_odds(candidate.features, catalogue.crowding, across_languages=across_languages)
                is_wanted = candidate.row not in query.linked and (query.only is None or factcheck.id in query.only)
                log_odds = lift(log_odds, catalogue.lenience if stands_out(candidate, nearest[0]) else 0.0)
                if is_wanted and log_odds > WORTH_JUDGING:
                    log_odds = WISHED if log_odds > WISHED and only_wishes(query.text, factcheck.text) else log_odds
                    evidence = describe(passage, factcheck, candidate.features["cosine"], catalogue.lexicon)
                    finalists.append((query, Finalist(factcheck, log_odds, evidence)))
        return finalists

    def _linked(self, query: Query) -> list[Finalist]:
        catalogue = self.catalogue
        linked = [catalogue.factchecks[row] for row in query.linked if catalogue.is_published(row, query.horizon)]
        wanted = [factcheck for factcheck in linked if query.only is None or factcheck.id in query.only]
        return [Finalist(factcheck, LINKED, "the post links to the fact-check") for factcheck in wanted]
