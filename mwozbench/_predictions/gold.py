"""The gold data as a predictions file."""

from typing import TYPE_CHECKING, Any

from .._errors import Lacking

if TYPE_CHECKING:
    from .._evaluator import Evaluator


def gold_predictions(
    evaluator: "Evaluator", responses: bool = True, states: bool = True
) -> tuple[dict[str, list[dict[str, Any]]], list[str]]:
    """The predictions, written for the evaluator's protocols, and a note on each part that the data lacks."""
    wanted = {
        "response": responses and evaluator._responses.human_responses,
        "state": states and evaluator._states.human_states,
    }
    parts: dict[str, Any] = {}
    lacks = []
    for key, produce in wanted.items():
        try:
            if callable(produce):
                parts[key] = produce()
        except Lacking as lack:
            lacks.append(f"No {key}s: {lack}")
    if not parts:
        raise Lacking(" ".join(lacks))
    return {
        name: [{key: part[name][number] for key, part in parts.items()} for number in range(turns)]
        for name, turns in evaluator._lengths.items()
    }, lacks
