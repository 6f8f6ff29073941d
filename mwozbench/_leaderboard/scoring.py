"""Works out everything that a board stores. Adding, building and checking all go through here."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from .._errors import MwozbenchError
from .._evaluator import Evaluator
from .._predictions.gold import gold_predictions
from .._predictions.model import Predictions
from .._result import DEPENDS_ON, HEADLINE, Result
from .._stats.comparison import compare, require_alike
from .._stats.intervals import intervals
from .boards import Board, Entry
from .locate import Locator
from .records import Record

DIGITS = 6


class Scorer:
    """One board's evaluator."""

    def __init__(self, board: Board, data: Path | None, locator: Locator) -> None:
        self.board, self.evaluator, self._locator = board, board.evaluator(data), locator

    def score(self, predictions: Predictions) -> Result:
        metrics = self.board.metrics
        result = self.evaluator._score(predictions, responses=metrics != ["jga"], states="jga" in metrics)
        if lacking := [HEADLINE[metric] for metric in metrics if result.scores[metric] is None]:
            reasons = " ".join(warning for warning in result.warnings if warning.startswith("No "))
            raise MwozbenchError(f"{predictions.source} gives no {', '.join(lacking)} for this board. {reasons}")
        return result

    def rescore(self, entry: Entry) -> tuple[list[Result], Record]:
        """The entry's results, and its record as it would be written today."""
        located = [self._locator.predictions(self.board, run) for run in entry.record["runs"]]
        results = [self.score(predictions) for predictions, _ in located]
        runs = [run | {"sha256": found} for run, (_, found) in zip(entry.record["runs"], located, strict=True)]
        return results, self.measured(entry.record | {"runs": runs}, results)

    def results(self, entry: Entry) -> list[Result]:
        """Provided that its files are the pinned ones."""
        results, fresh = self.rescore(entry)
        require_pinned(entry, fresh)
        return results

    def measured(self, record: Record, results: Sequence[Result]) -> Record:
        metrics = self.board.metrics
        require_alike(results, metrics)
        parts = {part for metric in metrics for part in DEPENDS_ON[metric]}
        return record | {
            "runs": [run | {"scores": _means([r], metrics)} for run, r in zip(record["runs"], results, strict=True)],
            "signature": "|".join(f"{part}:{text}" for part, text in results[0]._parts.items() if part in parts),
            **_summary(results, metrics),
            "missing_turns": max(result.coverage["missing_turns"] for result in results),
            "flags": sorted({flag for result in results if result.audit for flag in result.audit["flags"]}),
        }

    def standings(self, ranked: Mapping[str, Sequence[Result]]) -> Record:
        """The human responses' scores, and the test between each entry and the next."""
        found: Record = {}
        if judged := [metric for metric in self.board.metrics if metric in ("inform", "success")]:
            options = self.board.record["options"] | {"states": "auto", "domains": "auto"}
            evaluator = Evaluator(**options | self.evaluator._corpus.store.options)
            found["reference"] = _summary([evaluator.score(gold_predictions(evaluator, states=False)[0])], judged)
        found["neighbours"] = [
            {"above": above, "below": below, "p": round(record["p"], DIGITS)}
            for above, below in pairwise(ranked)
            for record in compare({above: ranked[above], below: ranked[below]}).comparisons
            if record["metric"] == self.board.record["rank_by"]
        ]
        return found


def require_pinned(entry: Entry, fresh: Record) -> None:
    for stored, found in zip(entry.record["runs"], fresh["runs"], strict=True):
        if stored["sha256"] != found["sha256"]:
            raise MwozbenchError(
                f"{entry}: {stored.get('path') or stored['url']} no longer has its pinned hash. Restore the file, or "
                "enter the new one with `leaderboard add --overwrite`."
            )


def _means(results: Sequence[Result], metrics: Sequence[str]) -> dict[str, float]:
    return {metric: round(fmean(result.scores[metric] or 0.0 for result in results), DIGITS) for metric in metrics}


def _summary(results: Sequence[Result], metrics: Sequence[str]) -> Record:
    bounds = intervals(results)
    return {
        "scores": _means(results, metrics),
        "intervals": {metric: [round(bound, DIGITS) for bound in bounds[metric]] for metric in metrics},
    }
