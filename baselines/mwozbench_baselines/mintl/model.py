"""One encoder, a state decoder and a response decoder, and their joint loss."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput

from ..console import say
from ..corpus import Database
from ..interface import Baseline
from ..machine import pick_dtype
from .agreement import disagreement
from .changes import Blueprint
from .data import Example, Sequences
from .footprint import Footprint
from .loss import IGNORED, token_losses
from .packing import Packing
from .settings import MintlSettings
from .stack import Memory, Stack, output_scale
from .vocabulary import END_RESPONSE, END_STATE

_CPU_PASS_TOKENS = 1400
_PROMPT_TOKENS = 4

Rows = list[list[int]]


class Pass(NamedTuple):
    """One run of a decoder. Each label counts towards loss 0, the state's, or loss 1, the response's."""

    states: bool
    packing: Packing
    inputs: Tensor
    labels: Tensor
    losses: Tensor
    weights: Tensor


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
        self.footprint, self._blueprint = Footprint.of(backbone), Blueprint(backbone.config)
        self._reason_for_forward: str | None = None
        self.separate = self.settings.responds and self.settings.architecture == "two-decoders"
        self._run = torch.compile(Stack.run, dynamic=True) if self.settings.compile else Stack.run
        self.adapt()
        if self.separate:
            self._copy_decoder()

    def _copy_decoder(self) -> None:
        """The copy shares the input embeddings, and what a hook reaches through `self`."""
        decoder, head = self.backbone.get_decoder(), self.backbone.get_output_embeddings()
        shared = [self, *self.backbone.get_input_embeddings().parameters()]
        self.state_decoder = deepcopy(decoder, {id(part): part for part in shared})
        self.state_head = deepcopy(head, {id(self): self}) if self.backbone.config.model_type == "t5" else head

    def accelerated(self) -> bool:
        """Whether our layer stack runs the backbone. It is asked before each use, since a change can come any time."""
        if not self._reason_for_forward:
            self._use_forward_because(self._blueprint.difference(self))
        return not self._reason_for_forward

    def verify(self) -> None:
        if self.accelerated():
            self._use_forward_because(disagreement(self.backbone))

    def _use_forward_because(self, reason: str | None) -> None:
        if reason:
            self._reason_for_forward = reason
            say(f"Running the model through transformers' own forward, which is slower, because {reason}.")

    def writer(self, states: bool) -> tuple[Any, Any]:
        """The decoder and the output head for states, or for responses."""
        if states and self.separate:
            return self.state_decoder, self.state_head
        return self.backbone.get_decoder(), self.backbone.get_output_embeddings()

    @contextmanager
    def writing(self, states: bool) -> Iterator[Any]:
        """The backbone, with the decoder and head for states or for responses in the places of its own."""
        stand_ins = dict(zip(self.writer(False), self.writer(states), strict=True))
        places = [
            (parent, name, child)
            for parent in self.backbone.modules()
            for name, child in parent.named_children()
            if child in stand_ins
        ]
        for parent, name, child in places:
            setattr(parent, name, stand_ins[child])
        try:
            yield self.backbone
        finally:
            for parent, name, child in places:
                setattr(parent, name, child)

    def passes(self, examples: Sequence[Example]) -> list[Sequence[Example]]:
        """A CPU gains nothing from large passes. Small ones of like length pad less."""
        ordered = sorted(examples, key=lambda example: len(example.source))
        if self.device.type != "cpu":
            return [ordered]
        ends = list(accumulate(len(e.source) + len(e.state) + len(e.response) for e in ordered))
        # A lone pass can be larger, since no earlier one's gradients are held while it runs.
        count = 1 if ends[-1] <= 2 * _CPU_PASS_TOKENS else math.ceil(ends[-1] / _CPU_PASS_TOKENS)
        numbers = [(end - 1) * count // ends[-1] for end in ends]
        return [[e for e, number in zip(ordered, numbers, strict=True) if number == n] for n in sorted(set(numbers))]

    def pass_bytes(self, examples: Sequence[Example]) -> int:
        longest = map(max, zip(*((len(e.source), len(e.state), len(e.response)) for e in examples), strict=True))
        return self._bytes(len(examples), *longest)

    def smallest_pass_bytes(self) -> int:
        settings = self.settings
        return self._bytes(1, settings.max_input_tokens, settings.max_state_tokens, settings.max_response_tokens)

    def _bytes(self, rows: int, source: int, state: int, response: int) -> int:
        targets = [state, response] if self.settings.responds else [state]
        return self.footprint.training(rows, source, [length + _PROMPT_TOKENS for length in targets])

    def decoding_copy_bytes(self, device: torch.device) -> int:
        if not self.accelerated():
            return 0
        weights = sum(parameter.nbytes for parameter in self.parameters())
        if pick_dtype(self.settings.precision, device) != torch.float32:
            return weights // 2
        return weights if device.type == "cpu" else 0

    def collate(self, examples: Sequence[Example]) -> Batch:
        sequences, nothing = self.sequences, [list[int]()] * len(examples)
        # A CPU compiles no kernels for fp32, so there it gains nothing from few shapes.
        step = (
            1 if self.device.type == "cpu" and pick_dtype(self.settings.precision, self.device) == torch.float32 else 8
        )
        state_inputs = [sequences.state_prompt() + e.state for e in examples]
        state_labels = [[*e.state, sequences.vocabulary[END_STATE]] for e in examples]
        response_inputs = [sequences.response_prompt(e.state, e.kb_state, e.offered) + e.response for e in examples]
        response_labels = [[*e.response, sequences.vocabulary[END_RESPONSE]] for e in examples]
        weights = [e.weight for e in examples]
        if not self.settings.responds:
            passes = [_pass(True, state_inputs, state_labels, nothing, weights, step)]
        elif self.settings.architecture == "sequicity":  # the tokens between the two are given, not predicted
            given = [IGNORED] * len(sequences.given_tokens(0, False))
            state_labels = [row + given for row in state_labels]
            passes = [_pass(False, response_inputs, state_labels, response_labels, weights, step)]
        else:
            passes = [_pass(True, state_inputs, state_labels, nothing, weights, step)]
            passes.append(_pass(False, response_inputs, nothing, response_labels, weights, step))
        packing = Packing.of([len(e.source) for e in examples], step)
        return Batch(packing, packing.flat([e.source for e in examples]), passes)

    def forward(self, batch: Batch) -> Tensor:
        totals = torch.zeros(2, device=self.device)
        by_pass = self._losses_by_stack(batch) if self.accelerated() else self._losses_by_forward(batch)
        for run, losses in zip(batch.passes, by_pass, strict=True):
            totals = totals.index_add(0, run.losses, losses * run.weights)
        return totals

    def _losses_by_stack(self, batch: Batch) -> Iterator[Tensor]:
        """For each pass, the loss of each of its packed tokens."""
        encoded = self._run(Stack(self.backbone.get_encoder()), batch.sources, batch.packing)
        whole_softmax = self.device.type != "cpu" or self.settings.precision not in ("auto", "bf16")
        memory: Memory | None = None
        for run in batch.passes:
            decoder, head = self.writer(run.states)
            stack = Stack(decoder)
            if memory is None or self.separate:
                memory = stack.memory(encoded, batch.packing)
            hidden = self._run(stack, run.inputs, run.packing, memory) * output_scale(self.backbone.config)
            yield token_losses(head, hidden, run.labels, whole_softmax)

    def _losses_by_forward(self, batch: Batch) -> Iterator[Tensor]:
        """The same losses from padded rows. The second pass reuses the encoder's output."""
        pad = self.backbone.config.pad_token_id or 0
        inputs = {"input_ids": batch.packing.rows(batch.sources, pad), "attention_mask": batch.packing.real.long()}
        encoded: dict[str, Any] = {}
        for run in batch.passes:
            with self.writing(run.states) as backbone:
                output = backbone(
                    **inputs, **encoded, decoder_input_ids=run.packing.rows(run.inputs, pad), use_cache=False
                )
            encoded = {"encoder_outputs": BaseModelOutput(last_hidden_state=output.encoder_last_hidden_state)}
            logits = output.logits.flatten(0, 1).index_select(0, run.packing.to_packed)
            yield torch.nn.functional.cross_entropy(logits, run.labels, reduction="none")

    def targets(self, examples: Sequence[Example]) -> list[int]:
        return [sum(len(e.state) + 1 for e in examples), sum(e.weight * (len(e.response) + 1) for e in examples)]


def _pass(states: bool, inputs: Rows, state: Rows, response: Rows, weights: list[int], step: int) -> Pass:
    """The labels stand at each row's end. The tokens before them are given, not predicted.

    `weights` are those of the responses.
    """
    rows = zip(inputs, state, response, strict=True)
    pairs = [([IGNORED] * (len(row) - len(first) - len(second)) + first, second) for row, first, second in rows]
    packing = Packing.of([len(row) for row in inputs], step)
    labels = packing.flat([first + second for first, second in pairs], IGNORED)
    losses = packing.flat([[0] * len(first) + [1] * len(second) for first, second in pairs])
    counts = [[1] * len(first) + [weight] * len(second) for (first, second), weight in zip(pairs, weights, strict=True)]
    return Pass(states, packing, packing.flat(inputs), labels, losses, packing.flat(counts))
