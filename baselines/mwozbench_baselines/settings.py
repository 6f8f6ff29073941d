"""The settings of a run, and the papers' presets."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any

from mwozbench._errors import MwozbenchError, require_choice

TINY_BACKBONES = ("tiny-t5", "tiny-bart")
PERCENT_DIALOGUES = {5: 400, 10: 800, 20: 1600}


@dataclass(frozen=True)
class Settings:
    """The defaults are those of MinTL with T5-small, end to end. docs/baselines.md describes each."""

    backbone: str = "google-t5/t5-small"
    task: str = "end-to-end"
    architecture: str = "two-decoders"
    lev: bool = True
    window: int = 2
    gold_domain: bool = False

    version: str = "2.0"
    labels: str = "cumulative"
    train_split: str = "train"
    train_dialogues: int | None = None
    select_dialogues: int | None = None
    test_dialogues: int | None = None

    seed: int = 557
    epochs: int = 50
    patience: int = 5
    batch_size: int = 64
    accumulate: int = 1
    learning_rate: float = 6e-4
    schedule: str = "plateau"
    decay: float = 0.8
    dropout: float | None = None
    precision: str = "auto"
    checkpoint_steps: int = 500

    max_input_tokens: int = 512
    max_state_tokens: int = 128
    max_response_tokens: int = 80
    decode_batch_size: int = 256

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            require_choice(name.replace("_", " "), getattr(self, name), choices)
        for field in fields(self):
            value = getattr(self, field.name)
            low, high = _RANGES.get(field.name, (1, math.inf))
            if type(value) in (int, float) and not low <= value <= high:
                bounds = f"at least {low}" if high == math.inf else f"between {low} and {high}"
                raise MwozbenchError(f"--{field.name.replace('_', '-')} must be {bounds}, not {value}.")
        if self.accumulate > self.batch_size:
            raise MwozbenchError("--accumulate splits each batch into parts, so it cannot exceed --batch-size.")

    @property
    def responds(self) -> bool:
        return self.task == "end-to-end"


_CHOICES = {
    "task": ("end-to-end", "dst"),
    "architecture": ("two-decoders", "shared-decoder", "sequicity"),
    "version": ("2.0", "2.1"),
    "labels": ("cumulative", "per-turn"),
    "train_split": ("train", "dev"),
    "schedule": ("plateau", "linear"),
    "precision": ("auto", "bf16", "fp32"),
}
_RANGES: dict[str, tuple[float, float]] = {
    "seed": (0, 2**31),
    "learning_rate": (1e-9, 1),
    "decay": (0.01, 1),
    "dropout": (0, 0.9),
    "max_input_tokens": (8, 1024),
    "max_state_tokens": (1, 512),
    "max_response_tokens": (1, 500),
}

PRESETS = {
    "mintl-t5-small": Settings(),
    "mintl-t5-base": Settings(backbone="google-t5/t5-base"),
    "mintl-bart": Settings(backbone="facebook/bart-large", learning_rate=3e-5),
    "mintl-bart-base": Settings(backbone="facebook/bart-base", learning_rate=3e-5),
    "sequicity-t5": Settings(architecture="sequicity", lev=False),
}


def settings_for(preset: str, demo: bool = False, percent: int | None = None, **overrides: Any) -> Settings:
    """An override of None leaves the preset's value."""
    require_choice("preset", preset, PRESETS)
    settings = PRESETS[preset]
    bart = "bart" in preset
    if overrides.get("task") == "dst":
        settings = replace(settings, window=3, learning_rate=1e-5 if bart else settings.learning_rate)
    if demo:
        tiny = "tiny-bart" if bart else "tiny-t5"
        settings = replace(settings, backbone=tiny, epochs=24, patience=24, batch_size=8, learning_rate=3e-3)
        settings = replace(settings, schedule="linear", dropout=0.0, max_state_tokens=48, max_response_tokens=32)
    if percent is not None:
        require_choice("--percent", str(percent), [str(known) for known in PERCENT_DIALOGUES])
        if overrides.get("train_dialogues") is not None:
            raise MwozbenchError("Give --percent or --train-dialogues, not both.")
        settings = replace(settings, train_dialogues=PERCENT_DIALOGUES[percent])
    return replace(settings, **{name: value for name, value in overrides.items() if value is not None})
