"""Joins a corpus, protocols and predictions into a result."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ._analysis.audit import OwnDomains, audit
from ._choices import DOMAIN_SOURCES, MISSING, RESPONSE_PROTOCOLS, STATE_PROTOCOLS, STATE_SOURCES
from ._corpus.corpus import DEMO_NOTICE, Store
from ._corpus.slots import dialogue_id
from ._errors import InvalidPredictions, Lacking, MwozbenchError, require_choice, some
from ._files import digest
from ._predictions.checks import require_valid, suspect_content
from ._predictions.coverage import Coverage
from ._predictions.files import system_name
from ._predictions.model import EMPTY_TURN, Predictions
from ._predictions.reader import Source, read
from ._protocols import bleu, response_protocol, state_protocol
from ._protocols.base import MISSING_TURNS, Outcome, Sources, StateProtocol, Step, Verdict
from ._protocols.state.metrics import Pair, StateTally, tally
from ._result import Result, Tallies


@dataclass
class _Draft:
    """A result under way."""

    parts: dict[str, str]
    warnings: list[str]
    lacks: list[Lacking] = field(default_factory=list)
    coverage: dict[str, Coverage] = field(default_factory=dict)

    @contextmanager
    def attempt(self, metrics: str) -> Iterator[None]:
        """Data that lacks what some metrics need costs those metrics, not the others."""
        try:
            yield
        except Lacking as lack:
            self.lacks.append(lack)
            self.warnings.append(f"No {metrics}: {lack}")


class Evaluator:
    """Scores predictions against one split. Keep one to score many times: the gold side is loaded once.

    The arguments are the options of `mwozbench score`; see docs/python.md. `dialogues` narrows the split to some ids.
    """

    def __init__(
        self,
        version: str = "2.1",
        split: str = "test",
        *,
        protocol: str = "standard",
        dst_protocol: str | None = None,
        missing: str = "fail",
        domains: str = "auto",
        states: str = "auto",
        corrections: bool = True,
        dialogues: Iterable[str] | None = None,
        data: str | os.PathLike[str] | None = None,
        demo: bool = False,
    ) -> None:
        require_choice("protocol", protocol, RESPONSE_PROTOCOLS)
        require_choice("handling of missing turns", missing, MISSING)
        require_choice("source of domains", domains, DOMAIN_SOURCES)
        require_choice("source of states", states, STATE_SOURCES)
        self._corpus = Store(data, demo).corpus(str(version), split)
        self._responses = response_protocol(protocol, self._corpus)
        self._protocol, self._dst_protocol = protocol, dst_protocol or self._responses.state_protocol
        require_choice("state protocol", self._dst_protocol, STATE_PROTOCOLS)
        self._missing, self._domains, self._state_source, self._corrections = missing, domains, states, corrections
        self._subset = None if dialogues is None else frozenset(map(dialogue_id, dialogues))

    def score(self, predictions: Source, *, name: str | None = None) -> Result:
        """Score a file, or the object that parsing one would give, which is left unchanged.

        Raises MwozbenchError, with every problem in its message, if the predictions are not valid.
        """
        return self._score(read(predictions), name)

    def _score(
        self, predictions: Predictions, name: str | None = None, *, responses: bool = True, states: bool = True
    ) -> Result:
        """`responses` and `states` say which families of metrics are wanted."""
        responses, states = responses and predictions.has_responses, states and predictions.has_states
        corpus = self._corpus
        parts = {"data": f"{'demo-' if corpus.store.demo else ''}{corpus.version}/{corpus.split}"}
        if self._subset is not None:
            parts["subset"] = digest(self._subset)
        parts["missing"] = "skip" if self._missing == "skip" else "fail"
        draft = _Draft(parts, self._first_warnings(predictions))

        if not (responses or states):
            raise MwozbenchError(
                f"{predictions.source} has no {'states' if predictions.has_responses else 'responses'}."
            )
        tallies = Tallies({}, {}, {}, self._responses.bleu)
        normalised = audited = None
        if responses:
            normalised, audited = self._score_responses(predictions, draft, tallies)
        if states:
            with draft.attempt("state metrics"):
                self._score_states(predictions, draft, tallies)
        if not (tallies.verdicts or tallies.ngrams or tallies.states):
            raise draft.lacks[0]

        draft.warnings += self._gap_warnings(draft.coverage.values())
        by_family = {family: coverage.to_dict() for family, coverage in draft.coverage.items()}
        track = "policy" if parts.get("states") == "gold" else "end-to-end" if "states" in parts else "responses"
        return Result(
            name=name or system_name(predictions.source),
            track=track if responses else "state-tracking",
            layout=predictions.layout,
            scores=tallies.scores(),
            coverage=next(iter(by_family.values())) | by_family,
            per_domain=tallies.per_domain(self._states.gold if tallies.states else None),
            audit=audited,
            warnings=tuple(draft.warnings),
            _parts=parts,
            _tallies=tallies,
            _normalised=normalised,
        )

    def _validate(self, predictions: Predictions) -> dict[str, Any]:
        """All the errors and warnings of scoring, but for the audit's."""
        warnings = self._first_warnings(predictions)
        turns = [turn for turns in predictions.dialogues.values() for turn in turns if turn]
        coverages = {}
        if predictions.has_responses:
            self._sources(predictions)
            warnings += self._responses.warnings(Counter(turn.response for turn in turns))
            coverages["responses"] = self._cover(predictions, self._responses.excluded)
        if predictions.has_states:
            excluded: frozenset[str] = frozenset()
            with suppress(Lacking):
                excluded = self._states.gold.excluded
            coverages["states"] = self._cover(predictions, excluded)
        return {
            "layout": predictions.layout,
            "dialogues": len(predictions.dialogues),
            "turns": len(turns),
            "holds": list(coverages),
            "warnings": warnings + self._gap_warnings(coverages.values()),
        }

    def _first_warnings(self, predictions: Predictions) -> list[str]:
        """Raises if the predictions are not valid."""
        require_valid(predictions, self._corpus)
        notices = [DEMO_NOTICE] if self._corpus.store.demo else []
        return [*notices, *self._corpus.index.notes, *predictions.warnings, *suspect_content(predictions)]

    def _gap_warnings(self, coverages: Iterable[Coverage]) -> list[str]:
        wording = "Missing, and counted as failures: {}. --missing skip leaves them out."
        if self._missing == "skip":
            wording = "Missing, and left out by --missing skip: {}. These are partial scores."
        return [wording.format(gaps) for gaps in dict.fromkeys(coverage.gaps() for coverage in coverages) if gaps]

    @cached_property
    def _states(self) -> StateProtocol:
        return state_protocol(self._dst_protocol, self._corpus, self._corrections)

    @cached_property
    def _lengths(self) -> dict[str, int]:
        lengths = self._corpus.index.turns
        if self._subset is None:
            return lengths
        if unknown := sorted(self._subset.difference(lengths)):
            raise MwozbenchError(f"`dialogues` names {some(unknown)}, which {self._corpus} does not have.")
        return {name: turns for name, turns in lengths.items() if name in self._subset}

    def _cover(self, predictions: Predictions, excluded: frozenset[str]) -> Coverage:
        coverage = Coverage.of(predictions, self._lengths, excluded, skip=self._missing == "skip")
        if self._missing == "error" and coverage.gaps():
            raise InvalidPredictions(predictions.source, [f"missing: {coverage.gaps()}; --missing error forbids that"])
        if not any(any(turns.values()) for turns in coverage.scored.values()):
            raise InvalidPredictions(predictions.source, ["it holds no dialogue that this protocol scores"])
        return coverage

    def _score_responses(
        self, predictions: Predictions, draft: _Draft, tallies: Tallies
    ) -> tuple[list[str] | None, dict[str, Any] | None]:
        """Fills in verdicts and n-gram counts; returns the normalised responses and the audit."""
        protocol = self._responses
        sources = self._sources(predictions)
        coverage = draft.coverage["responses"] = self._cover(predictions, protocol.excluded)
        given = [t for name, turns in predictions.dialogues.items() if name in coverage.scored for t in turns if t]
        responses = [turn.response for turn in given]
        counted = Counter(responses)
        draft.parts["protocol"] = f"{self._protocol}.{protocol.revision}"
        draft.warnings += protocol.warnings(counted)

        audited = None
        with draft.attempt("Inform or Success"):
            draft.parts |= {**sources._asdict(), "goals": protocol.fingerprint(sources)}
            tallies.verdicts.update({name: self._judge(name, coverage, sources) for name in coverage.scored})
            own = sources.domains
            if own == "estimated" and predictions.declares_domains:
                own = "declared"
            exposure = None
            if own in ("declared", "placeholders"):
                judged = (
                    tallies.verdicts.values()
                    if domains == sources.domains
                    else [self._judge(name, coverage, sources._replace(domains=domains)) for name in coverage.scored]
                    for domains in (own, "estimated")
                )
                exposure = OwnDomains(next(judged), next(judged), sum(len(turn.domains) for turn in given) / len(given))
            audited = audit(protocol, tallies.verdicts.values(), exposure, counted)
            draft.warnings += audited["flags"].values()
        with draft.attempt("BLEU"):
            references = protocol.references
            draft.parts["references"] = references.fingerprint
            coded = {response: protocol.code(response) for response in counted}
            pairs = {
                name: [(coded[t.response] if t else "", references.coded[name][number]) for number, t in turns.items()]
                for name, turns in coverage.scored.items()
            }
            tallies.ngrams.update(bleu.statistics(pairs))
        return protocol.normalised(responses), audited

    def _sources(self, predictions: Predictions) -> Sources:
        return self._responses.sources(predictions, self._state_source, self._domains)

    def _judge(self, name: str, coverage: Coverage, sources: Sources, steps: list[Step] | None = None) -> Verdict:
        protocol, scored = self._responses, coverage.scored[name]
        incomplete = name in coverage.missing_turns and self._missing != "skip"
        if incomplete and not (protocol.fills_missing_turns and any(scored.values())):
            return Verdict(tuple(Outcome(domain, MISSING_TURNS) for domain in protocol.goal_domains(name)))
        turns = [scored.get(number) or EMPTY_TURN for number in range(max(scored) + 1)]
        return protocol.judge(name, turns, sources, steps)

    def _score_states(self, predictions: Predictions, draft: _Draft, tallies: Tallies) -> None:
        protocol = self._states
        gold = protocol.gold
        coverage = draft.coverage["states"] = self._cover(predictions, gold.excluded)
        draft.parts["dst"] = f"{self._dst_protocol}.{protocol.revision}"
        draft.parts |= protocol.settings | {"labels": gold.fingerprint}
        tallies.states.update({name: self._state_tally(name, coverage) for name in coverage.scored})
        tallies.written.update({**protocol.written, **gold.written})

    def _state_tally(self, name: str, coverage: Coverage) -> StateTally:
        protocol = self._states
        gold = protocol.gold.turns[name]
        pairs: dict[int, Pair] = {}
        state = None
        for number, turn in coverage.scored[name].items():
            if turn is None:
                pairs[number] = gold[number], None
                continue
            if turn.state is not state:
                state, labels = turn.state, protocol.labels(turn.state)
            wanted = gold[number]
            pairs[number] = wanted, wanted if labels == wanted else protocol.align(name, number, wanted, labels)
        return tally(pairs)


def score(predictions: Source, version: str = "2.1", split: str = "test", **options: Any) -> Result:
    """`Evaluator(version, split, **options).score(predictions)`."""
    return Evaluator(version, split, **options).score(predictions)
