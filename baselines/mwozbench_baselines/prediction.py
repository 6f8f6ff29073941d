"""Decodes dialogues into ordinary predictions files, each with a record of how it was made."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object

from mwozbench._corpus.corpus import Corpus, Store
from mwozbench._corpus.model import Dialogue
from mwozbench._errors import MwozbenchError
from mwozbench._files import digest, write_json, write_text
from mwozbench._predictions.files import metadata_path, to_text
from mwozbench._protocols.damd.database import Database, build_tables

from .console import progress_bar
from .data import view_of
from .decoding import Decoder
from .kernels import keep_freed_memory, pick_dtype
from .model import DialogueModel
from .storage import FORMAT_VERSION

Document = dict[str, list[dict[str, Any]]]

_LIBRARIES = ("mwozbench", "torch", "transformers", "datasets", "accelerate")


@contextmanager
def machine() -> Iterator[Accelerator]:
    """The GPU if there is one, and all the processes that a launcher started."""
    keep_freed_memory()
    try:
        yield Accelerator(cpu=not torch.cuda.is_available())
    except (MemoryError, RuntimeError) as error:
        if not isinstance(error, MemoryError | torch.OutOfMemoryError) and "allocate memory" not in str(error):
            raise
        raise MwozbenchError(
            "Out of memory. Split each batch with --accumulate 4 (the updates stay the same), lower "
            "--decode-batch-size, or take a smaller backbone. A run goes on from its checkpoint with --resume."
        ) from None


def open_database(store: Store) -> Database:
    return Database(build_tables(store.database))


def decode(
    model: DialogueModel,
    database: Database,
    dialogues: dict[str, Dialogue],
    gold_domain: bool,
    accelerator: Accelerator,
) -> dict[str, Document]:
    """Predictions by the source of the domain to query: `own`, and `gold` too if that was asked for."""
    settings = model.sequences.settings
    names = list(dialogues)[accelerator.process_index :: accelerator.num_processes]
    views = [view_of(dialogues[name], gold_domain) for name in names]
    decoder = Decoder(model, database, pick_dtype(settings.precision, model.device))
    with progress_bar("Decoding", sum(len(view.bookings) for view in views)) as advance:
        decoded = dict(gather_object(list(zip(names, decoder.dialogues(views, advance), strict=True))))
    return {
        source: {
            name: [
                ({"response": turn.responses[source]} if settings.responds else {}) | {"state": turn.state}
                for turn in decoded[name]
            ]
            for name in dialogues
        }
        for source in (("own", "gold") if gold_domain and settings.responds else ("own",))
    }


def data_record(corpus: Corpus, dialogues: dict[str, Dialogue]) -> dict[str, Any]:
    content = [
        (name, [(t.user, t.system, t.labels, t.system_acts, t.spans) for t in d.turns]) for name, d in dialogues.items()
    ]
    return {
        "corpus": "demo" if corpus.store.demo else "MultiWOZ",
        "version": corpus.version,
        "split": corpus.split,
        "dialogues": len(dialogues),
        "turns": sum(len(dialogue.turns) for dialogue in dialogues.values()),
        "fingerprint": digest([content, corpus.store.database]),
    }


def environment(model: DialogueModel, accelerator: Accelerator) -> dict[str, Any]:
    cuda = model.device.type == "cuda"
    cpu = f"{platform.machine()} CPU with {torch.backends.cpu.get_cpu_capability()}"
    return {
        "libraries": {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES},
        "hardware": {
            "device": torch.cuda.get_device_name(model.device) if cuda else cpu,
            "processes": accelerator.num_processes,
            "threads": torch.get_num_threads(),
            "precision": str(pick_dtype(model.sequences.settings.precision, model.device)).removeprefix("torch."),
        },
    }


def write_predictions(path: Path, document: Document, source: str, record: dict[str, Any]) -> None:
    """`record` is the run's, with what is known of this decoding."""
    gold_inputs = ["earlier system utterances"] if record["settings"]["window"] > 1 else []
    if record["settings"]["task"] == "end-to-end":
        gold_inputs += ["booking outcome", "domain to query"] if source == "gold" else ["booking outcome"]
    write_text(path, to_text(document))
    write_json(metadata_path(path), {**record, "format_version": FORMAT_VERSION, "gold_inputs": gold_inputs})
