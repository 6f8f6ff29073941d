"""One encoder, a state decoder and a response decoder, and their joint loss."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from .data import Sequences
from .packing import Packing
from .stack import Stack
from .vocabulary import END_RESPONSE, END_STATE

Example = dict[str, Any]
_IGNORED = -100


class DialogueModel(nn.Module):
    """The backbone's own decoder writes the responses, and the states too unless they have a copy of it."""

    def __init__(self, backbone: Any, sequences: Sequences) -> None:
        super().__init__()
        self.backbone, self.sequences = backbone, sequences
        settings, config = sequences.settings, backbone.config
        self.separate = settings.responds and settings.architecture == "two-decoders"
        if self.separate:
            decoder = backbone.get_decoder()
            self.state_decoder = deepcopy(decoder, {id(decoder.embed_tokens): decoder.embed_tokens})
            self.state_head = deepcopy(backbone.lm_head) if config.model_type == "t5" else backbone.lm_head
        self.output_scale = config.d_model**-0.5 if getattr(config, "scale_decoder_outputs", False) else 1.0

    @property
    def device(self) -> torch.device:
        device: torch.device = self.backbone.device
        return device

    def writer(self, states: bool) -> tuple[Any, Any]:
        """The decoder and the output head for states, or for responses."""
        if states and self.separate:
            return self.state_decoder, self.state_head
        return self.backbone.get_decoder(), self.backbone.lm_head

    def forward(self, batch: list[Example], state_weight: float, response_weight: float) -> Tensor:
        """The weighted sums of the state and the response tokens' cross-entropies, as a vector of two."""
        sequences = self.sequences
        packing = Packing([len(example["source"]) for example in batch], self.device)
        sources = packing.flat([example["source"] for example in batch])
        memory = Stack(self.backbone.get_encoder()).run(sources, packing), packing

        state_labels = [[*example["state"], sequences.vocabulary[END_STATE]] for example in batch]
        if not sequences.settings.responds or sequences.settings.architecture != "sequicity":
            inputs = [[*sequences.state_prompt(), *example["state"]] for example in batch]
            losses = self._losses(True, memory, inputs, state_labels)[0]
            state_loss = losses.sum() * state_weight
            if not sequences.settings.responds:
                return torch.stack([state_loss, torch.zeros_like(state_loss)])
            state_labels = [[] for _ in batch]

        # In Sequicity the same pass covers the state, and the KB state that follows it is given, not predicted.
        inputs = [sequences.response_prompt(e["state"], e["kb_state"]) + e["response"] for e in batch]
        given = [[*labels, _IGNORED] if labels else [] for labels in state_labels]
        end = sequences.vocabulary[END_RESPONSE]
        labels = [[*before, *example["response"], end] for before, example in zip(given, batch, strict=True)]
        losses, packing = self._losses(False, memory, inputs, labels)
        in_state = packing.flat([[1] * len(a) + [0] * (len(b) - len(a)) for a, b in zip(given, labels, strict=True)])
        if given[0]:
            state_loss = (losses * in_state).sum() * state_weight
        return torch.stack([state_loss, (losses * (1 - in_state)).sum() * response_weight])

    def _losses(
        self, states: bool, memory: tuple[Tensor, Packing], inputs: list[list[int]], labels: list[list[int]]
    ) -> tuple[Tensor, Packing]:
        decoder, head = self.writer(states)
        packing = Packing([len(row) for row in inputs], self.device)
        hidden = Stack(decoder).run(packing.flat(inputs), packing, memory)
        logits = head(hidden * self.output_scale)
        return nn.functional.cross_entropy(logits, packing.flat(labels, _IGNORED), reduction="none"), packing


def token_weights(batch: list[Example]) -> tuple[float, float]:
    """What makes each of the two losses a mean over the batch's tokens, end tokens included."""
    return 1 / sum(len(e["state"]) + 1 for e in batch), 1 / sum(len(e["response"]) + 1 for e in batch)
