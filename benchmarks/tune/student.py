"""The screen's transformer. It learns how much each token counts in its context, and what the sum still lacks."""

import torch
from torch import nn
from torch.nn import functional

from indexer.embedding import MAX_TOKENS

WIDTH = 160
LAYERS = 2
HEADS = 4
_PLACES = 64
"""Later tokens share the last place's vector."""
_INPUT_GAIN, _CORRECTION_GAIN, _WEIGHT_GAIN = 6.0, 0.05, 0.3


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.to_heads = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.from_heads = nn.Linear(WIDTH, WIDTH)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def forward(self, states: torch.Tensor, texts: int) -> torch.Tensor:
        heads = self.to_heads(states).view(texts, -1, 3 * HEADS, WIDTH // HEADS).transpose(1, 2)
        query, key, value = heads.split(HEADS, 1)
        attended = (query @ key.transpose(2, 3) * (WIDTH // HEADS) ** -0.5).softmax(-1) @ value
        states = states + self.from_heads(attended.transpose(1, 2).reshape(texts, -1, WIDTH))
        return states + self.feed_forward(states)


class Student(nn.Module):
    """Takes the token vectors of texts of one length, so nothing is padded."""

    def __init__(self, dimensions: int) -> None:
        super().__init__()
        self.narrow = nn.Linear(dimensions, WIDTH)
        self.places = nn.Embedding(_PLACES, WIDTH, _weight=0.05 * torch.randn(_PLACES, WIDTH))
        self.register_buffer("order", torch.arange(MAX_TOKENS).clamp(max=_PLACES - 1))
        self.neighbours = nn.Linear(3 * WIDTH, WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.weigh, self.correct = nn.Linear(WIDTH, 1), nn.Linear(WIDTH, dimensions)
        for tensor in (*self.weigh.parameters(), *self.correct.parameters()):
            nn.init.zeros_(tensor)  # it starts as the plain sum

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        states = self.narrow(vectors * _INPUT_GAIN) + self.places(self.order[: vectors.shape[1]])
        edged = functional.pad(states, (0, 0, 1, 1))
        states = states + self.neighbours(torch.cat([edged[:, :-2], states, edged[:, 2:]], -1)).relu()
        for layer in self.layers:
            states = layer(states, len(vectors))
        weights = (_WEIGHT_GAIN * self.weigh(states)).transpose(1, 2).softmax(-1)
        return functional.normalize((weights @ vectors + _CORRECTION_GAIN * self.correct(weights @ states))[:, 0])
