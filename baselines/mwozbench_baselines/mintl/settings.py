"""The defaults are those of MinTL with T5-small, end to end."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from ..settings import Settings, Value


@dataclass(frozen=True)
class MintlSettings(Settings):
    epochs: int = 2
    checks_per_epoch: int = 2
    batch_size: int = 32
    learning_rate: float = 1e-3
    schedule: str = "linear"
    dropout: float | None = 0.0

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

    offer_token: bool = False
    """Whether the response decoder is told if it has itself named a venue or a train in this domain."""
    offers_lapse: bool = False
    """Whether an offer no longer counts once the user's search has changed."""
    late_offers: bool = False
    """Whether training shows how to make an offer after the turn for it has passed."""
    offer_weight: int = 1
    """How many times a reply counts in the loss if it makes an offer that can be made, where none stands."""
    framed: bool = True
    """Whether a BART's sequences start as in its pretraining."""
    mention_order: bool = True
    """Whether training writes a state in the order of first mention, as decoding does, and not in the goal's."""
    select_with_jga: bool = True
    """Whether weights are chosen by the sum of dev Combined and JGA, and not by Combined alone."""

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
    def needs_gold_domain(self) -> bool:
        return self.gold_domain and self.responds

    def selection_score(self, scores: Mapping[str, float]) -> float:
        """Combined swings by more than it gains late in training, so alone it often prefers a worse tracker."""
        jga = scores.get("jga", 0.0) if self.select_with_jga or not self.responds else 0.0
        return scores.get("combined", 0.0) + jga

    def defaults(self, demo: bool, options: Mapping[str, Value]) -> Self:
        found = replace(self, window=3, offer_token=False) if options.get("task") == "dst" else self
        if demo:
            found = replace(found, backbone="tiny-bart" if "bart" in self.backbone else "tiny-t5")
            found = replace(found, epochs=24, patience=24, checks_per_epoch=1, batch_size=8, learning_rate=3e-3)
            found = replace(found, max_state_tokens=48, max_response_tokens=32)
        return found

    def paper_recipe(self) -> Self:
        bart_rate = 3e-5 if self.responds else 1e-5
        return replace(
            self,
            epochs=50,
            patience=5,
            checks_per_epoch=1,
            batch_size=64,
            learning_rate=bart_rate if "bart" in self.backbone else 6e-4,
            schedule="plateau",
            dropout=None,
            mention_order=False,
            select_with_jga=False,
        )
