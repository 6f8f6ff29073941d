"""Recognises other programs' layouts and reshapes them as the standard one. Gold inside them is never read."""

import re
from collections.abc import Mapping
from typing import Any

from .._corpus.slots import dialogue_id
from .._errors import clip
from .files import Repeated
from .model import MAX_TURNS

Dialogues = list[tuple[Any, Any]]
"""Ids with their turns, neither checked yet."""

_ID_KEYS = ("dialogue_id", "dial_id", "id")
_TURN_KEYS = ("turn", "turn_id", "turn_idx")
_EXPECTED = 'an object from dialogue id to a list of turns, such as {"sng0073": [{"response": "...", "state": {}}]}'


def reshape(document: Any, problems: list[str]) -> tuple[str, Dialogues]:
    """The layout's name, and its dialogues."""
    if isinstance(document, Mapping) and any(isinstance(document.get(key), str) for key in (*_ID_KEYS, "flag")):
        document = [document]  # JSON Lines with one line
    if isinstance(document, list | tuple) and document:
        flat = any(isinstance(record, Mapping) and "flag" in record and "predict" in record for record in document)
        return "flat-turn-records" if flat else "turn-lines", _records(document, flat, problems)
    if not isinstance(document, Mapping) or not document:
        problems.append(f"expected {_EXPECTED}, but found {describe(document)}")
        return "unknown", []

    if isinstance(document, Repeated):
        problems += [f"{clip(key)}: this id appears twice; keep one" for key in document.keys_repeated]
    if "format_version" in document:
        if document["format_version"] != 1:
            problems.append("format_version is not 1; a newer mwozbench may read this file")
            return "unknown", []
        document = {key: value for key, value in document.items() if key != "format_version"}
    dialogues = list(document.items())
    if all(isinstance(turns, Mapping) for _, turns in dialogues) and any(
        isinstance(turn, Mapping) and "pred_bs_ptr" in turn for _, turns in dialogues for turn in turns.values()
    ):
        return "trade", [(name, _trade(str(name), turns, problems)) for name, turns in dialogues]
    if all(isinstance(turns, list) and all(isinstance(turn, str) for turn in turns) for _, turns in dialogues):
        return "responses-only", [(name, [{"response": text} for text in turns]) for name, turns in dialogues]
    return "standard", dialogues


def describe(value: object) -> str:
    """A value's JSON type, for messages."""
    if isinstance(value, str):
        return f"the string {clip(value, 40)!r}"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, int | float):
        return "NaN" if value != value else "a number"
    if isinstance(value, Mapping):
        return "an object" if value else "an empty object"
    if isinstance(value, list | tuple):
        return "a list" if value else "an empty list"
    return f"a {type(value).__name__}"


def _trade(name: str, turns: Mapping[Any, Any], problems: list[str]) -> list[Any]:
    numbered: list[tuple[Any, Any]] = [(key, {"state": {}}) for key in getattr(turns, "keys_repeated", ())]
    for key, turn in turns.items():
        labels = turn.get("pred_bs_ptr") if isinstance(turn, Mapping) else None
        parts = [str(label).split("-", 2) for label in labels] if isinstance(labels, list) else [[]]
        if any(len(part) != 3 for part in parts):
            problems.append(f'{clip(name)} turn {key}: pred_bs_ptr must be a list such as ["hotel-area-west"]')
            parts = []
        if len({tuple(part[:2]) for part in parts}) < len(set(map(tuple, parts))):
            problems.append(f"{clip(name)} turn {key}: pred_bs_ptr gives one slot two values; keep one")
        numbered.append((key, {"state": {f"{domain}-{slot}": value for domain, slot, value in parts}}))
    return _in_order(name, numbered, problems)


def _records(records: Any, flat: bool, problems: list[str]) -> Dialogues:
    grouped: dict[str, list[tuple[Any, Any]]] = {}
    for position, record in enumerate(records, start=1):
        found = (_flat_record if flat else _turn_line)(record) if isinstance(record, Mapping) else None
        if found is None:
            wanted = '"flag" (such as "SNG0073.json-0") and "predict"' if flat else 'one "dialogue_id" and one "turn"'
            problems.append(f"record {position}: a list of turns needs {wanted} in each; otherwise write {_EXPECTED}")
            continue
        if isinstance(record, Repeated):
            problems.append(f"record {position}: {clip(record.keys_repeated[0])!r} appears twice; keep one")
        name, number, turn = found
        turns = grouped.setdefault(dialogue_id(name), [])
        turns.append((len(turns) if number is None else number, turn))
    dialogues = [(name, _in_order(name, turns, problems)) for name, turns in grouped.items()]
    if dialogues and all(turns[:1] == [None] for _, turns in dialogues):
        problems.append("no dialogue has a turn 0; number each dialogue's system turns 0, 1, 2, ...")
        return []
    return dialogues


def _flat_record(record: Mapping[str, Any]) -> tuple[str, Any, Any] | None:
    name, dash, number = str(record.get("flag")).rpartition("-")
    return (name, number, {"state": record["predict"]}) if dash and "predict" in record else None


def _turn_line(record: Mapping[str, Any]) -> tuple[str, Any, Any] | None:
    """Without a turn number, a dialogue's lines count in file order."""
    name = next((record[key] for key in _ID_KEYS if key in record), None)
    numbers = [record[key] for key in _TURN_KEYS if key in record] or [None]
    if not isinstance(name, str) or any(number != numbers[0] for number in numbers):
        return None
    return name, numbers[0], {key: value for key, value in record.items() if key not in _ID_KEYS + _TURN_KEYS}


def _in_order(name: str, numbered: list[tuple[Any, Any]], problems: list[str]) -> list[Any]:
    turns: dict[int, Any] = {}
    for number, turn in numbered:
        found = (
            re.fullmatch(r"\s*([0-9]{1,9})(\.0)?\s*", str(number)) if isinstance(number, str | int | float) else None
        )
        if not found or int(found[1]) >= MAX_TURNS:
            problems.append(f"{clip(name)}: a turn number is {describe(number)}, not one of 0 to {MAX_TURNS - 1}")
        elif turns.setdefault(int(found[1]), turn) is not turn:
            problems.append(f"{clip(name)} turn {found[1]}: this turn appears twice; keep one")
    return [turns.get(number) for number in range(max(turns, default=-1) + 1)]
