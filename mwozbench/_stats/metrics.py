"""Tallies as a matrix with a row for each dialogue, and the five headline metrics as functions of its column sums."""

from collections.abc import Sequence

import numpy as np

from .._protocols.bleu import Array, Bleu
from .._result import HEADLINE, Result

EXACT, TURNS, INFORM, SUCCESS, JUDGED, NGRAMS = 0, 1, 2, 3, 4, slice(5, 15)


def dialogues_of(results: Sequence[Result]) -> list[str]:
    tallies = [result._tallies for result in results]
    return sorted({name for found in tallies for part in (found.states, found.verdicts, found.ngrams) for name in part})


def metrics_of(results: Sequence[Result]) -> list[str]:
    return [metric for metric in HEADLINE if all(result.scores[metric] is not None for result in results)]


def matrix(result: Result, dialogues: Sequence[str]) -> Array:
    """A dialogue that a protocol leaves out has zeros in that protocol's columns."""
    tallies = result._tallies
    rows = []
    for name in dialogues:
        state, verdict = tallies.states.get(name), tallies.verdicts.get(name)
        tracked = (state.exact, state.turns) if state else (0, 0)
        judged = (verdict.inform, verdict.success, 1) if verdict else (0, 0, 0)
        rows.append((*tracked, *judged, *tallies.ngrams.get(name, (0,) * 10)))
    return np.array(rows, dtype=np.float64)


def ceiling(metric: str) -> float:
    return 200 if metric == "combined" else 100


def value(metric: str, sums: Array, bleu: Bleu) -> Array:
    """The metric for each vector of column sums along the last axis."""
    if metric == "jga":
        return 100 * sums[..., EXACT] / np.maximum(sums[..., TURNS], 1e-9)
    if metric == "bleu":
        return bleu.scores(sums[..., NGRAMS])
    if metric == "combined":
        return (value("inform", sums, bleu) + value("success", sums, bleu)) / 2 + value("bleu", sums, bleu)
    return 100 * sums[..., INFORM if metric == "inform" else SUCCESS] / np.maximum(sums[..., JUDGED], 1e-9)
