"""Files of tensors: a model's weights, and checkpoints, which also hold the optimiser and the progress."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from mwozbench.core.errors import MwozbenchError, some
from mwozbench.core.files import replacing

from .averaging import Average
from .interface import AnyBaseline
from .records import Progress

Tensors = dict[str, torch.Tensor]

_AVERAGE = "average"
_BACKBONE = "backbone."


def save(
    path: Path,
    model: AnyBaseline,
    optimizer: torch.optim.Optimizer | None = None,
    progress: Progress | None = None,
    average: Average | None = None,
) -> None:
    """All parts share one file, so that they can never be of different steps."""
    tensors = _stored_buffers(model)
    for name, parameter in model.named_parameters():
        tensors[name] = parameter.detach()
        for key, value in optimizer.state.get(parameter, {}).items() if optimizer else ():
            tensors[f"{name}/{key}"] = value
        if average:
            tensors[f"{name}/{_AVERAGE}"] = average.weights[name]
    _write(path, tensors, msgspec.json.encode(progress).decode())


def copy_for_transformers(source: Path, target: Path, rename: bool) -> None:
    """With `rename`, the backbone's weights get the names that `from_pretrained` looks for."""
    tensors, progress = _read(source)
    _write(
        target, {name.removeprefix(_BACKBONE if rename else ""): tensor for name, tensor in tensors.items()}, progress
    )


def load(
    path: Path, model: AnyBaseline, optimizer: torch.optim.Optimizer | None = None, average: Average | None = None
) -> Progress | None:
    tensors, progress = _read(path)
    _restore(model, {name: tensor for name, tensor in tensors.items() if "/" not in name}, path)
    for stored, tensor in tensors.items():
        name, _, key = stored.partition("/")
        if optimizer and key and key != _AVERAGE:
            optimizer.state[model.get_parameter(name)][key] = tensor.to(model.device, copy=True)
    for name, weights in average.weights.items() if average else ():
        weights.copy_(tensors.get(f"{name}/{_AVERAGE}", tensors[name]))
    with _naming_damage(path):
        found: Progress | None = msgspec.json.decode(progress, type=Progress | None)
    return found


@torch.no_grad()
def _restore(model: AnyBaseline, tensors: Tensors, path: Path) -> None:
    """Every parameter must be in the file, and every tensor of the file in the model."""
    known = model.state_dict().keys()
    tensors = {
        _BACKBONE + name if name not in known and _BACKBONE + name in known else name: tensor
        for name, tensor in tensors.items()
    }
    _untie(model, tensors)
    parameters = dict(model.named_parameters())
    own: Tensors = _stored_buffers(model) | parameters
    unfit = [name for name, tensor in tensors.items() if name not in own or own[name].shape != tensor.shape]
    if unfit := unfit + [name for name in parameters if name not in tensors]:
        raise MwozbenchError(
            f"The weights in {path} do not fit {type(model).__name__}: they differ in {some(unfit, 3)}. "
            "Use the class as it was when the run was trained."
        )
    for name, tensor in tensors.items():
        own[name].copy_(tensor)


def _untie(model: AnyBaseline, tensors: Tensors) -> None:
    """Separates tied parameters that the file has apart. Flan-T5's configuration does not say that its head is."""
    first_names = dict(model.named_parameters())
    for name, parameter in list(model.named_parameters(remove_duplicate=False)):
        if name in tensors and name not in first_names:
            owner, _, attribute = name.rpartition(".")
            separate = torch.nn.Parameter(parameter.detach().clone(), parameter.requires_grad)
            model.get_submodule(owner).register_parameter(attribute, separate)


def _stored_buffers(model: AnyBaseline) -> Tensors:
    persistent = model.state_dict().keys()
    return {name: buffer for name, buffer in model.named_buffers() if name in persistent}


def _write(path: Path, tensors: Tensors, progress: str) -> None:
    with replacing(path, overwrite=True) as scratch:
        scratch.touch()
        usual = scratch.stat().st_mode  # safetensors makes files that only their owner can read
        staged = _staging_folder(path) / path.name
        staged.parent.mkdir()
        try:
            contiguous = {name: tensor.contiguous() for name, tensor in tensors.items()}
            save_file(contiguous, staged, {"format": "pt", "format_version": "1", "progress": progress})
            staged.replace(scratch)
        except SafetensorError as error:
            raise MwozbenchError(
                f"Could not write {path} ({error}). If the disk is full, make room. "
                "Earlier files are whole, and a run goes on from its checkpoint with --resume."
            ) from None
        finally:
            remove_unfinished(path)
        scratch.chmod(usual)


def _staging_folder(path: Path) -> Path:
    """safetensors first writes under a random name. Only in a folder of ours can that be told from a user's file."""
    return path.with_name(f".{path.name}.saving")


def remove_unfinished(path: Path) -> None:
    """What is left of a save that did not end, which can be as large as the file. No other process may be saving."""
    shutil.rmtree(_staging_folder(path), ignore_errors=True)


def _read(path: Path) -> tuple[Tensors, str]:
    with _naming_damage(path), safe_open(path, "pt") as file:
        return {name: file.get_tensor(name) for name in file.keys()}, (file.metadata() or {})["progress"]  # noqa: SIM118


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (SafetensorError, OSError, KeyError, msgspec.MsgspecError) as error:
        raise MwozbenchError(f"{path} is damaged ({error}). Restore it, or train again with --overwrite.") from None
