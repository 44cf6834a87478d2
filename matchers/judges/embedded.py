"""The default judge: a local flan-t5, scored by the log-odds of its label words."""

from collections.abc import Sequence

import orjson
from tokenizers import Tokenizer

from indexer.networks import Recipe, Runtime, converted, open_network
from matchers import fitted
from matchers.judges.base import Pair, Ruling
from matchers.judges.prompts import Prompter
from matchers.judges.settings import JudgeSettings
from matchers.numbers import with_numbers_of

BUILDER = "matchers.judges.embedded_network"
DEFAULT_MODEL = "google/flan-t5-base"
TEXT_BYTES = 700
"""Two such texts fill the 512 tokens that flan-t5 was trained on."""


class EmbeddedJudge:
    """Tuned for claims, unless a model is named or the prompt is not the one that it was tuned on."""

    remote = False

    def __init__(self, settings: JudgeSettings, runtime: Runtime = "auto") -> None:
        text_bytes = min(settings.judge_text_bytes, TEXT_BYTES)
        self._prompter = Prompter(settings.model_copy(update={"judge_text_bytes": text_bytes}))
        self._is_tuned = not settings.judge_model and self._prompter.name == fitted.TUNED_PROMPT
        adapter = fitted.JUDGE_ADAPTER if self._is_tuned else None
        recipe = Recipe(BUILDER, settings.judge_model or DEFAULT_MODEL, adapter)
        folder = converted(recipe, runtime)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._network = open_network(recipe, runtime)
        self._labels: list[str] = orjson.loads((folder / "facts.json").read_bytes())["labels"]
        self.name = fitted.JUDGE_NAME if self._is_tuned else f"{recipe.model}, {self._prompter.name}"

    def judge(self, pairs: Sequence[Pair]) -> list[Ruling]:
        if not pairs:
            return []
        if self._is_tuned:  # it would take the same claim with another number for another claim
            pairs = [Pair(pair.post, with_numbers_of(pair.post, pair.factcheck)) for pair in pairs]
        prompts = [self._prompter.render(pair) for pair in pairs]
        sequences = [each.ids for each in self._tokenizer.encode_batch_fast([each.joined for each in prompts])]
        rulings = []
        for prompt, ids, row in zip(prompts, sequences, self._network.run(sequences).tolist(), strict=True):
            logits = dict(zip(self._labels, row, strict=True))
            log_odds = logits[prompt.labels[0]] - logits[prompt.labels[1]]
            # The tuning teaches it to give the stance by the two labels that the question leaves free.
            disputes = logits["false"] - logits["true"] if self._is_tuned else None
            answer = prompt.labels[log_odds <= 0]
            rulings.append(Ruling(log_odds > 0, log_odds, answer, None, prompt.text_cut, len(ids), disputes))
        return rulings
