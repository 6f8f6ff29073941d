"""Times a trained run on real turns. Its files are never changed."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any, TypeVar

import torch
from accelerate import Accelerator

from mwozbench._corpus.corpus import Store

from .console import say
from .data import examples, first, view_of
from .decoding import Decoded, Decoder
from .kernels import keep_freed_memory, pick_dtype
from .model import DialogueModel, Example
from .prediction import environment, machine, open_database
from .stock import DIALOGUES, Stock, turn_batches
from .storage import RunFolder
from .training import Trainer

T = TypeVar("T")


def throughput(folder: RunFolder, store: Store, training: int, decoding: int) -> dict[str, Any]:
    """Turns a second, the stock way and ours, on so many test dialogues. Both train with dropout 0.1."""
    accelerator = Accelerator(cpu=not torch.cuda.is_available())
    corpus, database = store.corpus(folder.settings().version, "test"), open_database(store)
    available = len(corpus.index.turns)
    views = [view_of(dialogue, False) for dialogue in first(corpus, min(decoding, available)).values()]
    dialogues = first(corpus, min(training, available))
    lengths = [len(dialogue.turns) for dialogue in dialogues.values()]
    turns = sum(len(view.bookings) for view in views)

    say("Timing stock transformers.")
    model = _load(folder, accelerator, "fp32")
    rows = examples(dialogues, model.sequences, database).to_list()
    starts = [0, *accumulate(lengths)]
    stock = Stock(model)
    stock.decode(views[:2], database)
    expected, decode_seconds = _timed(partial(stock.decode, views, database))
    batches = [[rows[starts[row] + number] for row in group] for number, group in turn_batches(lengths)]
    ways = [{"way": "stock, fp32", "training": _pace(_stock_step(stock), batches), "decoding": turns / decode_seconds}]

    keep_freed_memory()  # only now, so that the yardstick runs as it comes
    native = pick_dtype("auto", accelerator.device) != torch.float32
    for precision in ("fp32", "bf16") if native else ("fp32",):
        say(f"Timing mwozbench in {precision}.")
        model = _load(folder, accelerator, precision)
        decoder = Decoder(model, database, pick_dtype(precision, model.device))
        decoder.dialogues(views[:2])
        decoded, decode_seconds = _timed(partial(decoder.dialogues, views))
        same = sum(
            (turn.state, turn.responses["own"]) == wanted
            for pair in zip(decoded, expected, strict=True)
            for turn, wanted in zip(*pair, strict=True)
        )
        shuffled = [rows[row] for row in torch.randperm(len(rows), generator=torch.manual_seed(0)).tolist()]
        batches = [shuffled[start : start + DIALOGUES] for start in range(0, len(rows), DIALOGUES)]
        pace = _pace(partial(Trainer(model, accelerator).step, number=0, rate=1e-4), batches)
        way = {"way": f"mwozbench, {precision}", "training": pace, "decoding": turns / decode_seconds}
        ways.append(way | {"same_output": 100 * same / turns})
    return {"training_turns": len(rows), "decoding_turns": turns, "ways": ways, **environment(model, accelerator)}


def latency(folder: RunFolder, store: Store, dialogues: int) -> dict[str, Any]:
    """One turn at a time, as in Table 5 of the MinTL paper. The state's tokens include its end token."""
    with machine() as accelerator:
        model = folder.load_model().to(accelerator.device)
        settings = model.sequences.settings
        corpus = store.corpus(settings.version, "test")
        views = [view_of(d, False) for d in first(corpus, min(dialogues, len(corpus.index.turns))).values()]
        decoder = Decoder(model, open_database(store), pick_dtype(settings.precision, model.device))
        decoder.dialogues(views[:1])
        measured = []
        for view in views:
            turns: list[Decoded] = []
            for number, booking in enumerate(view.bookings):
                _, state = _timed(partial(decoder.track, [(view.utterances[: 2 * number + 1], turns)]))
                requests = [(turns[-1], booking, {"own": turns[-1].domain})] if settings.responds else []
                _, response = _timed(partial(decoder.respond, requests))
                measured.append((len(turns[-1].state_tokens) + 1, 1000 * state, 1000 * (state + response)))
        means = (sum(column) / len(measured) for column in zip(*measured, strict=True))
        found = dict(zip(("state_tokens", "state_ms", "turn_ms"), means, strict=True))
        return {"run": str(folder.path), "turns": len(measured), **found, **environment(model, accelerator)}


def _load(folder: RunFolder, accelerator: Accelerator, precision: str) -> DialogueModel:
    model = folder.load_model(dropout=0.1).to(accelerator.device)
    model.sequences.settings = replace(model.sequences.settings, precision=precision, accumulate=1)
    return model


def _stock_step(stock: Stock) -> Callable[[list[Example]], object]:
    optimizer = torch.optim.AdamW(stock.model.parameters(), 1e-4, eps=1e-6, weight_decay=0.0)

    def step(batch: list[Example]) -> None:
        stock.model.train()
        stock.losses(batch).sum().backward()
        torch.nn.utils.clip_grad_norm_(stock.model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()

    return step


def _pace(step: Callable[[list[Example]], object], batches: Sequence[list[Example]]) -> float:
    """Turns a second, after a step to warm up."""
    step(batches[0])
    return sum(map(len, batches)) / _timed(lambda: list(map(step, batches)))[1]


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    result = work()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return result, time.perf_counter() - start
