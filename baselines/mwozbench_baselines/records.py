"""What run.json, a checkpoint and the metadata beside predictions hold."""

from typing import Literal

import msgspec
from msgspec import Struct

from .settings import Value


class Data(Struct, omit_defaults=True):
    corpus: str
    version: str
    split: str
    dialogues: int
    turns: int
    fingerprint: str
    ids: list[str] | None = None
    """Only of decoded dialogues, and only if they are not the whole split."""


class Hardware(Struct):
    device: str
    processes: int
    threads: int
    precision: str


class Environment(Struct):
    libraries: dict[str, str]
    hardware: Hardware


Check = dict[str, int | float | dict[str, float]]
"""One scoring of dev: `epoch`, `step`, a `NAME_loss` for each named loss, and the scores `dev` and `dev_averaged`."""


class Progress(Struct):
    """With the weights and the optimiser's state, all that a resumed run needs."""

    losses: list[float] = msgspec.field(name="epoch_losses")
    """Since the last check, each divided by the steps between two checks."""
    step: int = 0
    seconds: float = 0.0
    history: list[Check] = msgspec.field(default_factory=list)


class Training(Environment, omit_defaults=True):
    step: int
    best_epoch: int
    seconds: float
    history: list[Check]
    best_step: int | None = None
    averaged: bool = False
    """Whether the weights that were kept are the average."""


class Decoding(Environment):
    data: Data


class Subclass(Struct):
    """A user's class. This describes it, and is never used to import it."""

    preset: str
    """Whose options it takes."""
    source: str | None
    """A digest of its code, if that is in files."""


class Run(Struct, omit_defaults=True):
    format_version: Literal[1]
    settings: dict[str, Value]
    preset: str
    """For a user's class, `module:Class`."""
    data: dict[Literal["training", "selection"], Data]
    command: list[str] | None = None
    """The arguments of `mwozbench`."""
    subclass: Subclass | None = None
    data_notes: list[str] = msgspec.field(default_factory=list)
    """What training leaves out of its dialogues, and which of them are also in dev or test."""
    shared: bool = False
    """Whether the folder is laid out as a Hugging Face model."""
    training: Training | None = None
    decoding: Decoding | None = None
    """With `gold_inputs`, only beside predictions."""
    gold_inputs: list[str] | None = None

    @property
    def base_preset(self) -> str:
        return self.subclass.preset if self.subclass else self.preset


def read_run(content: bytes) -> Run:
    """The one place that upgrades an older record: a setting that it lacks gets the value that the run had."""
    run = msgspec.json.decode(content, type=Run)
    run.settings.setdefault("checks_per_epoch", 1)
    if "backbone" in run.settings:
        for name in ("framed", "mention_order", "select_with_jga", "offer_token", "offers_lapse", "late_offers"):
            run.settings.setdefault(name, False)
        run.settings.setdefault("offer_weight", 1)
    return run
