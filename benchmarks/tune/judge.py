"""The judge learns to answer the ensemble's question as a stream needs it, and to tell a dispute."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from benchmarks.fit.data import Data, Example
from benchmarks.fit.stances import may_dispute, negate
from benchmarks.tune import material, rewrites
from benchmarks.tune.training import Adapter, batched, padded
from indexer.conversion import build
from indexer.factcheck import FactCheck
from indexer.headlines import checked_claim
from indexer.networks import Recipe
from matchers.catalogue import Catalogue
from matchers.judges import embedded
from matchers.judges.base import Pair
from matchers.judges.prompts import Prompter
from matchers.judges.settings import JudgeSettings
from matchers.statements import statement

_RATE = 1.5e-3
_FIRST_BLOCK = 3
_FALSE_ALARMS = 900
_REHEARSED = 550
_LAST_ROUND_KEPT = 0.35
"""With all of it, a jumble of the claim's words passes for the claim."""


@dataclass(frozen=True)
class Case:
    post: str
    factcheck: FactCheck
    matches: bool
    disputes: bool | None = None


def tune_judge(data: Data, catalogue: Catalogue, target: Path) -> None:
    built = build(Recipe(embedded.BUILDER, embedded.DEFAULT_MODEL))
    prompter = Prompter(JudgeSettings(judge_text_bytes=embedded.TEXT_BYTES))

    def encoded(cases: list[Case]) -> list[tuple[list[int], Case]]:
        prompts = [prompter.render(Pair(case.post, statement(case.factcheck, remote=False))).joined for case in cases]
        return list(zip(built.tokenizer(prompts)["input_ids"], cases, strict=True))

    def losses(batch: list[tuple[list[int], Case]]) -> torch.Tensor:
        yes, no, true, false = built.module(*padded([ids for ids, _ in batch])).T
        matches, disputes, has_stance = torch.tensor(
            [(case.matches, bool(case.disputes), case.disputes is not None) for _, case in batch], dtype=torch.float32
        ).T
        match_loss = binary_cross_entropy_with_logits(yes - no, matches)
        return torch.stack([match_loss, binary_cross_entropy_with_logits(false - true, disputes, has_stance)])

    # The real posts are seen twice: early, and again among the last of the written ones.
    written, alarms = _written_cases(), material.false_alarms(data, catalogue)[:_FALSE_ALARMS]
    random.shuffle(written)
    early = len(written) * 2 // 3
    stages = written[:early] + _real_cases(data, alarms[::2]), written[early:] + _real_cases(data, alarms[:-100])
    adapter = Adapter(built.module, _is_adapted)
    last = (
        _rewritten_cases() + random.sample(written, _REHEARSED) + random.sample(_real_cases(data, alarms), _REHEARSED)
    )
    for rounds, rate, kept in ((stages, _RATE, 1.0), ([last], _RATE / 2, _LAST_ROUND_KEPT)):
        batches = [batch for cases in rounds for batch in batched(encoded(cases), lambda each: len(each[0]))]
        adapter.train(batches, losses, rate, kept)
    adapter.save(target)


def _is_adapted(name: str) -> bool:
    """The lowest blocks are left alone to save time. The decoder reads its keys and values past any adapter."""
    is_bypassed = re.search(r"EncDecAttention\.[kv]|decoder.*SelfAttention\.[qk]", name)
    return int(name.split(".")[2]) >= _FIRST_BLOCK and not is_bypassed


def _written_cases() -> list[Case]:
    stories, cases = material.stories(), []
    for story in stories:
        cases += [Case(text, story.factcheck, True, False) for text in story.repeats]
        cases += [Case(text, story.factcheck, True, True) for text in story.disputes]
        others = [each for each in stories if each.name == story.name and each is not story] or [random.choice(stories)]
        misses = [*story.near_misses[:4], random.choice(others[0].repeats + others[0].disputes)]
        misses.append(random.choice([story.near_misses[4], random.choice(others[0].repeats)]))
        cases += [Case(text, story.factcheck, False) for text in misses]
    return cases


def _rewritten_cases() -> list[Case]:
    """Else it learns from the near misses that many shared words mean no, and overlooks "X's brother"."""
    cases = []
    for story in material.stories():
        factcheck, claim = story.factcheck, checked_claim(story.factcheck)
        echo = rewrites.echo(claim)
        for text, matches, disputes, share in (
            (echo, True, False, 0.7),
            (random.choice([negate(echo, factcheck), rewrites.debunk(claim)]), True, True, 0.25),
            (rewrites.with_stand_in(echo, claim), False, None, 0.9),
            (rewrites.with_stand_in(story.repeats[0], claim), False, None, 0.9),
        ):
            if text and random.random() < share:
                cases.append(Case(text, factcheck, matches, disputes))
    return cases


def _real_cases(data: Data, alarms: list[tuple[Example, FactCheck]]) -> list[Case]:
    by_id, posts = {factcheck.id: factcheck for factcheck in data.factchecks}, material.true_posts(data)
    cases = [Case(post.text, factcheck, False) for post, factcheck in alarms]
    for post in posts:
        factcheck = by_id[min(post.gold)]
        is_unsure = may_dispute(post.text, factcheck)
        cases.append(Case(post.text, factcheck, True, None if is_unsure else False))
        if not is_unsure and random.random() < 0.4 and (negated := negate(post.text, factcheck)):
            cases.append(Case(negated, factcheck, True, True))
        # So that sounding like a rumour is not enough.
        if random.random() < 0.25 and not (other := random.choice(posts)).gold & post.gold:
            cases.append(Case(post.text, by_id[min(other.gold)], False))
    return cases
