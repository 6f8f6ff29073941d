"""The same model, run as MinTL's release runs it: stock transformers, turn t of 32 dialogues, padded, in fp32.

It is the yardstick for speed, and the definition that the tests hold the loss and the greedy output to.
"""

from collections.abc import Sequence
from copy import copy
from typing import Any

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import GenerationConfig
from transformers.modeling_outputs import BaseModelOutput

from mwozbench._corpus.slots import State
from mwozbench._errors import MwozbenchError
from mwozbench._protocols.damd.database import Database

from .data import View
from .model import DialogueModel, Example
from .spans import apply_edits, domain_to_query
from .vocabulary import END_RESPONSE, END_STATE

DIALOGUES = 32


def turn_batches(lengths: Sequence[int]) -> list[tuple[int, list[int]]]:
    """Turn numbers with the dialogues that reach them. Dialogues of like length go together."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    groups = [order[start : start + DIALOGUES] for start in range(0, len(order), DIALOGUES)]
    return [(n, [d for d in group if n < lengths[d]]) for group in groups for n in range(lengths[group[-1]])]


class Stock:
    def __init__(self, model: DialogueModel) -> None:
        settings = model.sequences.settings
        if settings.architecture == "sequicity" or not settings.responds:
            raise MwozbenchError("The yardstick is MinTL's release, so this needs an end-to-end MinTL run.")
        self.model, self.sequences, self.vocabulary = model, model.sequences, model.sequences.vocabulary
        self.responses = model.backbone
        self.responses.generation_config = GenerationConfig()  # no ban on repeats, no forced tokens
        decoder, head = model.writer(True)
        if self.responses.config.model_type == "t5":
            self.states = _with(self.responses, decoder=decoder, lm_head=head)
        else:
            self.states = _with(self.responses, model=_with(self.responses.model, decoder=decoder))

    def losses(self, batch: list[Example]) -> Tensor:
        memory = self._encode([example["source"] for example in batch])

        def loss(writer: Any, key: str, prompts: list[list[int]], end: str) -> Tensor:
            inputs = self._padded([prompt + example[key] for prompt, example in zip(prompts, batch, strict=True)], 0)
            labels = self._padded([[*example[key], self.vocabulary[end]] for example in batch], -100)
            found: Tensor = writer(**memory, decoder_input_ids=inputs, labels=labels, use_cache=False).loss
            return found

        starts = [self.sequences.state_prompt()] * len(batch)
        prompts = [self.sequences.response_prompt([], example["kb_state"]) for example in batch]
        return torch.stack(
            [loss(self.states, "state", starts, END_STATE), loss(self.responses, "response", prompts, END_RESPONSE)]
        )

    @torch.inference_mode()
    def decode(self, views: Sequence[View], database: Database) -> list[list[tuple[State, str]]]:
        self.model.eval()
        sequences, settings = self.sequences, self.sequences.settings
        decoded: list[list[tuple[State, str]]] = [[] for _ in views]
        domains = ["general"] * len(views)
        for number, rows in turn_batches([len(view.bookings) for view in views]):
            before = {row: decoded[row][-1][0] if number else {} for row in rows}
            memory = self._encode([sequences.source(before[r], views[r].utterances[: 2 * number + 1]) for r in rows])
            starts = [sequences.state_prompt()] * len(rows)
            spans = self._generate(self.states, memory, starts, END_STATE, settings.max_state_tokens)
            states, prompts = [], []
            for row, span in zip(rows, map(self.vocabulary.decode, spans), strict=True):
                states.append(state := apply_edits(before[row] if settings.lev else {}, span))
                domains[row] = domain_to_query(before[row], state, domains[row])
                kb_state = database.kb_state(domains[row], state, views[row].bookings[number])
                prompts.append(sequences.response_prompt([], kb_state))
            responses = self._generate(self.responses, memory, prompts, END_RESPONSE, settings.max_response_tokens)
            for row, state, response in zip(rows, states, responses, strict=True):
                decoded[row].append((state, self.vocabulary.spoken(response)))
        return decoded

    def _encode(self, sources: list[list[int]]) -> dict[str, Any]:
        mask = self._padded([[1] * len(source) for source in sources], 0)
        hidden = self.responses.get_encoder()(input_ids=self._padded(sources, 0), attention_mask=mask)[0]
        return {"encoder_outputs": BaseModelOutput(last_hidden_state=hidden), "attention_mask": mask}

    def _generate(
        self, writer: Any, memory: dict[str, Any], prompts: list[list[int]], end: str, limit: int
    ) -> list[list[int]]:
        last = self.vocabulary[end]
        starts = self._padded(prompts, 0)[:, 0].tolist()
        config = GenerationConfig(
            max_new_tokens=limit, decoder_start_token_id=starts, eos_token_id=last, pad_token_id=last
        )
        rows = writer.generate(**memory, generation_config=config)[:, 1:].tolist()
        return [row[: [*row, last].index(last)] for row in rows]

    def _padded(self, rows: Sequence[Sequence[int]], filler: int) -> Tensor:
        return pad_sequence([torch.tensor(row) for row in rows], True, filler).to(self.model.device)


def _with(module: Any, **children: Any) -> Any:
    """The same module and weights, but for some children."""
    other = copy(module)
    other._modules = module._modules | children
    return other
