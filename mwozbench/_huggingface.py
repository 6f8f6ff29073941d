"""The corpus for `datasets`, and the scorer for `evaluate`. Scoring itself needs neither."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ._corpus.plain import plain_text
from ._corpus.slots import DATABASE_DOMAINS, SLOTS
from ._errors import Lacking, missing_extra, require_choice, some
from ._protocols.standard.database import Database
from ._protocols.state.labels import as_labels
from ._render.citations import bibtex
from ._scoring.options import Options
from ._scoring.scorer import Scorer

if TYPE_CHECKING:
    import datasets

_Column = Mapping[str, Sequence[object]]
"""By dialogue, a value for each turn."""


def metric_path() -> str:
    """What to give `evaluate.load`. The metric is part of the package, so it loads offline."""
    return str(Path(__file__).with_name("_evaluate_metric") / "multiwoz")


def load_dataset(
    version: str = "2.1",
    split: str = "test",
    *,
    protocol: str = "standard",
    dst_protocol: str | None = None,
    text: str = "corpus",
    sample: int | None = None,
    data: str | os.PathLike[str] | None = None,
    demo: bool = False,
) -> "datasets.Dataset":
    """One row a turn: `id`, `dialogue_id`, `turn`, `history`, `user`, `system`, `state`, `matches` and `reference`.

    `state` and `reference` are the protocols' own, and `text="plain"` undoes the corpus's tokenization. A column that
    the data cannot fill is left out with a warning. See docs/python.md.
    """
    try:
        import datasets
    except ImportError as error:
        raise missing_extra("huggingface", error) from None

    require_choice("text", text, ("corpus", "plain"))
    scorer = Scorer(Options(str(version), split, protocol, dst_protocol, sample=sample, data=data, demo=demo))
    written = plain_text if text == "plain" and scorer.corpus.release.tokenized else str
    columns: dict[str, list[object]] = {key: [] for key in ("id", "dialogue_id", "turn", "history", "user", "system")}
    for name in scorer.lengths:
        history: list[str] = []
        for number, turn in enumerate(scorer.corpus.dialogues[name].turns):
            said = written(turn.user), written(turn.system)
            for column, value in zip(columns.values(), (f"{name}-{number}", name, number, history, *said), strict=True):
                column.append(value)
            history = [*history, *said]

    def references(scorer: Scorer) -> _Column:
        found = scorer.responses.human_responses()
        return (
            {name: list(map(written, texts)) for name, texts in found.items()} if scorer.responses.plain_text else found
        )

    labelled: dict[str, Callable[[Scorer], _Column]] = {"state": _states, "matches": _matches, "reference": references}
    for key, produce in labelled.items():
        try:
            found = produce(scorer)
        except Lacking as lack:
            warnings.warn(f"No {key} column: {lack}", stacklevel=2)
            continue
        if lacking := [name for name in scorer.lengths if name not in found]:
            warnings.warn(f"The {key} is None in {some(lacking)}, which the release that has them lacks.", stacklevel=2)
        columns[key] = [value for name, turns in scorer.lengths.items() for value in found.get(name, [None] * turns)]
    signature = f"data:{version}|protocol:{protocol}|dst:{dst_protocol or scorer.responses.state_protocol}"
    return datasets.Dataset.from_dict(columns, info=datasets.DatasetInfo(citation=bibtex(signature)))


def _states(scorer: Scorer) -> _Column:
    """Every row has the same slots: the 30, and any other that the protocol's labels hold."""
    flat = {name: [dict(as_labels(state)) for state in states] for name, states in scorer.states.human_states().items()}
    others = sorted({slot for states in flat.values() for state in states for slot in state}.difference(SLOTS))
    return {name: [dict.fromkeys((*SLOTS, *others), "") | state for state in states] for name, states in flat.items()}


def _matches(scorer: Scorer) -> _Column:
    """How many rows the gold state selects in each table, by the standard query; None where it has no such domain."""
    database = Database.of(scorer.corpus.store.database)
    counts: dict[tuple[object, ...], int] = {}

    def matches(domain: str, slots: dict[str, str]) -> int:
        if (key := (domain, *slots.items())) not in counts:
            counts[key] = len(database.rows(domain, slots))
        return counts[key]

    return {
        name: [{d: matches(d, state[d]) if d in state else None for d in DATABASE_DOMAINS} for state in states]
        for name, states in scorer.states.human_states().items()
    }
