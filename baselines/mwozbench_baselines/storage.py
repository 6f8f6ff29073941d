"""A run's folder. Every file in it appears whole or not at all."""

import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from mwozbench._errors import MwozbenchError
from mwozbench._files import read_json, replacing, write_json
from mwozbench._predictions.files import metadata_path

from .backbone import with_dropout
from .data import Sequences
from .model import DialogueModel
from .settings import Settings
from .vocabulary import Vocabulary

FORMAT_VERSION = 1


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @staticmethod
    def find(path: Path) -> "RunFolder":
        """One seed's folder, or the folder above it if it has only one."""
        found = [path] if (path / "run.json").exists() else sorted(file.parent for file in path.glob("*/run.json"))
        if len(found) > 1:
            raise MwozbenchError(f"{path} holds several runs. Name one: {', '.join(map(str, found))}.")
        if not found or not RunFolder(found[0]).weights.exists():
            raise MwozbenchError(f"{path} holds no trained model. Give a folder that train-baseline wrote with --out.")
        return RunFolder(found[0])

    @property
    def weights(self) -> Path:
        return self.path / "best.safetensors"

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoint.safetensors"

    @property
    def predictions(self) -> Path:
        return self.path / "predictions.json"

    @property
    def started(self) -> bool:
        return (self.path / "run.json").exists()

    @property
    def finished(self) -> bool:
        return metadata_path(self.predictions).exists()

    def clear(self) -> None:
        """Remove what a run writes, and nothing else."""
        for pattern in ("predictions*.json", "run.json", "*.safetensors"):
            for file in self.path.glob(pattern):
                file.unlink()
        for name in ("backbone", "tensorboard"):
            shutil.rmtree(self.path / name, ignore_errors=True)

    def start(self, model: DialogueModel, record: dict[str, Any]) -> None:
        model.backbone.config.save_pretrained(self.path / "backbone")
        model.sequences.vocabulary.tokenizer.save_pretrained(self.path / "backbone")
        self.write_record({"format_version": FORMAT_VERSION, "settings": asdict(model.sequences.settings), **record})

    def write_record(self, record: dict[str, Any]) -> None:
        write_json(self.path / "run.json", record)

    def record(self) -> dict[str, Any]:
        record = read_json(self.path / "run.json")
        if not isinstance(record, dict) or record.get("format_version") != FORMAT_VERSION:
            raise MwozbenchError(
                f"{self.path / 'run.json'} is not a run of format {FORMAT_VERSION}. Upgrade mwozbench."
            )
        return record

    def settings(self) -> Settings:
        try:
            return Settings(**self.record()["settings"])
        except (KeyError, TypeError) as error:
            raise MwozbenchError(f"The settings in {self.path / 'run.json'} are damaged ({error}).") from None

    def load_model(self, dropout: float | None = None) -> DialogueModel:
        """The best epoch, with no need for the backbone's own files."""
        settings = self.settings()
        transformers.logging.set_verbosity_error()
        try:
            config = transformers.AutoConfig.from_pretrained(self.path / "backbone")
            vocabulary = Vocabulary(transformers.AutoTokenizer.from_pretrained(self.path / "backbone"))
        except (OSError, ValueError) as error:
            raise MwozbenchError(f"{self.path / 'backbone'} is damaged ({error}). Restore it.") from None
        backbone = transformers.AutoModelForSeq2SeqLM.from_config(with_dropout(config, dropout))
        model = DialogueModel(backbone, Sequences(vocabulary, settings))
        load(self.weights, model)
        return model.eval()


def save(path: Path, model: DialogueModel, optimizer: Any = None, progress: dict[str, Any] | None = None) -> None:
    """Weights, optimiser state and progress share one file, so that they can never be of different steps."""
    tensors = {}
    for name, parameter in model.named_parameters():
        tensors[name] = parameter.detach()
        for key, value in optimizer.state.get(parameter, {}).items() if optimizer else ():
            tensors[f"{name}/{key}"] = value
    with replacing(path) as scratch:
        save_file(tensors, scratch, {"format_version": str(FORMAT_VERSION), "progress": json.dumps(progress)})


@torch.no_grad()
def load(path: Path, model: DialogueModel, optimizer: Any = None) -> Any:
    """Returns the progress that was saved."""
    try:
        with safe_open(path, "pt") as file:
            head = model.backbone.lm_head
            if "backbone.lm_head.weight" in file.keys() and head.weight is model.backbone.shared.weight:  # noqa: SIM118
                head.weight = torch.nn.Parameter(head.weight.clone())  # T5 1.1 has a head of its own
            for name, parameter in model.named_parameters():
                parameter.copy_(file.get_tensor(name))
                for key in ("step", "exp_avg", "exp_avg_sq") if optimizer else ():
                    optimizer.state[parameter][key] = file.get_tensor(f"{name}/{key}").to(parameter.device, copy=True)
            return json.loads(file.metadata()["progress"])
    except (SafetensorError, OSError) as error:
        raise MwozbenchError(f"{path} is damaged ({error}). Restore it, or train again with --overwrite.") from None
