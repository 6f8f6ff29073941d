"""From data to predictions: the work of `train-baseline` and `predict`."""

from dataclasses import asdict
from pathlib import Path

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object
from msgspec.structs import replace

from mwozbench import Evaluator
from mwozbench._errors import MwozbenchError, count

from . import storage
from .console import progress_bar, say
from .corpus import Dialogues, Store
from .interface import AnyBaseline, Output
from .machine import hardware, libraries, machine, place
from .memory import release_freed
from .presets import PRESETS
from .records import Decoding, Run, Training
from .settings import Settings, Value
from .splits import Part, first, named, training_and_selection
from .storage import RunFolder
from .training import Trainer

_FREE_ON_RESUME = ("accumulate", "checkpoint_steps", "decode_batch_size", "compile")
_KEPT_ON_RESUME = ("framed",)
"""No option sets these, so a run goes on as it began."""
Chosen = int | tuple[str, ...] | None
"""The first so many dialogues, those of these ids, or all."""

_LOGGED = ("jga", "inform", "success", "bleu", "combined")


def train(
    preset: str, seeds: list[Settings], store: Store, out: Path, resume: bool, overwrite: bool, device: str
) -> list[Path]:
    """One run a seed. Returns their predictions files, to the first process only."""
    folders = [RunFolder(out / f"seed-{settings.seed}") for settings in seeds]
    with machine(device) as accelerator:
        seeds = [
            _resumed(folder, settings, resume) if folder.started and not overwrite else settings
            for folder, settings in zip(folders, seeds, strict=True)
        ]
        finished = [folder.finished and not overwrite for folder in folders]
        for folder, settings, done in zip(folders, seeds, finished, strict=True):
            if done:
                say(f"{folder.path} is already finished.")
            else:
                _run(preset, settings, store, folder, overwrite, accelerator)
        return [file for folder in folders for file in folder.all_predictions()] if accelerator.is_main_process else []


def predict(
    folder: RunFolder, store: Store, split: str, out: Path | None, chosen: Chosen, device: str, **options: Value
) -> tuple[str, ...]:
    """Prints the predictions where `out` is None. Returns the dialogues, if this process wrote them to a file."""
    if out:
        _require_free(out, folder)
    with machine(device) as accelerator:
        model = place(folder.load_model(store, **options), accelerator)
        corpus, training = store.corpus(model.settings.version, split), folder.record().data["training"]
        part = named(type(model), corpus, chosen) if isinstance(chosen, tuple) else first(type(model), corpus, chosen)
        trained_on = (
            list(first(type(model), corpus, None).dialogues)[: training.dialogues] if training.split == split else []
        )
        if seen := len(part.dialogues.keys() & trained_on):
            say(f"warning: the model was trained on {seen:,} of these {len(part.dialogues):,} dialogues.")
        output = _decode(model, part.dialogues, accelerator)[0]
        if accelerator.is_main_process and out:
            decoding = Decoding(libraries(), hardware(model, accelerator), part.record())
            storage.write_predictions(out, output, replace(folder.record(), decoding=decoding))
        elif accelerator.is_main_process:
            storage.print_predictions(output)
        return tuple(part.dialogues) if accelerator.is_main_process and out else ()


def _require_free(out: Path, folder: RunFolder) -> None:
    if out.is_dir():
        raise MwozbenchError(f"{out} is a folder. Give the name of a file to write.")
    for run in (folder, RunFolder(out.parent)):
        if run.started and run.would_lose(out):
            raise MwozbenchError(f"Writing {out} would replace a file of the run in {run.path}. Choose another name.")


def _decode(model: AnyBaseline, dialogues: Dialogues, accelerator: Accelerator) -> list[Output]:
    """Each process decodes a share, and all get the whole."""
    mine = dict(list(dialogues.items())[accelerator.process_index :: accelerator.num_processes])
    with progress_bar("Decoding", sum(len(dialogue.turns) for dialogue in mine.values())) as advance:
        outputs = model.eval().predict(mine, advance)
    for output in outputs:
        gathered = dict(gather_object(list(output.dialogues.items())))
        output.dialogues.clear()
        output.dialogues.update({name: gathered[name] for name in dialogues})
    return outputs


def _resumed(folder: RunFolder, settings: Settings, resume: bool) -> Settings:
    if not resume:
        state, go_on = ("a finished", "") if folder.finished else ("an unfinished", "--resume to go on, ")
        raise MwozbenchError(
            f"{folder.path} holds {state} run. Pass {go_on}--overwrite to start again, or another --out."
        )
    before, now = asdict(folder.settings()), asdict(settings)
    now |= {name: before[name] for name in _KEPT_ON_RESUME if name in before and name in now}
    if changed := [name for name in before if before[name] != now.get(name) and name not in _FREE_ON_RESUME]:
        listed = ", ".join(f"{name} {before[name]}" for name in changed)
        raise MwozbenchError(
            f"{folder.path} was started with {listed}. Resume with the same settings, or use another --out."
        )
    return type(settings)(**now)


def _run(
    preset: str, settings: Settings, store: Store, folder: RunFolder, overwrite: bool, accelerator: Accelerator
) -> None:
    # Everything that can be missing is loaded before anything is removed, written or trained.
    kind = PRESETS[preset].baseline()
    training, selection = training_and_selection(kind, store, settings)
    test = first(kind, store.corpus(settings.version, "test"), settings.test_dialogues)
    record = Run(1, asdict(settings), preset, {"training": training.record(), "selection": selection.record()})
    if folder.started and not overwrite and folder.record().data != record.data:
        raise MwozbenchError(
            f"{folder.path} was started on other data. Resume with the same --data, or use another --out."
        )
    torch.manual_seed(settings.seed)
    model = kind.create(settings, store, training.dialogues)
    trainer = Trainer(model, accelerator)
    accelerator.wait_for_everyone()
    if accelerator.is_main_process and (overwrite or not folder.started):
        folder.start(model, record)
    accelerator.wait_for_everyone()

    say(
        f"Seed {settings.seed}: training {preset} on {count(len(training.dialogues), 'dialogue')} of "
        f"{settings.train_split}, selecting on {len(selection.dialogues):,} of dev, in {folder.path}."
    )
    examples = model.examples(training.dialogues)
    del training
    release_freed()
    progress = trainer.fit(examples, lambda: _validate(model, selection, accelerator), folder)
    del trainer, examples
    release_freed()
    say(f"Decoding {count(len(test.dialogues), 'test dialogue')} with epoch {progress.best_epoch}.")
    storage.load(folder.weights, model)
    outputs = _decode(model, test.dialogues, accelerator)
    if accelerator.is_main_process:
        environment = libraries(), hardware(model, accelerator)
        summary = Training(*environment, progress.step, progress.best_epoch, progress.seconds, progress.history)
        folder.finish(replace(folder.record(), training=summary), Decoding(*environment, test.record()), outputs)
    accelerator.wait_for_everyone()


def _validate(model: AnyBaseline, part: Part, accelerator: Accelerator) -> dict[str, float]:
    (protocol, states), corpus, names = model.settings.protocols, part.corpus, part.dialogues
    options = corpus.store.options
    evaluator = Evaluator(corpus.version, "dev", protocol=protocol, dst_protocol=states, dialogues=names, **options)
    model.eval().tune(names)
    scores = evaluator.score(_decode(model, names, accelerator)[0].dialogues).scores
    found = {name: value for name in _LOGGED if (value := scores[name]) is not None}
    return found | {"score": found.get("combined" if model.settings.responds else "jga", 0.0)}
