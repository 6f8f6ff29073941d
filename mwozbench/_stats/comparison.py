"""Whether the gaps between systems are real."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import combinations
from statistics import NormalDist, fmean, stdev
from typing import Any, NamedTuple

import numpy as np

from .._errors import MwozbenchError
from .._protocols.bleu import Array
from .._render import comparison as render
from .._render.table import markdown
from .._result import DEPENDS_ON, HEADLINE, Result
from .intervals import middle_95
from .metrics import ceiling, dialogues_of, matrix, metrics_of, value
from .resampling import bootstrap_sums, swapped_sums

FORMAT_VERSION = 1
ALPHA = 0.05

_DETECTABLE = NormalDist().inv_cdf(0.975) + NormalDist().inv_cdf(0.8)
_REMEDIES = {
    "domains": "Pass --domains estimated to judge them alike.",
    "states": "They are on different tracks; --states gold puts both on the policy track.",
}
_NOTES = {
    "randomization": "One run against one run: paired randomization and bootstrap over dialogues. This judges these "
    "two outputs; other training seeds could rank them differently.",
    "two-source": "Several seeds each: a t test with the variance of both dialogues and seeds. Welch's test, "
    "uncorrected, asks only whether new seeds would differ on this very test set.",
    "two-source, one run fixed": "One run against several seeds: the single run is taken as it is. How its system "
    "varies between seeds cannot be known, so the verdict is about that run, and the interval is too narrow for "
    "its method.",
}


@dataclass(frozen=True)
class Comparison:
    """`systems` has each system's runs, mean and SD; `comparisons` one record for each pair and metric."""

    signature: str
    systems: list[dict[str, Any]]
    comparisons: list[dict[str, Any]]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, **deepcopy(vars(self))}

    def to_markdown(self) -> str:
        return markdown(render.tables(self))

    def to_csv(self) -> str:
        return render.as_csv(self)

    def to_latex(self) -> str:
        return render.as_latex(self)


class _System(NamedTuple):
    name: str
    runs: list[Result]
    tallies: Array
    """[runs, dialogues, columns]"""


def compare(
    systems: Mapping[str, Result | Sequence[Result]] | Sequence[Result], *, draws: int = 10_000, seed: int = 0
) -> Comparison:
    """Test every pair on each headline metric that both have. Give a system as one result, or as one a seed.

    Raises MwozbenchError if their signatures differ in anything that such a metric depends on.
    """
    named = _named(systems)
    for runs in named.values():
        require_alike(runs, metrics_of(runs[:1]))
    dialogues = dialogues_of([run for runs in named.values() for run in runs])
    if len(dialogues) < 2:
        raise MwozbenchError("A comparison needs at least two dialogues.")
    prepared = [_System(name, runs, np.stack([matrix(r, dialogues) for r in runs])) for name, runs in named.items()]
    pairs = [(a, b, metrics_of([*a.runs, *b.runs])) for a, b in combinations(prepared, 2)]
    for a, b, metrics in pairs:
        if not metrics:
            raise MwozbenchError(f"{a.name} and {b.name} have no metric in common.")
        require_alike([a.runs[0], b.runs[0]], metrics, (a.name, b.name))

    single = {system.name: system.tallies[0] for system in prepared if len(system.runs) == 1}
    drawn = {}
    if len(single) > 1:
        sums = bootstrap_sums([*single.values()], draws, seed), swapped_sums([*single.values()], draws, seed)
        drawn = dict(zip(single, zip(*sums, strict=True), strict=True))
    records: list[dict[str, Any]] = [
        {"a": a.name, "b": b.name, "metric": metric, "gap": _mean(a, metric) - _mean(b, metric)}
        | (_resampled(a, b, metric, drawn) if a.name in drawn and b.name in drawn else _with_seeds(a, b, metric))
        for a, b, metrics in pairs
        for metric in metrics
    ]
    for metric in HEADLINE:
        family = [record for record in records if record["metric"] == metric]
        for record, p in zip(family, holm([record["p_uncorrected"] for record in family]), strict=True):
            better = record["a" if record["gap"] > 0 else "b"]
            record |= {
                "p": p,
                "significant": p < ALPHA,
                "verdict": f"{better} is better" if p < ALPHA else "inconclusive",
            }

    notes = [_NOTES[test] for test in dict.fromkeys(record["test"] for record in records)]
    notes.append(
        "p is corrected over the pairs within each metric. Detectable is the true gap that one such test finds four "
        "times in five; an inconclusive gap is not evidence that the systems are equal."
    )
    if drawn and len(pairs) / (draws + 1) >= ALPHA:
        notes.append(f"With {len(pairs)} pairs, {draws:,} draws cannot reach significance. Raise --draws.")
    parts = {part: text for system in prepared for part, text in system.runs[0]._parts.items()}
    used = {part for record in records for part in DEPENDS_ON[record["metric"]]}
    signature = "|".join(f"{part}:{text}" for part, text in parts.items() if part in used)
    return Comparison(signature, [_summary(system) for system in prepared], records, notes)


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, position in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[position] = floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[position]))
    return adjusted


