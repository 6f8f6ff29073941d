"""TRADE done plainly, on the same weights: every turn's history read anew, and every slot generated at every step.

It is the yardstick for speed, and the definition that the tests hold the loss and the output to.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import torch
from torch import Tensor
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence

from ..corpus import SLOTS, Dialogues
from ..interface import Predicted
from .encoders import History, Padded
from .text import END, NONE, Example, Text, View, view_of
from .tracker import nested, updated
from .trade import GATE_WEIGHT, MOST_STEPS, Copyable, Step, Trade, attend, gate_labels, spelt

_TURNS = 32


class PlainTrade:
    name = "plain"

    def __init__(self, model: Trade) -> None:
        self.model = model

    def batches(self, dialogues: Dialogues) -> list[list[Example]]:
        """Shuffled turns, each with its history and its own state."""
        whole = self.model.examples(dialogues)
        turns = [Example(view[: n + 1], [state]) for view, states in whole for n, state in enumerate(states)]
        random.Random(0).shuffle(turns)
        return [turns[start : start + _TURNS] for start in range(0, len(turns), _TURNS)]

    def losses(self, batch: Sequence[Example]) -> Tensor:
        model, states = self.model, [example.states[0] for example in batch]
        history, copyable = self._encode([example.view for example in batch])
        values = [[*state.get(slot, NONE).split()[: MOST_STEPS - 1], END] for state in states for slot in SLOTS]
        width = max(map(len, values))
        wanted = model.tensor(
            [[copyable.ids.get(w, 0) for w in words] + [-1] * (width - len(words)) for words in values]
        )
        gates, chances = zip(*islice(self._steps(history, copyable, wanted.clamp(min=0)), width), strict=True)
        likelihoods = torch.stack(chances, 1).gather(2, wanted.clamp(min=0)[:, :, None])[wanted >= 0]
        gate_loss = GATE_WEIGHT * torch.nn.functional.cross_entropy(gates[0], model.tensor(gate_labels(states)))
        return torch.stack([gate_loss, -(likelihoods + 1e-12).log().mean()])

    @torch.inference_mode()
    def predict(self, dialogues: Dialogues) -> dict[str, list[Predicted]]:
        views = {name: view_of(dialogue) for name, dialogue in dialogues.items()}
        turns = [(name, view[: n + 1]) for name, view in views.items() for n in range(len(view))]
        found: dict[str, list[Predicted]] = {name: [] for name in dialogues}
        for start in range(0, len(turns), _TURNS):
            names, histories = zip(*turns[start : start + _TURNS], strict=True)
            history, copyable = self._encode(histories)
            steps = [(g.argmax(1), chances.argmax(1)) for g, chances in self._steps(history, copyable, None)]
            written = torch.stack([words for _, words in steps], 1).view(len(names), len(SLOTS), -1)
            for name, labels in zip(names, spelt(steps[0][0].view(len(names), -1), written, copyable), strict=True):
                found[name].append({"state": nested(updated({}, labels))})
        return found

    def _encode(self, views: Sequence[View]) -> tuple[History, Copyable]:
        model, text = self.model, Text.of(views)
        rows = model.embed(text).split([len(place.history) for place in text.dialogues])
        forwards, forward_final = model.encoder.forwards(pack_sequence(list(rows), enforce_sorted=False))
        backwards, backward_final = model.encoder.backwards(
            pack_sequence([r.flip(0) for r in rows], enforce_sorted=False)
        )
        (ahead, lengths), (behind, _) = (pad_packed_sequence(s, batch_first=True) for s in (forwards, backwards))
        mirrored = (lengths[:, None] - 1 - torch.arange(ahead.shape[1])).to(model.device)
        words = ahead + behind.take_along_dim(mirrored.clamp(min=0)[:, :, None], 1)
        history = History(Padded(words, mirrored >= 0), (forward_final + backward_final)[0])
        return history, model.copyable(replace(text, asked=text.dialogues))

    def _steps(self, history: History, copyable: Copyable, wanted: Tensor | None) -> Iterator[tuple[Tensor, Tensor]]:
        """The gate's logits and each word's probability, for every turn and slot."""
        model, count = self.model, len(history.final)
        turns = torch.arange(count, device=model.device).repeat_interleave(len(SLOTS))
        states, inputs = history.final[turns], model.first_inputs().repeat(count, 1)
        for position in range(MOST_STEPS):
            states = model.decoder(inputs[None], states[None])[0][0]
            copied, context = (found.flatten(0, 1) for found in attend(states.view(count, len(SLOTS), -1), history))
            writes = model.switch(torch.cat([states, context, inputs], 1)).sigmoid()
            chances = model.mixture(Step(model.written(states), copied, writes), copyable, turns)
            yield model.gate_logits(states, context), chances
            inputs = model.embedding(model.known(chances.argmax(1) if wanted is None else wanted[:, position]))
