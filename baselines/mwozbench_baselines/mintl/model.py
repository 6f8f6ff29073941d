"""One encoder, a state decoder and a response decoder, and their joint loss."""

import math
from collections.abc import Sequence
from copy import deepcopy
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..corpus import Database
from ..interface import Baseline
from ..machine import pick_dtype
from .data import Example, Sequences
from .loss import IGNORED, token_losses
from .packing import Packing
from .settings import MintlSettings
from .stack import Memory, Stack, output_scale
from .vocabulary import END_RESPONSE, END_STATE

_CPU_PASS_TOKENS = 1400


class Pass(NamedTuple):
    """One run of a decoder. Each label counts towards loss 0, the state's, or loss 1, the response's."""

    states: bool
    packing: Packing
    inputs: Tensor
    labels: Tensor
    losses: Tensor


class Batch(NamedTuple):
    packing: Packing
    sources: Tensor
    passes: list[Pass]


class DialogueModel(Baseline[MintlSettings, Example, Batch]):
    """The backbone's own decoder writes the responses, and the states too unless they have a copy of it."""

    loss_names = "state", "response"

    def __init__(self, backbone: Any, sequences: Sequences, database: Database) -> None:
        super().__init__()
        self.backbone, self.sequences, self.database, self.settings = backbone, sequences, database, sequences.settings
        settings, config = sequences.settings, backbone.config
        self.separate = settings.responds and settings.architecture == "two-decoders"
        if self.separate:
            decoder = backbone.get_decoder()
            self.state_decoder = deepcopy(decoder, {id(decoder.embed_tokens): decoder.embed_tokens})
            self.state_head = deepcopy(backbone.lm_head) if config.model_type == "t5" else backbone.lm_head
        self.output_scale = output_scale(config)
        self._run = torch.compile(Stack.run, dynamic=True) if settings.compile else Stack.run

    def writer(self, states: bool) -> tuple[Any, Any]:
        """The decoder and the output head for states, or for responses."""
        if states and self.separate:
            return self.state_decoder, self.state_head
        return self.backbone.get_decoder(), self.backbone.lm_head

    def passes(self, examples: Sequence[Example]) -> list[Sequence[Example]]:
        """A CPU gains nothing from large passes. Small ones of like length pad less, and bound the memory."""
        if self.device.type != "cpu":
            return [examples]
        ordered = sorted(examples, key=lambda example: len(example.source))
        ends = list(accumulate(len(e.source) + len(e.state) + len(e.response) for e in ordered))
        # A lone pass can be larger, since no earlier one's gradients are held while it runs.
        count = 1 if ends[-1] <= 2 * _CPU_PASS_TOKENS else math.ceil(ends[-1] / _CPU_PASS_TOKENS)
        numbers = [(end - 1) * count // ends[-1] for end in ends]
        return [[e for e, number in zip(ordered, numbers, strict=True) if number == n] for n in sorted(set(numbers))]

    def collate(self, examples: Sequence[Example]) -> Batch:
        sequences, nothing = self.sequences, [list[int]()] * len(examples)
        # A CPU compiles no kernels for fp32, so there it gains nothing from few shapes.
        step = (
            1 if self.device.type == "cpu" and pick_dtype(self.settings.precision, self.device) == torch.float32 else 8
        )
        state_inputs = [sequences.state_prompt() + e.state for e in examples]
        state_labels = [[*e.state, sequences.vocabulary[END_STATE]] for e in examples]
        response_inputs = [sequences.response_prompt(e.state, e.kb_state) + e.response for e in examples]
        response_labels = [[*e.response, sequences.vocabulary[END_RESPONSE]] for e in examples]
        if not self.settings.responds:
            passes = [_pass(True, state_inputs, state_labels, nothing, step)]
        elif self.settings.architecture == "sequicity":  # the KB state between the two is given, not predicted
            passes = [_pass(False, response_inputs, [[*row, IGNORED] for row in state_labels], response_labels, step)]
        else:
            passes = [_pass(True, state_inputs, state_labels, nothing, step)]
            passes.append(_pass(False, response_inputs, nothing, response_labels, step))
        packing = Packing.of([len(e.source) for e in examples], step)
        return Batch(packing, packing.flat([e.source for e in examples]), passes)

    def forward(self, batch: Batch) -> Tensor:
        encoded = self._run(Stack(self.backbone.get_encoder()), batch.sources, batch.packing)
        whole_softmax = self.device.type != "cpu" or self.settings.precision not in ("auto", "bf16")
        totals = torch.zeros(2, device=self.device)
        memory: Memory | None = None
        for run in batch.passes:
            decoder, head = self.writer(run.states)
            stack = Stack(decoder)
            if memory is None or self.separate:
                memory = stack.memory(encoded, batch.packing)
            hidden = self._run(stack, run.inputs, run.packing, memory) * self.output_scale
            totals = totals.index_add(0, run.losses, token_losses(head, hidden, run.labels, whole_softmax))
        return totals

    def targets(self, examples: Sequence[Example]) -> list[int]:
        return [sum(len(e.state) + 1 for e in examples), sum(len(e.response) + 1 for e in examples)]


def _pass(states: bool, inputs: list[list[int]], state: list[list[int]], response: list[list[int]], step: int) -> Pass:
    """The labels stand at each row's end. The tokens before them are given, not predicted."""
    rows = zip(inputs, state, response, strict=True)
    pairs = [([IGNORED] * (len(row) - len(first) - len(second)) + first, second) for row, first, second in rows]
    packing = Packing.of([len(row) for row in inputs], step)
    labels = packing.flat([first + second for first, second in pairs], IGNORED)
    losses = packing.flat([[0] * len(first) + [1] * len(second) for first, second in pairs])
    return Pass(states, packing, packing.flat(inputs), labels, losses)
