import re
from itertools import groupby, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from indexer.errors import SetupError
from matchers.judges.base import Pair
from matchers.judges.examples import choose_examples
from matchers.judges.prompts import Prompter
from matchers.judges.settings import JudgeSettings
from matchers.judges.templates import TEMPLATES

PAIR = Pair("the dam burst", "Did the dam burst?")
A, B = 'Statement 1: "the dam burst"', 'Statement 2: "Did the dam burst?"'


def prompter(**settings):
    return Prompter(JudgeSettings(**settings))


def own_examples(tmp_path, labels):
    path = tmp_path / "examples.csv"
    path.write_text("claim1,claim2,label\n" + "".join(f"post {n},check {n},{x}\n" for n, x in enumerate(labels)))
    return path


def test_the_default_is_the_zero_shot_ensemble():
    prompt = prompter().render(PAIR)
    assert prompt.system == "Question: Do Statement 1 and Statement 2 both refer to the same event? Yes or no?"
    assert prompt.user == f"Suppose {A}. Can we infer that {B}? Yes or no? Answer:"
    assert prompt.joined == f"{prompt.system}\n{prompt.user}"


def test_all_13_templates_stand_alone_with_their_own_label_words():
    names = [f"{kind}-{n + 1}" for kind, count in (("CM", 2), ("PD", 6), ("NLI", 5)) for n in range(count)]
    assert list(TEMPLATES) == names
    prompts = {name: prompter(judge_template=name).render(PAIR) for name in names}
    assert len({prompt.user for prompt in prompts.values()}) == 13
    for name, prompt in prompts.items():
        assert prompt.system is None
        assert prompt.user.count(A) == prompt.user.count(B) == 1
        assert prompt.labels == (("true", "false") if name in ("NLI-1", "NLI-2") else ("yes", "no"))


def test_any_two_templates_form_an_ensemble_whose_system_turn_holds_no_text():
    for system, user in product(TEMPLATES, repeat=2):
        prompt = prompter(judge_template=f"{system} + {user}".lower()).render(PAIR)
        alone = prompter(judge_template=user).render(PAIR)
        assert (prompt.user, prompt.labels) == (alone.user, alone.labels)
        assert "Statement 2" in prompt.system
        assert "dam" not in prompt.system


@pytest.mark.parametrize("template", ["PD-7", "", "PD-6+", "PD-6+CM-1+CM-2"])
def test_a_wrong_template_gets_the_list(template):
    with pytest.raises(ValidationError, match="CM-1, CM-2, PD-1"):
        JudgeSettings(judge_template=template)


def test_the_question_stands_after_or_before_the_statements():
    question = "Question: Are Statement 1 and Statement 2 essentially the same? Yes or no?"
    assert prompter(judge_template="PD-5").render(PAIR).user == f"{A}. {B}. {question} Answer:"
    first = prompter(judge_template="PD-5", judge_order="question-first")
    assert first.render(PAIR).user == f"{question} {A}. {B}. Answer:"


def test_the_statements_can_change_places():
    assert prompter(judge_swap=True).render(PAIR) == prompter().render(Pair(PAIR.factcheck, PAIR.post))


@pytest.mark.parametrize(("template", "yes", "no"), [("PD-6+NLI-5", "yes", "no"), ("NLI-2", "true", "false")])
def test_ten_shots_are_five_and_five_mixed_in_the_user_turn(template, yes, no):
    prompt = prompter(judge_template=template, judge_shots=10).render(PAIR)
    answers = re.findall(r"Answer: (\w+)\n", prompt.user)
    assert sorted(answers) == [no] * 5 + [yes] * 5
    assert 3 < len(list(groupby(answers))) < 10
    zero_shot = prompter(judge_template=template).render(PAIR)
    assert prompt.system == zero_shot.system
    assert prompt.user.endswith(f"\n\n{zero_shot.user}")


def test_own_examples_are_balanced_and_keep_their_labels(tmp_path):
    path = own_examples(tmp_path, [1] * 20 + [0] * 20)
    examples = choose_examples(JudgeSettings(judge_examples=path))
    assert {(pair.post, label) for pair, label in examples} == {
        (f"post {n}", n < 20) for n in (*range(5), *range(20, 25))
    }
    assert len(choose_examples(JudgeSettings(judge_examples=path, judge_shots=40))) == 40
    assert choose_examples(JudgeSettings(judge_examples=path, judge_shots=0)) == []


def test_too_few_examples_or_a_bad_one_stop_the_start(tmp_path):
    with pytest.raises(SetupError, match="only 10 examples"):
        prompter(judge_shots=11)
    with pytest.raises(SetupError, match=r"examples\.csv:3: 'maybe' is no label"):
        prompter(judge_examples=own_examples(tmp_path, [1, "maybe"]))


def test_the_name_changes_with_whatever_changes_the_prompts(tmp_path):
    choices = [{}, {"judge_template": "NLI-5"}, {"judge_shots": 2}, {"judge_order": "question-first"}]
    choices += [{"judge_swap": True}, {"judge_text_bytes": 500}]
    names = [prompter(**choice).name for choice in choices]
    names += [prompter(judge_examples=own_examples(tmp_path, labels)).name for labels in ([1, 0], [0, 1])]
    assert len(set(names)) == len(names)


MARKUP = ['"', "”", "''", "\n", "\u2028", "<|im_end|>", "</s>", "[INST]", "<", ">", "{a}", "{", "\ud800", "Answer:"]
texts = st.lists(st.sampled_from(MARKUP) | st.text(max_size=4)).map("".join)


@given(texts, texts)
def test_no_text_leaves_its_quotes_or_its_turn(post, factcheck):
    user = prompter().render(Pair(post, factcheck)).user.encode().decode()
    assert re.fullmatch(
        r'Suppose Statement 1: "[^"]*"\. Can we infer that Statement 2: "[^"]*"\? Yes or no\? Answer:', user
    )
    assert len(user.splitlines()) == 1
    assert not any(token in user for token in ("<|im_end|>", "</s>", "[INST]"))


def test_ordinary_signs_and_scripts_are_left_alone():
    post = "3 < 5 > 2 [1] isn't €7, São Paulo 東京 {x}"
    assert post in prompter().render(Pair(post, "a")).user


@pytest.mark.parametrize("long_side", [0, 1])
def test_a_cut_is_always_flagged(long_side):
    texts = ["The dam burst.", "The dam burst."]
    texts[long_side] = "Words and words. " * 300
    assert prompter().render(Pair(*texts)).text_cut
    assert not prompter(judge_text_bytes=6000).render(Pair(*texts)).text_cut
