"""The LLM alone on labelled pairs: one row of the paper's table."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass

from claimstream.evaluation.figures import PairFigures, pair_figures
from claimstream.evaluation.saved_rulings import saved_rulings
from indexer.errors import SetupError
from matchers.judges.base import Pair, Refusal
from matchers.judges.examples import choose_examples
from matchers.judges.loading import load_judge
from matchers.settings import MatcherSettings

EMBEDDED_BATCH = 32


@dataclass(frozen=True, slots=True)
class JudgeFigures:
    judge: str
    template: str
    shots: int
    figures: PairFigures
    refused: int
    """Left out of the figures: a refusal is no verdict."""
    reused: int
    """Distinct pairs that an earlier run had judged."""
    tokens: int


def evaluate_judge(
    settings: MatcherSettings,
    labelled: Sequence[tuple[Pair, bool]],
    advance: Callable[[int], object] = lambda _: None,
    *,
    fresh: bool = False,
) -> JudgeFigures:
    """Saves each ruling as it arrives, and asks only for those that are not saved, or with `fresh` for all."""
    judge = load_judge(settings.model_copy(update={"judge_explain": False}), settings.runtime)
    runtime = "" if judge.remote or settings.runtime == "auto" else f" {settings.runtime}"
    pairs = list(dict.fromkeys(pair for pair, _ in labelled))
    with saved_rulings(settings.home, f"{settings.judge_url} {judge.name}{runtime}") as saved:
        rulings = {} if fresh else {pair: ruling for pair in pairs if (ruling := saved.get(pair))}
        reused = len(rulings)
        advance(len(labelled) - len(pairs) + reused)

        def ask(batch: list[Pair]) -> int:
            tokens = 0
            for pair, answer in zip(batch, judge.judge(batch), strict=True):
                if not isinstance(answer, Refusal):
                    rulings[pair] = answer.match, answer.log_odds
                    saved.put(pair, *rulings[pair])
                    tokens += answer.tokens
            advance(len(batch))
            return tokens

        # One pair a call for a remote judge, since a failed call gives back none of its rulings.
        size, threads = (1, settings.judge_concurrency) if judge.remote else (EMBEDDED_BATCH, 1)
        missing = [pair for pair in pairs if pair not in rulings]
        pool = ThreadPoolExecutor(threads)
        try:
            calls = [pool.submit(ask, missing[at : at + size]) for at in range(0, len(missing), size)]
            tokens = sum(call.result() for call in as_completed(calls))
        finally:
            pool.shutdown(cancel_futures=True)

    rows = [(label, *rulings[pair]) for pair, label in labelled if pair in rulings]
    if not rows:
        raise SetupError(f"The judge {judge.name} refused every pair: `claimstream judge` shows its reasons.")
    labels, verdicts, log_odds = zip(*rows, strict=True)
    return JudgeFigures(
        judge=judge.name,
        template=settings.judge_template,
        shots=len(choose_examples(settings)),
        figures=pair_figures(labels, verdicts, log_odds),
        refused=len(labelled) - len(rows),
        reused=reused,
        tokens=tokens,
    )