def require_alike(results: Sequence[Result], metrics: Sequence[str], names: Sequence[str] = ()) -> None:
    """Without `names`, the results are seeds of one system and must also have the same metrics."""
    first = results[0]
    for position, other in enumerate(results):
        a, b = (names[0], names[position]) if names else (first.name, other.name)
        if not names and metrics_of([first]) != metrics_of([other]):
            raise MwozbenchError(f"{a} and {b} cannot be seeds of one system: they do not have the same metrics.")
        for part in dict.fromkeys(part for metric in metrics for part in DEPENDS_ON[metric]):
            mine, theirs = first._parts.get(part), other._parts.get(part)
            if mine != theirs:
                remedy = _REMEDIES.get(part, "Score them with the same options and data.")
                raise MwozbenchError(f"Unlike signatures: {a} has {part}:{mine}, and {b} has {part}:{theirs}. {remedy}")
        gaps = [
            {key: r.coverage[key] for key in ("turns", "missing_dialogues", "incomplete_dialogues")}
            for r in (first, other)
        ]
        if first._parts["missing"] == "skip" and gaps[0] != gaps[1]:
            raise MwozbenchError(
                f"With --missing skip, {a} and {b} were scored on different turns. Use --missing fail."
            )


def _named(systems: Mapping[str, Result | Sequence[Result]] | Sequence[Result]) -> dict[str, list[Result]]:
    items = systems.items() if isinstance(systems, Mapping) else [(getattr(r, "name", ""), r) for r in systems]
    named = {name: list(runs) if isinstance(runs, list | tuple) else [runs] for name, runs in items}
    if not all(runs and all(isinstance(run, Result) for run in runs) for runs in named.values()):
        raise MwozbenchError("compare takes results, as Evaluator.score returns them: one for each system or seed.")
    if len(named) < 2 or len(named) < len(systems):
        raise MwozbenchError("compare needs at least two systems, each with a name of its own.")
    return named  # type: ignore[return-value]


def _scores(system: _System, metric: str) -> list[float]:
    return [run.scores[metric] or 0.0 for run in system.runs]


def _mean(system: _System, metric: str) -> float:
    return fmean(_scores(system, metric))


def _summary(system: _System) -> dict[str, Any]:
    scores = {metric: _scores(system, metric) for metric in metrics_of(system.runs)}
    return {
        "name": system.name,
        "runs": [run.name for run in system.runs],
        "scores": {m: {"runs": s, "mean": fmean(s), "sd": stdev(s) if len(s) > 1 else None} for m, s in scores.items()},
    }


def _resampled(a: _System, b: _System, metric: str, drawn: dict[str, tuple[Array, Array]]) -> dict[str, Any]:
    def gap(first: Array, second: Array) -> Array:
        return value(metric, first, a.runs[0]._tallies.bleu) - value(metric, second, b.runs[0]._tallies.bleu)

    total_a, total_b = a.tallies[0].sum(0), b.tallies[0].sum(0)
    (resampled_a, half_a), (resampled_b, half_b) = drawn[a.name], drawn[b.name]
    by_chance = gap(total_a - half_a + half_b, total_b - half_b + half_a)
    as_extreme = int(np.count_nonzero(np.abs(by_chance) >= abs(gap(total_a, total_b)) - 1e-9))
    gaps = gap(resampled_a, resampled_b)
    return {
        "interval": list(middle_95(gaps)),
        "p_uncorrected": (1 + as_extreme) / (1 + len(by_chance)),
        "welch_p": None,
        "detectable_gap": _DETECTABLE * float(gaps.std()),
        "test": "randomization",
    }


def _with_seeds(a: _System, b: _System, metric: str) -> dict[str, Any]:
    from .seeds import pseudo_values, two_source, welch  # scipy is slow to import, and single runs do not need it

    estimate = two_source(*(pseudo_values(metric, s.tallies, s.runs[0]._tallies.bleu) for s in (a, b)))
    both = min(len(a.runs), len(b.runs)) > 1
    return {
        "interval": np.clip(estimate.interval, -ceiling(metric), ceiling(metric)).tolist(),
        "p_uncorrected": float(estimate.p),
        "welch_p": float(welch(np.array(_scores(a, metric)), np.array(_scores(b, metric))).p) if both else None,
        "detectable_gap": float(estimate.detectable),
        "test": "two-source" if both else "two-source, one run fixed",
    }
