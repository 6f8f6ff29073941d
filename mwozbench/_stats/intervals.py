"""95% intervals for one system."""

from collections.abc import Sequence

import numpy as np

from .._protocols.bleu import Array
from .._result import Result
from .metrics import ceiling, dialogues_of, matrix, metrics_of, value
from .resampling import bootstrap_sums


def middle_95(draws: Array) -> tuple[float, float]:
    low, high = np.percentile(draws, [2.5, 97.5])
    return float(low), float(high)


def intervals(runs: Sequence[Result], draws: int = 10_000, seed: int = 0) -> dict[str, tuple[float, float]]:
    """A bootstrap over dialogues for one run; for the mean of several, the two-source interval."""
    dialogues, bleu = dialogues_of(runs), runs[0]._tallies.bleu
    tallies = np.stack([matrix(run, dialogues) for run in runs])
    if len(runs) == 1:
        (sums,) = bootstrap_sums([tallies[0]], draws, seed)
        return {metric: middle_95(value(metric, sums, bleu)) for metric in metrics_of(runs)}

    from .seeds import pseudo_values, two_source

    found = {metric: two_source(pseudo_values(metric, tallies, bleu)).interval for metric in metrics_of(runs)}
    bounded = {metric: np.clip(bounds, 0, ceiling(metric)) for metric, bounds in found.items()}
    return {metric: (float(low), float(high)) for metric, (low, high) in bounded.items()}
