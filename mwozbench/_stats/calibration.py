"""Measures the two-source test on simulated experiments whose truth is known.

The real dialogues are the population, and each has a worst and a best tally among the real systems. An experiment
draws a new test set. A simulated seed takes a dialogue's best tally with a probability, its skill, that varies
between seeds by just enough to give the wanted SD in points. Half of a system's luck on a dialogue is shared by its
seeds, as real systems have dialogues that suit them.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._errors import MwozbenchError
from .._protocols.bleu import Array, Bleu
from .._result import HEADLINE, Result
from .comparison import ALPHA, require_alike
from .metrics import dialogues_of, matrix, metrics_of, value
from .seeds import pseudo_values, two_source, welch

SEED_COUNTS = (2, 3, 5)
SEED_SDS = (0, 1, 2, 3, 4)
TRUE_GAP = 2.0
"""Roughly, in points: coverage is measured where the systems do differ."""

_EXPERIMENTS_AT_ONCE = 4


def calibrate(
    results: Sequence[Result], repeats: int, seed: int, advance: Callable[[], None] = lambda: None
) -> list[dict[str, Any]]:
    """A record for each metric, seed SD and number of seeds. Rates are percentages."""
    metrics = metrics_of(results)
    if len(results) < 2 or not metrics:
        raise MwozbenchError("Calibration needs two or more different systems with a metric in common.")
    require_alike(results, metrics, [result.name for result in results])
    tallies = np.stack([matrix(result, dialogues_of(results)) for result in results])
    records = []
    for metric in metrics:
        population = _Population(metric, tallies, results[0]._tallies.bleu)
        for sd in SEED_SDS:
            generator = np.random.default_rng([seed, list(HEADLINE).index(metric), sd])
            records += [
                {"metric": metric, "seed_sd": sd} | found for found in population.measure(sd, repeats, generator)
            ]
            advance()
    return records


class _Population:
    def __init__(self, metric: str, tallies: Array, bleu: Bleu) -> None:
        self.metric, self.bleu, self.size = metric, bleu, tallies.shape[1]
        mean = tallies.mean(0)
        worth = value(metric, mean.sum(0) - mean + tallies, bleu)  # [systems, dialogues]: the score with that tally
        self.worst, self.best = (tallies[pick(worth, 0), np.arange(self.size)] for pick in (np.argmin, np.argmax))
        self.columns = np.ascontiguousarray(np.vstack([self.worst, self.best]).T)
        self.span = float(np.diff(self.score(np.array([0.0, 1.0])))[0])
        if self.span < TRUE_GAP * 2:
            raise MwozbenchError(f"These systems differ too little in {HEADLINE[metric]} to simulate seeds. Add more.")

    def score(self, skill: Array) -> Array:
        share = np.clip(skill, 0, 1)[..., None]
        return value(self.metric, (1 - share) * self.worst.sum(0) + share * self.best.sum(0), self.bleu)

    def measure(self, sd: int, repeats: int, generator: np.random.Generator) -> list[dict[str, Any]]:
        skills = np.array([0.5, 0.5, 0.5 + TRUE_GAP / self.span])  # a system, its equal, and a better one
        nodes, weights = np.polynomial.hermite_e.hermegauss(101)
        truths = self.score(skills[:, None] + nodes * sd / self.span) @ weights / weights.sum()
        hits: dict[int, list[Any]] = {count: [] for count in SEED_COUNTS}
        for start in range(0, repeats, _EXPERIMENTS_AT_ONCE):
            experiments = min(_EXPERIMENTS_AT_ONCE, repeats - start)
            simulated = self._simulate(skills, sd, experiments, generator)
            for count, found in hits.items():
                system, equal, better = simulated[:, :, :count]
                low, high = two_source(better, system).interval
                covered = (low <= truths[2] - truths[0]) & (truths[2] - truths[0] <= high)
                found.append(
                    [two_source(system, equal).p < ALPHA, welch(system.mean(-1), equal.mean(-1)).p < ALPHA, covered]
                )
        keys = "false_positives", "welch_false_positives", "coverage"
        return [
            {"seeds": count, **dict(zip(keys, (100 * np.hstack(found).mean(1)).tolist(), strict=True))}
            for count, found in hits.items()
        ]

    def _simulate(self, skills: Array, sd: int, experiments: int, generator: np.random.Generator) -> Array:
        """Pseudo-values, as [systems, experiments, seeds, dialogues]."""
        systems, seeds = len(skills), max(SEED_COUNTS)
        shape = systems, experiments, seeds, self.size
        test_set = generator.integers(self.size, size=(experiments, 1, self.size))
        shared = generator.random((systems, experiments, 1, self.size))
        luck = np.where(generator.integers(2, size=shape, dtype=bool), shared, generator.random(shape))
        skill = skills[:, None, None, None] + generator.standard_normal((*shape[:3], 1)) * sd / self.span
        tallies = self.columns.take(test_set + self.size * (luck < skill), axis=1)
        return pseudo_values(self.metric, np.moveaxis(tallies, 0, -1), self.bleu)
