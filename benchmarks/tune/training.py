"""Gradient descent, and LoRA (Hu et al. 2021) on a frozen network, small enough to run on two cores."""

import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

RANK = 8
BATCH = 16
_WARM_UP_STEPS = 20
_REPORTS = 20

Case = TypeVar("Case")


@dataclass(frozen=True)
class LowRank:
    down: torch.nn.Parameter
    up: torch.nn.Parameter
    scale: float
    """Of the layer's own weights, which in T5 differ a hundredfold, so that one learning rate suits all."""


class Adapter:
    def __init__(self, module: torch.nn.Module, wanted: Callable[[str], bool]) -> None:
        module.eval().requires_grad_(False)
        self.layers: dict[str, LowRank] = {}
        for name, layer in module.named_modules():
            if isinstance(layer, torch.nn.Linear) and wanted(name):
                root = layer.in_features**0.5
                self.layers[name] = low_rank = LowRank(
                    torch.nn.Parameter(torch.randn(RANK, layer.in_features) / root),
                    torch.nn.Parameter(torch.zeros(layer.out_features, RANK)),
                    float(layer.weight.std()) * root,
                )
                layer.register_forward_hook(partial(_adapted, low_rank))

    def train(
        self, batches: Sequence[list[Case]], losses: Callable[[list[Case]], torch.Tensor], rate: float, kept: float = 1
    ) -> None:
        """Only the share `kept` of the change stays."""
        parameters = [tensor for each in self.layers.values() for tensor in (each.down, each.up)]
        before = [tensor.detach().clone() for tensor in parameters]
        descend(parameters, batches, losses, rate)
        for tensor, start in zip(parameters, before, strict=True):
            tensor.data = start.lerp(tensor.data, kept)

    def save(self, path: Path) -> None:
        arrays = {f"{name}.down": each.down * each.scale for name, each in self.layers.items()}
        arrays |= {f"{name}.up": each.up for name, each in self.layers.items()}
        np.savez_compressed(path, **{name: array.detach().half().numpy() for name, array in arrays.items()})


def descend(
    parameters: list[torch.nn.Parameter],
    batches: Sequence[list[Case]],
    losses: Callable[[list[Case]], torch.Tensor],
    rate: float,
) -> None:
    """`losses` gives a few terms, which are summed."""
    optimiser = torch.optim.AdamW(parameters, rate)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / _WARM_UP_STEPS, 1 - step / len(batches))
    )
    started, history = time.perf_counter(), []
    for step, batch in enumerate(batches, 1):
        terms = losses(batch)
        terms.sum().backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        history.append(terms.detach().numpy())
        if len(history) * _REPORTS >= len(batches):
            minutes = (time.perf_counter() - started) / 60
            print(
                f"step {step} of {len(batches)}, {minutes:.1f} min, losses {np.mean(history, 0).round(3)}", flush=True
            )
            history.clear()


def _adapted(low_rank: LowRank, _layer: object, given: tuple[torch.Tensor], output: torch.Tensor) -> torch.Tensor:
    return output + (given[0] @ low_rank.down.T * low_rank.scale) @ low_rank.up.T


def batched(cases: Sequence[Case], length: Callable[[Case], int]) -> list[list[Case]]:
    """Batches of like length, in random order."""
    ordered = sorted(cases, key=lambda case: length(case) + 4 * random.random())
    batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    random.shuffle(batches)
    return batches


def padded(sequences: Sequence[list[int]]) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their mask. Both models pad with token 0."""
    ids = pad_sequence([torch.tensor(each) for each in sequences], batch_first=True)
    return ids, (ids != 0).long()
