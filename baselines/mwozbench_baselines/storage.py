"""A run's folder. Every file in it appears whole or not at all, and only files that a run wrote are ever removed."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import torch

from mwozbench.core.choices import SPLITS
from mwozbench.core.errors import MwozbenchError, require_choice
from mwozbench.core.files import locked_folder, write_bytes, write_json, write_text
from mwozbench.predictions.files import metadata_path, to_text

from . import weights
from .console import say
from .corpus import Store
from .interface import AnyBaseline, Output
from .models import ModelClass, of_preset, of_subclass
from .presets import PRESETS
from .records import Decoding, Progress, Run, read_run
from .settings import FREE, LENGTHS, Settings, Value

_BACKBONE_FILES = "config.json", "tokenizer.json", "tokenizer_config.json", "vocabulary.json"


@dataclass(frozen=True)
class RunFolder:
    path: Path
    subclass: str | type | None = None
    """The class that the user has named for it."""

    @property
    def weights(self) -> Path:
        return self.path / "best.safetensors"

    @property
    def backbone(self) -> Path:
        """Where the model keeps its configuration and vocabulary."""
        return self.path / "backbone"

    @property
    def checkpoint(self) -> Path:
        return self.path / "checkpoint.safetensors"

    @property
    def predictions(self) -> Path:
        return self.path / "predictions.json"

    @property
    def record_file(self) -> Path:
        return self.path / "run.json"

    @property
    def label(self) -> str:
        """What the user calls it."""
        return str(self.path)

    def decoded(self, split: str) -> Path:
        """Where `predict` writes by default."""
        return self.path / f"decoded-{split}.json"

    @property
    def started(self) -> bool:
        return self.record_file.exists()

    @property
    def finished(self) -> bool:
        """A run that is being trained further still has its earlier predictions."""
        if not self.started or self.record().training is None:
            return False
        return self.settings().test_dialogues == 0 or metadata_path(self.predictions).exists()

    def own_files(self) -> list[Path]:
        """What training writes, beside the logs."""
        described = [self.backbone / name for name in _BACKBONE_FILES]
        return [
            self.record_file,
            self.weights,
            self.checkpoint,
            self.predictions,
            metadata_path(self.predictions),
            *described,
        ]

    def has_decoded(self, file: Path) -> bool:
        """Whether the metadata beside a file says that it holds this run's predictions."""
        try:
            theirs, ours = read_run(metadata_path(file).read_bytes()), self.record()
        except (OSError, msgspec.MsgspecError):
            return False
        return _identity(theirs) == _identity(ours)

    def require_ours(self) -> None:
        """Before training: no name that a run writes may be a link, or be taken by a file that no run wrote."""
        for file in (*self.own_files(), self.backbone, self.path / "tensorboard"):
            if file.is_symlink():
                raise MwozbenchError(
                    f"{file} is a link, and training writes through none. Remove it, or use another --out."
                )
        if self.started and self.record().shared:
            raise MwozbenchError(f"{self.path} holds a shared model, not a run. Use another --out.")
        if not self.started and (taken := [file for file in self.own_files() if file.exists()]):
            raise MwozbenchError(
                f"{taken[0]} is not from a run, since the folder has no run.json, and training would replace it. "
                "Move it, or use another --out."
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Clears what a killed run was saving. Folders that were made only to hold the lock are removed again."""
        made = [folder for folder in (self.path, *self.path.parents) if not folder.exists()]
        try:
            with locked_folder(self.path):
                for file in (self.weights, self.checkpoint):
                    weights.remove_unfinished(file)
                yield
        finally:
            with suppress(OSError):
                for folder in made:
                    folder.rmdir()

    def start(self, record: Run) -> None:
        """Removes what an earlier run wrote. run.json is replaced last, since it marks the other files as ours."""
        if self.started:
            decoded = [self.path / "predictions-own-domain.json", *map(self.decoded, SPLITS)]
            stale = [file for path in decoded if self.has_decoded(path) for file in (path, metadata_path(path))]
            for file in (*self.own_files(), *stale, *self.path.glob("tensorboard/events.out.tfevents.*")):
                if file != self.record_file:
                    file.unlink(missing_ok=True)
        self.write_record(record)

    def describe(self, model: AnyBaseline) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            model.save(Path(scratch))
            for file in Path(scratch).rglob("*"):
                if file.is_file():
                    write_bytes(
                        self.backbone / file.relative_to(scratch), file.read_bytes(), overwrite=True, within=self.path
                    )

    def lengthen(self, model: AnyBaseline, record: Run) -> None:
        """Make the run an unfinished one with the record's settings. Its predictions stay until there are new ones."""
        training = self.record().training
        if training and not self.checkpoint.exists():
            say(f"{self.path} has no checkpoint, so training goes on from its best weights, with a new optimiser.")
            weights.load(self.weights, model)
            progress = Progress([0.0] * len(model.loss_names), training.step, training.seconds, training.history)
            weights.save(self.checkpoint, model, progress=progress)
        self.write_record(record)

    def finish(self, record: Run, decoding: Decoding, output: Output) -> None:
        metadata_path(self.predictions).unlink(missing_ok=True)  # it marks the run as finished, so it is written last
        self.write_record(record)
        write_predictions(self.predictions, output, msgspec.structs.replace(record, decoding=decoding))

    def write_record(self, record: Run) -> None:
        write_json(self.record_file, msgspec.to_builtins(record), overwrite=True)

    def record(self) -> Run:
        try:
            return read_run(self.record_file.read_bytes())
        except msgspec.MsgspecError as error:
            raise MwozbenchError(
                f"{self.record_file} is not a run of format 1 ({error}). Restore it, or upgrade."
            ) from None

    def settings(self) -> Settings:
        record = self.record()
        require_choice(f"preset in {self.record_file}:", record.base_preset, PRESETS)
        try:
            return msgspec.convert(record.settings, type(PRESETS[record.base_preset].settings))
        except msgspec.ValidationError as error:
            raise MwozbenchError(f"The settings in {self.record_file} are damaged ({error}).") from None

    def model_class(self) -> ModelClass:
        """The user has to name a subclass again, and it must be the one that was trained."""
        record = self.record()
        trained = record.preset.rpartition(":")[2]
        if self.subclass is None and record.subclass is None:
            return of_preset(record.preset)
        if self.subclass is None:
            raise MwozbenchError(
                f"{self.label} was trained with the class {trained!r}, and a folder never makes mwozbench import code. "
                "Name the class with --class FILE.py:CLASS, or in Python pass it to load."
            )
        named = of_subclass(self.subclass)
        if record.subclass is None or (named.kind.__name__, named.preset) != (trained, record.base_preset):
            raise MwozbenchError(
                f"{self.label} was trained as {record.preset!r} with the options of {record.base_preset}, "
                f"not as {named.name} with those of {named.preset}."
            )
        if named.subclass and named.subclass.source not in (None, record.subclass.source):
            say(f"warning: the code of {named.name} has changed since {self.label} was trained.")
        return named

    def load_model(self, store: Store, **options: Value) -> AnyBaseline:
        """The best weights, on the CPU. `options` change its settings."""
        settings, kind = self.settings().changed(self.record().base_preset, options), self.model_class().kind
        with torch.random.fork_rng([]):
            try:
                model = kind.load(settings, store, self.backbone)
            except MwozbenchError:
                raise
            except (OSError, ValueError) as error:
                raise MwozbenchError(f"Could not build the model from {self.backbone} ({error}).") from None
        weights.load(self.weights, model)
        return model.eval()


def _identity(run: Run) -> object:
    """What stays the same when a run is resumed or trained further."""
    settings = {name: value for name, value in run.settings.items() if name not in (*FREE, *LENGTHS)}
    return run.preset, run.subclass, run.data, settings


def print_predictions(output: Output) -> None:
    print(to_text(output.dialogues), end="")


def write_predictions(path: Path, output: Output, record: Run) -> None:
    """The caller has found that the two files may be replaced."""
    beside, metadata = metadata_path(path), msgspec.structs.replace(record, gold_inputs=output.gold_inputs)
    write_text(path, to_text(output.dialogues), overwrite=True)
    write_json(beside, msgspec.to_builtins(metadata), overwrite=True)
