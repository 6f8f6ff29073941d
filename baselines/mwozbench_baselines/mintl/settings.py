"""The defaults are those of MinTL with T5-small, end to end."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from ..settings import Settings, Value


@dataclass(frozen=True)
class MintlSettings(Settings):
    backbone: str = "google-t5/t5-small"
    task: str = "end-to-end"
    architecture: str = "two-decoders"
    lev: bool = True
    window: int = 2
    gold_domain: bool = False
    labels: str = "cumulative"
    max_input_tokens: int = 512
    max_state_tokens: int = 128
    max_response_tokens: int = 80
    compile: bool = False
    framed: bool = False
    """Whether a BART's sequences start as in its pretraining. True for a new run; a record without it means False."""

    protocols = "damd", "damd"
    choices = Settings.choices | {
        "task": ("end-to-end", "dst"),
        "architecture": ("two-decoders", "shared-decoder", "sequicity"),
        "labels": ("cumulative", "per-turn"),
    }
    ranges = Settings.ranges | {
        "max_input_tokens": (8, 1024),
        "max_state_tokens": (1, 512),
        "max_response_tokens": (1, 500),
    }

    @property
    def responds(self) -> bool:
        return self.task == "end-to-end"

    @property
    def suffixes(self) -> tuple[str, ...]:
        return ("", "-own-domain") if self.gold_domain and self.responds else ("",)

    def defaults(self, demo: bool, options: Mapping[str, Value]) -> Self:
        found, bart = replace(self, framed=True), "bart" in self.backbone
        if options.get("task") == "dst":
            found = replace(found, window=3, learning_rate=1e-5 if bart else self.learning_rate)
        if demo:
            found = replace(found, backbone="tiny-bart" if bart else "tiny-t5", epochs=24, patience=24, batch_size=8)
            found = replace(found, learning_rate=3e-3, schedule="linear", dropout=0.0)
            found = replace(found, max_state_tokens=48, max_response_tokens=32)
        return found

    def for_decoding(self) -> Self:
        return replace(self, gold_domain=False)  # a leak has to be asked for each time
