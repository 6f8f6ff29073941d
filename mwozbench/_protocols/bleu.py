"""BLEU as ten numbers that add up over turns, and the formulas that turn their sums into a score.

The numbers are the response length, the reference length, four counts of matched n-grams and four of all n-grams.
Each token is coded as one character, so that finding an n-gram in the reference is a substring search.
"""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from .._files import digest

if TYPE_CHECKING:
    from .._stats.metrics import Array

UNSEEN = "\0"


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


def statistics(pairs: Iterable[tuple[str, str]]) -> tuple[int, ...]:
    """The ten numbers for coded (response, reference) pairs."""
    sums = [0] * 10
    for response, reference in pairs:
        length = len(response)
        sums[0] += length
        sums[1] += len(reference)
        for order in range(min(length, 4)):
            sums[6 + order] += length - order
        # An n-gram can match only where the one a token shorter did, and repeat only if that one repeated.
        starts = [start for start, token in enumerate(response) if token in reference]
        repeats = True
        order = 1
        while starts:
            matched = len(starts)
            if repeats:
                grams = [response[start : start + order] for start in starts]
                repeats = len(set(grams)) < matched
                if repeats:
                    matched -= _excess(grams, reference, order)
            sums[1 + order] += matched
            if order == 4:
                break
            order += 1
            starts = [s for s in starts if s + order <= length and response[s : s + order] in reference]
    return tuple(sums)


def _excess(grams: list[str], reference: str, order: int) -> int:
    """How many of the matched n-grams the reference has too few of."""
    excess = 0
    for gram in set(grams):
        if (times := grams.count(gram)) > 1 and times > (available := reference.count(gram)):
            if order > 1:  # str.count misses occurrences that overlap
                available = sum(reference.startswith(gram, start) for start in range(len(reference)))
            excess += max(times - available, 0)
    return excess


class Bleu(Protocol):
    def score(self, sums: Sequence[float]) -> float: ...

    def scores(self, sums: "Array") -> "Array":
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

    def scores(self, sums: "Array") -> "Array":
        import numpy as np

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

    def scores(self, sums: "Array") -> "Array":
        import numpy as np

        precisions = sums[..., 2:6] / (sums[..., 6:10] + 1e-7) + 1e-7
        return np.where(sums[..., 0] > 0, _geometric_mean_with_penalty(precisions, sums), 0.0)


def _geometric_mean_with_penalty(precisions: "Array", sums: "Array") -> "Array":
    import numpy as np

    penalty = np.exp(np.minimum(0, 1 - sums[..., 1] / np.maximum(sums[..., 0], 1e-9)))
    product = precisions[..., 0] * precisions[..., 1] * precisions[..., 2] * precisions[..., 3]
    scores: Array = 100 * penalty * np.sqrt(np.sqrt(product))
    return scores
