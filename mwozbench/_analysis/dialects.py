"""One file under every protocol."""

from typing import Any

from .._choices import RESPONSE_PROTOCOLS, STATE_PROTOCOLS
from .._errors import Lacking
from .._evaluator import Evaluator
from .._predictions.model import Predictions
from .._result import HEADLINE


def under_all_protocols(predictions: Predictions, name: str, options: dict[str, Any]) -> dict[str, Any]:
    """A protocol that the data cannot serve gets the reason in place of scores."""
    rows: list[dict[str, Any]] = []
    warnings: list[str] = []

    def add(option: str, protocol: str, metrics: list[str], **changes: str) -> None:
        row: dict[str, Any] = {"option": option, "protocol": protocol}
        chosen: dict[str, Any] = {**options, **changes, option: protocol}
        try:
            result = Evaluator(**chosen)._score(
                predictions, name, responses=option == "protocol", states=option != "protocol"
            )
        except Lacking as lack:
            rows.append(row | {"unavailable": str(lack)})
            return
        coverage = result.coverage["responses" if option == "protocol" else "states"]
        scores = {metric: result.scores[metric] for metric in metrics}
        rows.append(row | {"signature": result.signature, "coverage": coverage, "scores": scores})
        warnings.extend(result.warnings)

    plain = not any("[" in turn.response for turns in predictions.dialogues.values() for turn in turns if turn)
    for protocol in RESPONSE_PROTOCOLS if predictions.has_responses else ():
        if plain == (protocol == "grounded"):
            own = {} if protocol == "standard" else {"domains": "auto"}
            add("protocol", protocol, [m for m in HEADLINE if m != "jga"], **own)
        else:
            needs = "delexicalised text" if plain else "plain text, without placeholders"
            rows.append({"option": "protocol", "protocol": protocol, "unavailable": f"It needs responses in {needs}."})
    for protocol in STATE_PROTOCOLS if predictions.has_states else ():
        add("dst_protocol", protocol, ["jga"])
    if not any("scores" in row for row in rows):
        raise Lacking(" ".join(dict.fromkeys(row["unavailable"] for row in rows)))
    return {"name": name, "protocols": rows, "warnings": list(dict.fromkeys(warnings))}
