"""Turns a Hugging Face model into the files that `indexer.networks` runs. The only place that needs torch on a CPU."""

import logging
import sys
import warnings
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import orjson
import torch

from indexer.balancing import SAMPLE_TEXTS, balance
from indexer.networks import Recipe


@dataclass(frozen=True)
class Built:
    module: Any
    """Takes token ids and an optional mask; gives one row for each sequence."""
    tokenizer: Any
    facts: dict[str, Any] = field(default_factory=dict)
    """What running the model needs to know about it."""


def build(recipe: Recipe) -> Built:
    built: Built = import_module(recipe.builder).build(recipe.model)
    if recipe.adapter:
        with np.load(recipe.adapter) as arrays, torch.no_grad():
            for layer in {name.rpartition(".")[0] for name in arrays}:
                up, down = (torch.from_numpy(arrays[f"{layer}.{side}"]).float() for side in ("up", "down"))
                built.module.get_submodule(layer).weight.add_(up @ down)
    return built


def export(built: Built, precision: str, folder: Path) -> None:
    built.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "facts.json").write_bytes(orjson.dumps(built.facts))
    samples = [torch.tensor([ids]) for ids in built.tokenizer(list(SAMPLE_TEXTS))["input_ids"]]
    module = built.module.eval()
    if precision == "int8":
        balance(module, samples)
        write_int8(module, samples[0], folder / "model.onnx")
    else:
        write_onnx(module, samples[0], folder / "model.onnx")


def write_onnx(module: Any, sample: Any, path: Path) -> None:
    """For one sequence at a time, of any length."""
    torch.onnx.export(module, (sample,), str(path), input_names=["tokens"], dynamic_axes={"tokens": [1]}, dynamo=False)


def write_int8(module: Any, sample: Any, path: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic

    with TemporaryDirectory(dir=path.parent) as scratch:
        write_onnx(module, sample, exact := Path(scratch) / "model.onnx")
        # Seven-bit weights: processors without VNNI overflow on eight, and all should give the same scores.
        quantize_dynamic(exact, path, ["MatMul"], per_channel=True, reduce_range=True)


if __name__ == "__main__":
    builder_name, model_name, adapter, wanted_precision, target = sys.argv[1:]
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    try:
        wanted = Recipe(builder_name, model_name, Path(adapter) if adapter else None)
        export(build(wanted), wanted_precision, Path(target))
    except Exception as error:  # the parent turns this line into its message
        print(f"{type(error).__name__}: {error}".splitlines()[0])
        sys.exit(1)
