"""Prepares a network for int8, which has one scale for a whole input and so is ruined by a few huge channels.

Each linear layer's input is centred and its large channels are shrunk, while its weights make up for both. The
result is the same in float32, and int8's error about halves. The idea is SmoothQuant's (Xiao et al. 2023).
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch

SAMPLE_TEXTS = (
    "BREAKING: the city will close all 14 public pools on Friday, says mayor. Share before they delete this!",
    "lol my cat just knocked the tv over and i can't even be mad 😂 #mondays @neighbour",
    "Did a Senator Vote to Cut School Lunches? A meme misreads a procedural vote taken in March 2019.",
    "A photograph shows a shark swimming along a flooded motorway after a hurricane.",
    "Drinking hot water every 15 minutes does not kill a virus, doctors say; the message is a hoax.",
    "WHY IS NOBODY TALKING ABOUT THIS??? $3.5 billion gone and not one arrest...",
    "We are sorry to announce that our last three stores will shut at the end of the year. Thank you for everything.",
    'Suppose Statement 1: "they banned straws again". Can we infer that Statement 2: "Straws are banned."? Yes or no?',
    "Una imagen muestra a miles de personas en la plaza, pero fue tomada en 2012.",
    "great game last night, see you all Saturday",
)


@torch.no_grad()  # type: ignore[untyped-decorator]
def balance(module: Any, sequences: Sequence[Any]) -> None:
    inputs: dict[Any, list[Any]] = defaultdict(list)
    watchers = [
        layer.register_forward_pre_hook(lambda layer, given: inputs[layer].append(given[0].flatten(0, -2)))
        for layer in module.modules()
        if isinstance(layer, torch.nn.Linear)
    ]
    for ids in sequences:
        module(ids)
    for watcher in watchers:
        watcher.remove()
    for layer, seen in inputs.items():
        rows = torch.cat(seen)
        centre = rows.mean(0)
        reach = (rows - centre).abs().amax(0)
        if reach.median() > 0:
            scale = (reach / reach.median()).clamp(min=1).sqrt()
            layer.bias = torch.nn.Parameter(layer.weight @ centre + (0 if layer.bias is None else layer.bias))
            layer.weight = torch.nn.Parameter(layer.weight * scale)
            layer.register_forward_pre_hook(partial(_levelled, centre, 1 / scale))


def _levelled(centre: Any, factor: Any, _layer: Any, given: tuple[Any]) -> Any:
    return (given[0] - centre) * factor
