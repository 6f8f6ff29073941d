"""Tables of scores."""

from collections.abc import Mapping, Sequence
from typing import Any

from .._protocols.state.metrics import STATE_METRICS
from .._result import HEADLINE, Result
from .table import Table, interval, number

_COLUMNS = {"jga": "JGA", "slot_accuracy": "Slot acc", "slot_f1": "Slot F1"} | HEADLINE
_RICHNESS = {
    "avg_lengths": "Mean length",
    "num_unigrams": "Unigrams",
    "num_bigrams": "Bigrams",
    "num_trigrams": "Trigrams",
    "entropy": "Entropy",
    "cond_entropy": "Cond. entropy",
    "msttr": "MSTTR-50",
}


def headline(results: Sequence[Result]) -> Table:
    shown = [metric for metric in _COLUMNS if any(result.scores[metric] is not None for result in results)]
    rows = [[result.name, result.track, *(number(result.scores[m]) for m in shown)] for result in results]
    notes = []
    for result in results:
        coverage = result.coverage
        left_out = sorted(
            {d for part in ("responses", "states") for d in coverage.get(part, {}).get("excluded_dialogues", ())}
        )
        note = (
            f"{result.name}: {coverage['dialogues']:,} dialogues, {coverage['turns']:,} turns, {result.layout} layout"
        )
        if coverage.get("states", coverage)["dialogues"] != coverage["dialogues"]:
            note += f"; {coverage['states']['dialogues']:,} dialogues for JGA"
        if left_out:
            note += f"; the protocol leaves out {', '.join(left_out)}"
        if result.audit and "stated_values" in result.audit:
            share, stated = result.audit["ungrounded_values"], result.audit["stated_values"]
            note += f"; {share:.1f}% of {stated:,} stated values are ungrounded"
        notes.append(note)
    if any(result.track == "policy" for result in results):
        notes.append("On the policy track, Inform and Success use gold states.")
    notes += signatures(results)
    demo = results[0]._parts["data"].startswith("demo")
    title = (
        "Demo corpus (invented, not MultiWOZ)" if demo else f"MultiWOZ {results[0]._parts['data'].replace('/', ', ')}"
    )
    return Table(title, ["System", "Track", *(_COLUMNS[metric] for metric in shown)], rows, notes)


def signatures(results: Sequence[Result]) -> list[str]:
    names: dict[str, list[str]] = {}
    for result in results:
        names.setdefault(result.signature, []).append(result.name)
    if len(names) == 1:
        return [f"Signature: {results[0].signature}"]
    return [f"Signature of {', '.join(group)}: {signature}" for signature, group in names.items()]


def with_intervals(results: Sequence[Result], intervals: Sequence[Mapping[str, Sequence[float]]]) -> Table:
    shown = [metric for metric in HEADLINE if any(metric in found for found in intervals)]
    rows = [
        [result.name, *(interval(found[metric]) if metric in found else "-" for metric in shown)]
        for result, found in zip(results, intervals, strict=True)
    ]
    return Table("95% intervals over dialogues", ["System", *(HEADLINE[metric] for metric in shown)], rows)


def details(results: Sequence[Result]) -> list[Table]:
    keys = {"inform": "Inform", "success": "Success", "jga": "JGA", "jga_if_empty": "JGA of an empty state"}
    domains = [
        [result.name, domain, *(number(found.get(key)) for key in keys)]
        for result in results
        for domain, found in result.per_domain.items()
    ]
    tracking = [result for result in results if result.scores["jga"] is not None]
    states = [
        [_COLUMNS.get(metric, metric.replace("_", " ").capitalize()), *(number(r.scores[metric]) for r in tracking)]
        for metric in (STATE_METRICS if tracking else ())
    ]
    richness = [
        [result.name, *(number(result.richness[key], 0 if key.startswith("num") else 2) for key in _RICHNESS)]
        for result in results
        if result.richness
    ]
    tables = [
        Table("By domain", ["System", "Domain", *keys.values()], domains),
        Table("State tracking", ["Metric", *(result.name for result in tracking)], states),
        Table("Richness", ["System", *_RICHNESS.values()], richness),
    ]
    return [table for table in tables if table.rows]


def per_dialogue(result: Result) -> Table:
    keys = {"inform": "Inform", "success": "Success", "joint_turns": "Right turns", "turns": "Turns"}
    rows = [[name, *(str(found.get(key, "-")) for key in keys)] for name, found in result.per_dialogue.items()]
    return Table(f"{result.name}, by dialogue", ["Dialogue", *keys.values()], rows)


def audits(results: Sequence[Result]) -> Table:
    keys = {
        "declared_domain_gain": "Domain gain",
        "domains_per_turn": "Domains a turn",
        "unasked_items": "Unasked items %",
        "human_unasked_items": "Humans %",
        "empty_responses": "Empty %",
    }
    rows = []
    for result in results:
        audit = result.audit or {"flags": {"no responses, so no Inform or Success": ""}}
        rows.append([result.name, *(number(audit.get(key), 1) for key in keys), ", ".join(audit["flags"]) or "none"])
    notes = [f"{result.name}: {text}" for result in results if result.audit for text in result.audit["flags"].values()]
    return Table("Exposure to gaming", ["System", *keys.values(), "Flags"], rows, notes)


def side_by_side(record: dict[str, Any]) -> Table:
    rows, notes = [], []
    for found in record["protocols"]:
        option = f"--{found['option'].replace('_', '-')} {found['protocol']}"
        if "scores" in found:
            scores = [number(found["scores"].get(metric)) for metric in HEADLINE]
            rows.append([option, f"{found['coverage']['dialogues']:,}", *scores])
        notes.append(f"{option}: {found.get('unavailable') or found['signature']}")
    return Table(f"{record['name']} under each protocol", ["Protocol", "Dialogues", *HEADLINE.values()], rows, notes)
