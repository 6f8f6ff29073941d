"""The trackers' settings. A batch counts dialogues, since each is encoded once for all of its turns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from ..settings import Settings, Value


@dataclass(frozen=True)
class TrackerSettings(Settings):
    epochs: int = 3
    batch_size: int = 16
    learning_rate: float = 8e-3
    schedule: str = "linear"
    dropout: float | None = 0.1
    precision: str = "fp32"
    decode_batch_size: int = 16

    embedding_size: int = 96
    hidden_size: int = 96
    word_dropout: float = 0.02
    vectors: str | None = None

    protocols = "standard", "trade"
    ranges = Settings.ranges | {"word_dropout": (0, 0.9), "embedding_size": (1, 4096), "hidden_size": (1, 4096)}

    def defaults(self, demo: bool, options: Mapping[str, Value]) -> Self:
        if not demo:
            return self
        small = replace(self, embedding_size=48, hidden_size=48, dropout=0.0, word_dropout=0.0)
        return replace(small, epochs=24, patience=24, batch_size=2, learning_rate=1e-2)


@dataclass(frozen=True)
class TradeSettings(TrackerSettings):
    epochs: int = 9
    batch_size: int = 8
    learning_rate: float = 5e-3
    embedding_size: int = 128
    hidden_size: int = 128
    word_dropout: float = 0.05
    all_slots: bool = False
