"""Batches without padding: the tokens of all rows stand end to end, and are padded only inside attention."""

from collections.abc import Sequence
from itertools import chain

import torch
from torch import Tensor

# Sizes are rounded up to few distinct values, because kernels are compiled and cached by shape.
_TOKEN_STEP, _WIDTH_STEP = 32, 8


class Packing:
    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        self.lengths = list(lengths)
        self.rows, self.width = len(lengths), max(lengths) + -max(lengths) % _WIDTH_STEP
        self.spare = -sum(lengths) % _TOKEN_STEP
        real = torch.arange(self.width) < torch.tensor(self.lengths)[:, None]
        to_packed = torch.nn.functional.pad(real.flatten().nonzero()[:, 0], (0, self.spare))
        self.real = real.to(device)  # [rows, width]
        self.positions = (to_packed % self.width).to(device)  # [tokens]
        self._to_packed = to_packed.to(device)
        self._to_padded = (real.flatten().cumsum(0) - 1).to(device)  # padding repeats a token, and is masked

    def flat(self, rows: Sequence[Sequence[int]], filler: int = 0) -> Tensor:
        return torch.tensor([*chain(*rows), *[filler] * self.spare]).to(self.real.device)

    def join(self, rows: Sequence[Tensor]) -> Tensor:
        return torch.cat([*rows, rows[0].new_zeros(self.spare, rows[0].shape[1])])

    def split(self, packed: Tensor) -> tuple[Tensor, ...]:
        return torch.split(packed, [*self.lengths, self.spare])[:-1]

    def padded(self, packed: Tensor, heads: int) -> Tensor:
        """[tokens, features] to [rows, heads, width, features / heads]."""
        return packed.index_select(0, self._to_padded).view(self.rows, self.width, heads, -1).transpose(1, 2)

    def packed(self, padded: Tensor) -> Tensor:
        return padded.transpose(1, 2).reshape(self.rows * self.width, -1).index_select(0, self._to_packed)

    def key_mask(self, dtype: torch.dtype) -> Tensor:
        """To add to attention scores: [rows, 1, 1, width]."""
        mask = torch.zeros(self.real.shape, dtype=dtype, device=self.real.device)
        return mask.masked_fill(~self.real, -torch.inf)[:, None, None, :]
