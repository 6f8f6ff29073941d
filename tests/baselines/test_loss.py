"""The loss that leaves out unlikely pieces, held to the whole softmax."""

import pytest
import torch
from mwozbench_baselines.mintl.loss import IGNORED, likely_pieces, token_losses

PIECES = 8000


def case(unlikely):
    """All but the first 300 pieces have their logits lowered by `unlikely`. One of those is a label."""
    torch.manual_seed(0)
    head, hidden, labels = torch.nn.Linear(16, PIECES, bias=False), torch.randn(40, 16), torch.randint(300, (40,))
    hidden[:, 0], head.weight.data[:300, 0], head.weight.data[300:, 0] = 1, 0, -unlikely
    labels[3], labels[7] = PIECES - 5, IGNORED
    return head, hidden.requires_grad_(), labels


@pytest.mark.parametrize("bf16", [True, False])
@pytest.mark.parametrize(("unlikely", "fewest", "most"), [(0, PIECES, PIECES), (8, 2048, 7168), (15, 512, 512)])
def test_losses_and_gradients_are_those_of_the_whole_softmax(unlikely, fewest, most, bf16):
    head, hidden, labels = case(unlikely)
    whole = torch.nn.functional.cross_entropy(head(hidden), labels, reduction="none")
    with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
        ours, kept = token_losses(head, hidden, labels, whole=False), likely_pieces(head, hidden, labels)
    assert fewest <= len(kept) <= most
    assert 1 - head(hidden).softmax(1)[labels != IGNORED][:, kept].sum(1).mean() < 0.0021
    torch.testing.assert_close(ours, whole, atol=0, rtol=0.005)
    for found, expected in zip(
        *(torch.autograd.grad(x.sum(), [hidden, head.weight]) for x in (ours, whole)), strict=True
    ):
        assert (found - expected).norm() < 0.016 * expected.norm()  # 0.2% of the probability, at weights of 8


@pytest.mark.parametrize(("precision", "whole"), [("auto", False), ("bf16", False), ("fp32", True), ("tf32", True)])
def test_nothing_is_left_out_for_those_who_ask_for_more_than_bf16(untrained, losses, monkeypatch, precision, whole):
    monkeypatch.setattr("mwozbench_baselines.mintl.loss.likely_pieces", lambda _, __, labels: labels.clamp(0).unique())
    model, dialogues = untrained("mintl-t5-small", precision=precision)
    losses(model, model.examples(dialogues)).sum().backward()
    assert bool(model.state_head.weight.grad.any(1).all()) == whole
