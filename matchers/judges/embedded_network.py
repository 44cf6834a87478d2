"""An instruction-tuned T5 as one module for `indexer.conversion`: a prompt in, the logits of its answers out."""

from typing import Any

import torch
from transformers import AutoConfig, AutoTokenizer, T5ForConditionalGeneration

from indexer.conversion import Built

LABELS = ("yes", "no", "true", "false")


class RowScaled(torch.nn.Module):  # type: ignore[misc]
    """The same product, with each token scaled to 1 first: a few of T5's are so large that int8 would zero the rest."""

    def __init__(self, linear: Any) -> None:
        super().__init__()
        self.linear = linear
        self.weight = linear.weight

    def forward(self, states: Any) -> Any:
        scale = states.abs().amax(-1, keepdim=True) + 1e-6
        return self.linear(states / scale) * scale


class FirstAnswerToken(torch.nn.Module):  # type: ignore[misc]
    """Gives a logit for each of `LABELS`."""

    def __init__(self, model: Any, label_tokens: Any) -> None:
        super().__init__()
        self.encoder, self.decoder = model.encoder, model.decoder
        self.register_buffer("label_rows", model.lm_head.weight[label_tokens].detach().clone())
        self.register_buffer("start", model.decoder.embed_tokens.weight[:1].detach().clone())
        for block in self.encoder.block:
            feed_forward = block.layer[-1].DenseReluDense
            feed_forward.wo = RowScaled(feed_forward.wo)
            if model.config.dense_act_fn == "gelu_new":
                feed_forward.act = torch.nn.GELU("tanh")  # the same function, in one step

    def forward(self, ids: Any, mask: Any = None) -> Any:
        prompt = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        state = self._first_decoder_state(prompt, mask)
        return (state[:, None, None] * self.label_rows).sum(-1).logsumexp(-1)

    def _first_decoder_state(self, prompt: Any, mask: Any) -> Any:
        """T5's decoder, for one token: its query is carried to the prompt, and not each prompt token to the query."""
        state = self.start + prompt[:, 0] * 0
        for block in self.decoder.block:
            to_itself, to_prompt, feed_forward = block.layer
            state = state + to_itself.SelfAttention.o(to_itself.SelfAttention.v(to_itself.layer_norm(state)))
            attention = to_prompt.EncDecAttention
            heads, width = attention.n_heads, attention.key_value_proj_dim
            keys, values = (side.weight.view(heads, width, -1) for side in (attention.k, attention.v))
            query = attention.q(to_prompt.layer_norm(state)).view(-1, heads, width).transpose(0, 1)
            # Einsum, because the int8 conversion breaks a plain product with a stack of matrices.
            scores = (prompt @ torch.einsum("hbw,hwd->hbd", query, keys).permute(1, 2, 0)).transpose(1, 2)
            if mask is not None:
                scores = scores.masked_fill(mask[:, None] == 0, -torch.inf)
            attended = (scores.softmax(-1) @ prompt).transpose(0, 1)
            answer = torch.einsum("hbd,hdw->hbw", attended, values.transpose(1, 2).contiguous())
            state = feed_forward(state + attention.o(answer.transpose(0, 1).flatten(1)))
        return self.decoder.final_layer_norm(state)


def build(name: str) -> Built:
    if AutoConfig.from_pretrained(name).model_type != "t5":
        raise ValueError("the embedded judge runs flan-t5 models; serve any other and set CLAIMSTREAM_JUDGE_URL")
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = T5ForConditionalGeneration.from_pretrained(name, attn_implementation="eager")
    label_tokens = [[tokenizer(word)["input_ids"][0] for word in (label, label.title())] for label in LABELS]
    return Built(FirstAnswerToken(model, torch.tensor(label_tokens)), tokenizer, {"labels": LABELS})
