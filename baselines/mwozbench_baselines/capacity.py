"""Whether a run fits the memory and the disk, and how much memory is left for its passes."""

import math
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import torch

from mwozbench.core.errors import MwozbenchError

from .console import say
from .interface import AnyBaseline
from .machine import pick_dtype
from .memory import release_freed

_GIB = 2**30
_RESERVE = _GIB // 2
"""For the examples, the scorer and the libraries' own buffers."""
_USABLE = 0.8
"""The share of the spare memory that passes may fill. An allocator loses the rest between its blocks."""
_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


class Needs(NamedTuple):
    """In bytes."""

    weights: int
    training: int
    """Gradients, the optimiser and copies of the weights, however small the passes are."""
    smallest_pass: int
    checkpoint: int

    @property
    def memory(self) -> int:
        return self.weights + self.training + math.ceil(self.smallest_pass / _USABLE) + _RESERVE

    @property
    def disk(self) -> int:
        """An old checkpoint stays until the new one is whole."""
        return self.weights + 2 * self.checkpoint


def needs_of(model: AnyBaseline, device: torch.device, processes: int = 1) -> Needs:
    sizes = [(parameter.nbytes, parameter.requires_grad) for parameter in model.parameters()]
    weights, trainable = sum(size for size, _ in sizes), sum(size for size, trained in sizes if trained)
    moments, average = 2 * trainable, weights if model.settings.average_steps else 0
    gradients = trainable + 2 * max(size for size, _ in sizes)  # a shared weight's gradient is summed from parts
    halves = 0 if pick_dtype(model.settings.precision, device) == torch.float32 else weights // 2
    buckets = trainable if processes > 1 else 0
    passing = max(gradients + halves, model.decoding_copy_bytes(device))  # there are no gradients while dev is decoded
    return Needs(
        weights, moments + average + buckets + passing, model.smallest_pass_bytes(), weights + moments + average
    )


def fit_training(model: AnyBaseline, device: torch.device, processes: int = 1) -> None:
    """Says how much memory the model needs, refuses if that is not free, and gives it the rest. It is on the CPU."""
    needs, free = needs_of(model, device, processes), free_memory(device)
    held = psutil.Process().memory_info().rss if device.type == "cpu" else 0
    program = max(held - needs.weights, 0)
    needed, available = needs.memory + program, free + held
    memory = "memory" if device.type == "cpu" else "GPU memory"
    say(f"Training needs about {_size(needed)} of {memory}, and {_size(available)} is free.")
    if needed > available:
        changes = ["take a smaller model or preset", "train a LoRA (docs/changing-a-baseline.md)"]
        changes += ["leave out --average-steps"] if model.settings.average_steps else []
        changes += ["use --device cpu"] if device.type != "cpu" else []
        raise MwozbenchError(
            f"The run does not fit, even in the smallest passes. Free {_size(needed - available)} more, "
            f"or {', or '.join(changes)}."
        )
    model.spare_memory = needs.smallest_pass + _USABLE * (available - needed)


def require_disk(model: AnyBaseline, folder: Path, replaced: Iterable[Path]) -> None:
    needed = needs_of(model, model.device).disk
    free = shutil.disk_usage(folder).free + sum(file.stat().st_size for file in replaced if file.exists())
    say(f"Its checkpoints need {_size(needed)} of disk, and {_size(free)} is free.")
    if needed > free:
        raise MwozbenchError(f"{folder} has no room for the checkpoints. Make room, or give --out on another disk.")


def fit_decoding(model: AnyBaseline) -> None:
    """For a model that is on its device, and will not be trained."""
    spare = free_memory(model.device) - model.decoding_copy_bytes(model.device) - _RESERVE
    model.spare_memory = _USABLE * max(spare, _RESERVE // 2)


def free_memory(device: torch.device) -> int:
    """What this process can still take, in bytes."""
    release_freed()
    if device.type == "cuda":
        torch.cuda.empty_cache()
        return torch.cuda.mem_get_info(device)[0]
    if device.type == "mps":
        return torch.mps.recommended_max_memory() - torch.mps.driver_allocated_memory()
    shared = min([psutil.virtual_memory().available, *_left_in_cgroups()])
    return min([shared // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - _mapped_files(), *_left_under_ulimit()])


def _mapped_files() -> int:
    """Linux counts these pages as free. But they are this process's code and pretrained weights, which it needs."""
    return psutil.Process().memory_info().shared if psutil.LINUX else 0


def _left_in_cgroups() -> Iterator[int]:
    """Containers and cluster jobs are limited this way. The limit can be on any group above the process's own."""
    with suppress(OSError):
        for line in _OWN_CGROUPS.read_text().splitlines():
            _, controller, own = line.split(":", 2)
            limit, used = ("memory.limit_in_bytes", "total_rss") if controller else ("memory.max", "anon")
            for group in (Path(own), *Path(own).parents) if controller in ("", "memory") else ():
                folder = _CGROUPS / controller / group.relative_to("/")
                with suppress(OSError, ValueError, KeyError):  # no such group, or no limit on it
                    counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                    yield int((folder / limit).read_text()) - int(counts[used])


def _left_under_ulimit() -> Iterator[int]:
    if psutil.LINUX:
        process = psutil.Process()
        used = process.memory_info()
        for resource, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(resource)[0]) != psutil.RLIM_INFINITY:
                yield limit - taken


def _size(size: float) -> str:
    return f"{size / _GIB:,.1f} GiB" if size >= _GIB / 10 else f"{math.ceil(size / 2**20)} MiB"
