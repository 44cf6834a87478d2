import numpy as np
import pytest

from indexer.embedding import load_embedder
from indexer.errors import SetupError
from matchers import fitted
from matchers.judges.base import KNOWN_PAIR, Pair
from matchers.judges.embedded import EmbeddedJudge
from matchers.judges.prompts import Prompter
from matchers.judges.settings import JudgeSettings
from tests.fixtures.demo_index import hard_cases

SMALL = JudgeSettings(judge_model="google/flan-t5-small")
PAIRS = [KNOWN_PAIR, Pair("I had soup.", "The volcano erupted on Tuesday and ash covered three towns.")]


def test_the_default_judge_tells_a_paraphrase_from_another_topic(embedded_judge):
    same, other = embedded_judge.judge(PAIRS)
    assert (same.match, other.match) == (True, False)


def test_the_default_judge_tells_whose_deed_it_is_and_who_denies_it(embedded_judge):
    claim = "Governor Ashby was born in Norway."
    texts = ["Ashby was born in Norway!", "Ashby was not born in Norway.", "Governor Ashby's father was born in Norway"]
    repeat, denial, relative = embedded_judge.judge([Pair(text, claim) for text in texts])
    assert (repeat.match, denial.match, relative.match) == (True, True, False)
    assert repeat.disputes < 0 < denial.disputes


def test_a_named_model_is_run_as_published():
    judge = EmbeddedJudge(SMALL)
    assert "tuned" not in judge.name
    assert judge.judge(PAIRS)[0].disputes is None


def test_the_shortened_decoder_gives_the_odds_of_the_whole_model():
    """Through torch, in a padded batch, as on a GPU."""
    import torch
    from transformers import AutoTokenizer, T5ForConditionalGeneration

    tokenizer = AutoTokenizer.from_pretrained(SMALL.judge_model)
    model = T5ForConditionalGeneration.from_pretrained(SMALL.judge_model)
    yes, no = ([tokenizer(word).input_ids[0] for word in words] for words in (("yes", "Yes"), ("no", "No")))
    for pair, ruling in zip(PAIRS, EmbeddedJudge(SMALL, "torch").judge(PAIRS), strict=True):
        ids = tokenizer(Prompter(SMALL).render(pair).joined, return_tensors="pt").input_ids
        logits = model(input_ids=ids, decoder_input_ids=torch.zeros(1, 1, dtype=torch.long)).logits[0, 0].detach()
        assert ruling.log_odds == pytest.approx(float(logits[yes].logsumexp(0) - logits[no].logsumexp(0)), abs=1e-3)


@pytest.mark.parametrize("adapter", [None, fitted.POST_ADAPTER])
def test_int8_moves_an_embedding_far_less_than_texts_differ(adapter):
    texts = [case["text"] for case in hard_cases("same_person", "denial")]
    small, exact = (load_embedder(fitted.EMBEDDING_MODEL, way, adapter).embed_posts(texts) for way in ("int8", "torch"))
    assert np.linalg.norm(small - exact) < 0.11 * np.linalg.norm(exact - exact.mean(0))


def test_an_adapter_changes_the_model_and_leaves_the_plain_one_alone():
    plain, tuned = (load_embedder(fitted.EMBEDDING_MODEL, "int8", each) for each in (None, fitted.POST_ADAPTER))
    assert 0.8 < plain.embed_posts([PAIRS[0].post])[0] @ tuned.embed_posts([PAIRS[0].post])[0] < 0.999


def test_a_folder_that_is_no_model_is_named_in_one_line(tmp_path):
    with pytest.raises(SetupError, match=f"Cannot load the model {tmp_path}"):
        EmbeddedJudge(JudgeSettings(judge_model=str(tmp_path)))
