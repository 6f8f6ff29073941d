"""BLEU as ten numbers that add up over turns, and the formulas that turn their sums into a score.

The numbers are the response length, the reference length, four counts of matched n-grams and four of all n-grams.
Each token is coded as one character, so that the prepared references are short strings, which load quickly.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from .._files import digest

Array = np.ndarray[Any, np.dtype[np.float64]]

UNSEEN = "\0"
_CODES = 0x110000


class References(NamedTuple):
    alphabet: dict[str, str]
    coded: dict[str, tuple[str, ...]]
    fingerprint: str

    @staticmethod
    def build(tokens: dict[str, list[list[str]]]) -> "References":
        seen = dict.fromkeys(token for turns in tokens.values() for turn in turns for token in turn)
        alphabet = {token: chr(position) for position, token in enumerate(seen, start=1)}
        coded = {name: tuple("".join(map(alphabet.__getitem__, t)) for t in turns) for name, turns in tokens.items()}
        return References(alphabet, coded, digest(tokens))

    def code(self, tokens: Iterable[str]) -> str:
        known = self.alphabet.get
        return "".join([known(token, UNSEEN) for token in tokens])


def statistics(dialogues: Mapping[str, Sequence[tuple[str, str]]]) -> dict[str, tuple[int, ...]]:
    """Each dialogue's ten numbers, from its coded (response, reference) pairs."""
    texts = [text for pairs in dialogues.values() for pair in pairs for text in pair]
    turns = len(texts) // 2
    tokens = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
    lengths = np.array(list(map(len, texts)))
    text_of = np.repeat(np.arange(len(texts)), lengths)
    ends = np.cumsum(lengths)[text_of]
    # An n-gram's number stands for its turn and its tokens. Only those that both sides have are made longer.
    starts, grams = np.arange(len(tokens)), text_of // 2
    matches = []
    for order in range(4):
        fits = starts + order < ends[starts]
        starts = starts[fits]
        distinct, grams = np.unique(grams[fits] * _CODES + tokens[starts + order], return_inverse=True)
        turn_of_gram = np.empty(len(distinct), np.int64)
        turn_of_gram[grams] = text_of[starts] // 2
        by_side = np.bincount(2 * grams + text_of[starts] % 2, minlength=2 * len(distinct))
        shared = np.minimum(by_side[::2], by_side[1::2])
        matches.append(np.bincount(turn_of_gram, shared, turns).astype(np.int64))
        alive = shared[grams] > 0
        starts, grams = starts[alive], grams[alive]
    totals = [np.maximum(lengths[::2] - order, 0) for order in range(4)]
    by_turn = np.stack([lengths[::2], lengths[1::2], *matches, *totals], axis=1)
    firsts = np.cumsum([0, *map(len, dialogues.values())])[:-1]
    return dict(zip(dialogues, map(tuple, np.add.reduceat(by_turn, firsts).tolist()), strict=True))


class Bleu(Protocol):
    def score(self, sums: Sequence[float]) -> float: ...

    def scores(self, sums: Array) -> Array:
        """`score` along the last axis, for resampling."""


class SacreBleu:
    """sacreBLEU's default: the k-th order without a match counts as 1/2^k of one."""

    def score(self, sums: Sequence[float]) -> float:
        length, reference, matched, totals = sums[0], sums[1], sums[2:6], sums[6:10]
        if not any(matched) or not all(totals):
            return 0.0
        logs, stand_in = 0.0, 1.0
        for hits, total in zip(matched, totals, strict=True):
            stand_in /= 1 if hits else 2
            logs += math.log((hits or stand_in) / total)
        return 100 * math.exp(logs / 4 + min(0, 1 - reference / length))

    def scores(self, sums: Array) -> Array:
        matched, totals = sums[..., 2:6], sums[..., 6:10]
        defined = (matched[..., 0] > 0) & (totals[..., 3] > 0)
        if not matched.all():
            matched = np.where(matched > 0, matched, 0.5 ** np.cumsum(matched <= 0, axis=-1))
        return np.where(defined, _geometric_mean_with_penalty(matched / np.maximum(totals, 1e-9), sums), 0.0)


class DamdBleu:
    """DAMD's: no smoothing but a 1e-7 in each precision."""

    def score(self, sums: Sequence[float]) -> float:
        if not sums[0]:
            return 0.0
        logs = sum(math.log(hits / (total + 1e-7) + 1e-7) for hits, total in zip(sums[2:6], sums[6:10], strict=True))
        return 100 * math.exp(logs / 4 + min(0, 1 - sums[1] / sums[0]))

    def scores(self, sums: Array) -> Array:
        precisions = sums[..., 2:6] / (sums[..., 6:10] + 1e-7) + 1e-7
        return np.where(sums[..., 0] > 0, _geometric_mean_with_penalty(precisions, sums), 0.0)


def _geometric_mean_with_penalty(precisions: Array, sums: Array) -> Array:
    penalty = np.exp(np.minimum(0, 1 - sums[..., 1] / np.maximum(sums[..., 0], 1e-9)))
    product = precisions[..., 0] * precisions[..., 1] * precisions[..., 2] * precisions[..., 3]
    scores: Array = 100 * penalty * np.sqrt(np.sqrt(product))
    return scores
