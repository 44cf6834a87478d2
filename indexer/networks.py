"""Runs a transformer on token ids: as int8 ONNX on the CPU, or through torch on a GPU."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Literal, Protocol

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from platformdirs import user_cache_path

from indexer.errors import SetupError

Floats = NDArray[np.float32]
Runtime = Literal["auto", "int8", "float32", "torch"]

CONVERSION_VERSION = 2
GPU_BATCH = 64


@dataclass(frozen=True, slots=True)
class Recipe:
    builder: str
    """The module whose `build` turns the model into one network."""
    model: str
    adapter: Path | None = None
    """Low-rank changes to the model's weights."""


class Network(Protocol):
    def run(self, sequences: Sequence[Sequence[int]]) -> Floats:
        """One row of output for each sequence of token ids."""


def converted(recipe: Recipe, runtime: Runtime) -> Path:
    """The cached folder with the network and its tokenizer; downloads and converts the model when it is missing."""
    precision = "float32" if runtime == "float32" else "int8"
    local = Path(recipe.model).expanduser()
    model = str(local) if local.is_dir() else recipe.model
    files = sorted((str(p), p.stat().st_mtime_ns) for p in local.resolve().iterdir()) if local.is_dir() else model
    source = repr((recipe.builder, files, CONVERSION_VERSION)).encode()
    key = blake2b(source + (recipe.adapter.read_bytes() if recipe.adapter else b""), digest_size=6).hexdigest()
    folder = user_cache_path("claimstream", ensure_exists=True) / f"{local.name}-{precision}-{key}"
    if not folder.exists():
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                _convert(Recipe(recipe.builder, model, recipe.adapter), precision, folder)
    return folder


def _convert(recipe: Recipe, precision: str, folder: Path) -> None:
    model, adapter = recipe.model, str(recipe.adapter or "")
    print(f"Fetching {model} and converting it, once, into {folder.parent}", file=sys.stderr)
    partial = Path(f"{folder}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    # In a process of its own, so that the gigabytes that torch takes go back to the system.
    arguments = [recipe.builder, model, adapter, precision, str(partial)]
    command = [sys.executable, "-P", "-m", "indexer.conversion", *arguments]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode:
        shutil.rmtree(partial)
        cause = (result.stdout.strip().splitlines() or [f"the conversion ended with code {result.returncode}"])[-1]
        raise SetupError(f"Cannot load the model {model}: check its name and the way to huggingface.co ({cause})")
    partial.rename(folder)


def open_network(recipe: Recipe, runtime: Runtime) -> Network:
    if runtime == "torch" or (runtime == "auto" and _has_gpu()):
        return TorchNetwork(recipe)
    return OnnxNetwork(converted(recipe, runtime) / "model.onnx")


@cache
def _has_gpu() -> bool:
    if not shutil.which("nvidia-smi"):  # spares the seconds that importing torch takes
        return False
    import torch

    return bool(torch.cuda.is_available())


@cache
def _cores() -> ThreadPoolExecutor:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return ThreadPoolExecutor(count, thread_name_prefix="model")


class OnnxNetwork:
    """Runs each sequence alone, one to a core.

    Nothing is padded, and since int8 scales are taken over a whole input, this is also what keeps a text's result
    independent of its batch.
    """

    def __init__(self, path: Path) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every input length
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            path,
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # the fused step is slower than its parts
        )
        self._input = self._session.get_inputs()[0].name

    def run(self, sequences: Sequence[Sequence[int]]) -> Floats:
        return np.concatenate(list(_cores().map(self.run_one, sequences)))

    def run_one(self, tokens: Sequence[int] | Floats) -> Floats:
        """In the caller's thread, on ids or on vectors."""
        output: Floats = self._session.run(None, {self._input: np.array([tokens])})[0]
        return output


class TorchNetwork:
    """Runs the unconverted model in batches of like length, on the GPU when there is one."""

    def __init__(self, recipe: Recipe) -> None:
        from indexer.conversion import build

        self._device = "cuda" if _has_gpu() else "cpu"
        self._module = build(recipe).module.to(self._device).eval()

    def run(self, sequences: Sequence[Sequence[int]]) -> Floats:
        import torch
        from torch.nn.utils.rnn import pad_sequence

        order = np.argsort([len(ids) for ids in sequences], kind="stable")
        outputs = []
        for start in range(0, len(order), GPU_BATCH):
            rows = [torch.tensor(sequences[i]) for i in order[start : start + GPU_BATCH]]
            ids = pad_sequence(rows, batch_first=True).to(self._device)
            mask = pad_sequence([torch.ones_like(row) for row in rows], batch_first=True).to(self._device)
            with torch.inference_mode():
                outputs.append(self._module(ids, mask).float().cpu().numpy())
        result: Floats = np.concatenate(outputs)[np.argsort(order)]
        return result
