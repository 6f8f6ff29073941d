"""The cross-entropy of each token. A backbone's vocabulary is mostly pieces that MultiWOZ never needs."""

import torch
from torch import Tensor, nn

IGNORED = -100
_ROUNDING = 2**-9
"""bf16's largest relative error."""
_PIECES_STEP = 512


def token_losses(head: nn.Linear, hidden: Tensor, labels: Tensor, whole: bool) -> Tensor:
    """Unless `whole`, the softmax and its gradient leave out what bf16 would lose in rounding."""
    if whole:
        return nn.functional.cross_entropy(head(hidden), labels, reduction="none")
    kept = likely_pieces(head, hidden, labels)
    logits = nn.functional.linear(hidden, head.weight.index_select(0, kept))
    places = torch.where(labels == IGNORED, IGNORED, torch.searchsorted(kept, labels))
    return nn.functional.cross_entropy(logits, places, reduction="none")


@torch.no_grad()
def likely_pieces(head: nn.Linear, hidden: Tensor, labels: Tensor) -> Tensor:
    """In order: the labels, and enough other pieces that the rest have a mean probability within the rounding."""
    counted = labels != IGNORED
    chances = (counted.float() @ head(hidden).softmax(1)).float().index_fill(0, labels[counted], torch.inf)
    ascending, pieces = chances.sort()
    needed = int((ascending.cumsum(0) > _ROUNDING * counted.sum()).sum())
    kept: Tensor = pieces[-(needed + -needed % _PIECES_STEP) :].sort().values
    return kept
