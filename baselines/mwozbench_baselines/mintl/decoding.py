"""Greedy decoding from views without labels.

A state depends on the previous one, so states are written a turn at a time across many dialogues. Responses are
written afterwards, in batches of like length, unless the model is told of the offers in its own earlier responses.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from threading import Lock

import torch
from torch import Tensor

from ..corpus import State, clean
from ..gathering import Gathered
from ..interface import Heard, domain_to_query
from .data import View
from .engines import Engine, StackEngine, TransformersEngine
from .greedy import CPU_PACE, GPU_PACE, Pace
from .model import DialogueModel
from .offers import Offers
from .spans import apply_edits
from .vocabulary import END_RESPONSE, END_STATE

_DIALOGUE_TOKENS = 1024
"""The source tokens of all turns of a dialogue. MultiWOZ has about half as many on average."""


@dataclass
class Decoded:
    """One turn."""

    state: State
    state_tokens: list[int]
    domain: str
    memory: Tensor | None
    response: str = ""


Request = tuple[list[Decoded], str]
"""A dialogue's turns up to the one that needs a response, and that turn's booking outcome."""


class Decoder:
    def __init__(self, model: DialogueModel, pace: Pace | None = None) -> None:
        model.eval()
        self.database, self.sequences, self.settings = model.database, model.sequences, model.settings
        self.footprint, self.spare_memory = model.footprint, model.spare_memory
        self.pace = pace or self._within_memory(CPU_PACE if model.device.type == "cpu" else GPU_PACE)
        self._encodes_whole_batches = not model.accelerated()
        self.engine: Engine = StackEngine(model, self.pace) if model.accelerated() else TransformersEngine(model)

    def _within_memory(self, pace: Pace) -> Pace:
        """A quarter of the spare memory is for the encoder's outputs, and the rest for one batch at a time."""
        dialogues = self.spare_memory / 4 / (4 * self.footprint.width * _DIALOGUE_TOKENS)
        encoded_rows = self.spare_memory / 2 / self.footprint.encoding(self.settings.max_input_tokens)
        # Batches are filled up to a multiple of `row_step`, which must not multiply a small one.
        row_step = pace.row_step if encoded_rows >= pace.row_step else 1
        return pace._replace(
            dialogues=int(max(1, min(pace.dialogues, dialogues))),
            encoded_rows=int(max(1, min(pace.encoded_rows, encoded_rows))) // row_step * row_step,
            row_step=row_step,
        )

    def dialogues(
        self, views: Sequence[View], advance: Callable[[float], None] = lambda _: None
    ) -> list[list[Decoded]]:
        """`advance` is told of the turns done, in halves where they have responses too."""
        decoded: list[list[Decoded]] = [[] for _ in views]
        share = 0.5 if self.settings.responds else 1
        for start in range(0, len(views), self.pace.dialogues):
            chunk = list(zip(views, decoded, strict=True))[start : start + self.pace.dialogues]
            waiting: list[Request] = []
            last = max(len(view.bookings) for view, _ in chunk) - 1
            for number in range(last + 1):
                going = [(view, turns) for view, turns in chunk if number < len(view.bookings)]
                self.track([(view.utterances[: 2 * number + 1], turns) for view, turns in going])
                advance(share * len(going))
                for view, turns in going:
                    if view.gold_domains:
                        turns[-1].domain = view.gold_domains[number]
                    waiting.append((list(turns), view.bookings[number]))
                if self.settings.responds and (self.settings.offer_token or number == last):
                    self.respond(waiting, lambda done: advance(share * done))
                    waiting = []
            for _, turns in chunk:
                for turn in turns:
                    turn.memory = None
        return decoded

    @torch.inference_mode()
    def track(self, dialogues: Sequence[tuple[Sequence[str], list[Decoded]]]) -> None:
        """For each (utterances so far, turns so far), append the next turn with its state."""
        sequences, vocabulary = self.sequences, self.sequences.vocabulary
        before = [turns[-1] if turns else Decoded({}, [], "general", None) for _, turns in dialogues]
        sources = [sequences.source(last.state, said) for last, (said, _) in zip(before, dialogues, strict=True)]
        prompt, limit = sequences.state_prompt(), self.settings.max_state_tokens
        for rows in self._batches([len(source) for source in sources], len(prompt) + limit):
            memories = list(self.engine.read([sources[row] for row in rows]))
            written = self.engine.write(True, memories, [prompt] * len(rows), vocabulary[END_STATE], limit)
            for row, memory, tokens in zip(rows, memories, written, strict=True):
                last = before[row]
                state = apply_edits(last.state if self.settings.lev else {}, vocabulary.decode(tokens))
                dialogues[row][1].append(
                    Decoded(state, tokens, domain_to_query(last.state, state, last.domain), memory)
                )

    @torch.inference_mode()
    def respond(self, requests: Sequence[Request], advance: Callable[[float], None] = lambda _: None) -> None:
        """Fill in the response of each request's last turn."""
        jobs = []
        for (*earlier, turn), booking in requests:
            assert turn.memory is not None
            offers = Offers(self.settings.offers_lapse)
            for other in earlier:
                offers.note(other.domain, other.state, other.response)
            offered = offers.stands(turn.domain, turn.state)
            kb_state = self.database.kb_state(turn.domain, turn.state, booking)
            jobs.append((turn, turn.memory, self.sequences.response_prompt(turn.state_tokens, kb_state, offered)))
        vocabulary, limit = self.sequences.vocabulary, self.settings.max_response_tokens
        longest = max(len(prompt) for _, _, prompt in jobs) + limit
        for rows in self._batches([len(memory) for _, memory, _ in jobs], longest):
            turns, memories, prompts = zip(*(jobs[row] for row in rows), strict=True)
            written = self.engine.write(False, memories, prompts, vocabulary[END_RESPONSE], limit)
            for turn, tokens in zip(turns, written, strict=True):
                turn.response = vocabulary.spoken(tokens)
            advance(len(rows))

    def _batches(self, lengths: list[int], written: int) -> Iterator[list[int]]:
        """Row numbers, in batches of like length that fit the memory even if every row writes `written` tokens."""
        order, pace = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True), self.pace
        while order:
            longest = lengths[order[0]]
            row_bytes = self.footprint.generating(longest + pace.width_step, written)
            row_bytes += self.footprint.encoding(longest) if self._encodes_whole_batches else 0
            fitting = 0.75 * self.spare_memory / row_bytes - (pace.row_step - 1)
            most = int(
                max(1, min(self.settings.decode_batch_size or pace.rows, pace.source_tokens // longest, fitting))
            )
            size = math.ceil(len(order) / math.ceil(len(order) / most))  # so that no small batch is left over
            yield order[:size]
            order = order[size:]


class SharedDecoder:
    """Sessions in several threads have their turns decoded together."""

    def __init__(self, decoder: Decoder) -> None:
        lock = Lock()
        self.settings = decoder.settings
        self.track, self.respond = Gathered(decoder.track, lock), Gathered(decoder.respond, lock)


class MintlSession:
    def __init__(self, decoder: SharedDecoder) -> None:
        self._decoder = decoder
        self._utterances: list[str] = []
        self._turns: list[Decoded] = []

    def hear(self, system: str, user: str) -> Heard:
        self._utterances += map(clean, (system, user) if self._turns else (user,))
        self._decoder.track((self._utterances, self._turns))
        return Heard(self._turns[-1].state, self._turns[-1].domain, len(self._turns[-1].state_tokens) + 1)

    def respond(self, booking: str) -> str:
        if self._decoder.settings.responds:
            self._decoder.respond((self._turns, booking))
        return self._turns[-1].response
