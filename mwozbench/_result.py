"""Scores, and the per-dialogue tallies that they are computed from."""

from collections.abc import Collection
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ._protocols.base import GoldLabels, Verdict
from ._protocols.bleu import Bleu
from ._protocols.standard.richness import richness
from ._protocols.state.metrics import STATE_METRICS, StateTally, state_scores

FORMAT_VERSION = 1
HEADLINE = {"jga": "JGA", "inform": "Inform", "success": "Success", "bleu": "BLEU", "combined": "Combined"}

_ALWAYS = ("data", "subset", "missing")
_TASK = ("protocol", "states", "domains", "goals")
DEPENDS_ON = {
    "jga": (*_ALWAYS, "dst", "corrections", "labels"),
    "inform": (*_ALWAYS, *_TASK),
    "success": (*_ALWAYS, *_TASK),
    "bleu": (*_ALWAYS, "protocol", "references"),
    "combined": (*_ALWAYS, *_TASK, "references"),
}
"""The parts of a signature that can change each metric."""


@dataclass(frozen=True)
class Tallies:
    """By dialogue id, in the corpus's order. Each is empty where the file gives no ground for it."""

    verdicts: dict[str, Verdict]
    ngrams: dict[str, tuple[int, ...]]
    states: dict[str, StateTally]
    bleu: Bleu
    written: dict[str, str] = field(default_factory=dict)
    """Readable forms of the values in `states`."""

    def scores(self) -> dict[str, float | None]:
        scores: dict[str, float | None] = dict.fromkeys([*HEADLINE, *STATE_METRICS])
        if self.states:
            scores |= state_scores(self.states.values())
        if self.ngrams:
            scores["bleu"] = bleu = self.bleu.score([sum(column) for column in zip(*self.ngrams.values(), strict=True)])
        if self.verdicts:
            scores["inform"] = inform = percent([verdict.inform for verdict in self.verdicts.values()])
            scores["success"] = success = percent([verdict.success for verdict in self.verdicts.values()])
            if self.ngrams:
                scores["combined"] = (inform + success) / 2 + bleu
        return scores

    def per_domain(self, gold: GoldLabels | None) -> dict[str, dict[str, float]]:
        informed: dict[str, list[bool]] = {}
        succeeded: dict[str, list[bool]] = {}
        for verdict in self.verdicts.values():
            inform = verdict.inform
            for outcome in verdict.outcomes:
                informed.setdefault(outcome.domain, []).append(not outcome.cause)
                succeeded.setdefault(outcome.domain, []).append(inform and not outcome.lacking)
        domains = {d: {"inform": percent(informed[d]), "success": percent(succeeded[d])} for d in informed}

        sums: dict[str, tuple[int, int, int]] = {}
        for name, tally in self.states.items():
            for domain, empty in gold.empty_turns[name].items() if gold else ():
                turns, wrong, idle = sums.get(domain, (0, 0, 0))
                scored = sum(number in tally.pairs for number in empty)
                sums[domain] = turns + tally.turns, wrong + tally.wrong_by_domain[domain], idle + scored
        for domain, (turns, wrong, idle) in sums.items():
            domains.setdefault(domain, {}).update(jga=100 * (turns - wrong) / turns, jga_if_empty=100 * idle / turns)
        return dict(sorted(domains.items()))


def percent(bits: Collection[bool]) -> float:
    return 100 * sum(bits) / len(bits)


@dataclass(frozen=True)
class Result:
    """One system's scores: percentages, unrounded, and None where the predictions give no ground for one."""

    name: str
    track: str
    layout: str
    scores: dict[str, float | None]
    coverage: dict[str, Any] = field(repr=False)
    per_domain: dict[str, dict[str, float]] = field(repr=False)
    audit: dict[str, Any] | None = field(repr=False)
    warnings: tuple[str, ...] = field(repr=False)
    _parts: dict[str, str] = field(repr=False)
    _tallies: Tallies = field(repr=False, compare=False)
    _normalised: list[str] | None = field(repr=False)

    @property
    def signature(self) -> str:
        """Everything but the predictions that could change these numbers."""
        return "|".join(f"{part}:{value}" for part, value in self._parts.items())

    @cached_property
    def richness(self) -> dict[str, float] | None:
        """Lexical richness of the responses, under mwzeval's keys."""
        return richness(self._normalised) if self._normalised else None

    @cached_property
    def per_dialogue(self) -> dict[str, dict[str, int]]:
        """Each dialogue's `inform` and `success` (0 or 1), `turns` and `joint_turns`, as far as they were scored."""
        found: dict[str, dict[str, int]] = {}
        for name, verdict in self._tallies.verdicts.items():
            found[name] = {"inform": int(verdict.inform), "success": int(verdict.success)}
        for name, tally in self._tallies.states.items():
            found.setdefault(name, {}).update(turns=tally.turns, joint_turns=tally.exact)
        return found

    def intervals(self, *, draws: int = 10_000, seed: int = 0) -> dict[str, tuple[float, float]]:
        """95% bootstrap intervals over dialogues, for JGA, Inform, Success, BLEU and Combined."""
        from ._stats.intervals import intervals

        return intervals([self], draws, seed)

    def to_dict(self, *, per_dialogue: bool = False) -> dict[str, Any]:
        """What `score --json` prints."""
        keys = "name", "signature", "track", "layout", "coverage", "scores", "per_domain", "richness", "audit"
        found = {"format_version": FORMAT_VERSION, **{key: deepcopy(getattr(self, key)) for key in keys}}
        found["warnings"] = list(self.warnings)
        return found | {"per_dialogue": deepcopy(self.per_dialogue)} if per_dialogue else found
